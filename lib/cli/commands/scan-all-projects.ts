// `atlas scan --all-projects`.
import { machineSessions, searchedHosts } from '../../hosts/histories.ts';
import type { HostName } from '../../hosts/host-names.ts';
import { deletedFolders } from '../../report/past-sessions/deleted-folders.ts';
import { findPastSessions } from '../../report/past-sessions/past-sessions.ts';
import { oneLine, plural } from '../../util/text.ts';
import { inEachProject, projectHeading, projectJson } from '../all-projects.ts';
import type { JsonOption } from '../atlas-command.ts';
import { fixAdvice, scanWithProgress } from '../scan-sessions.ts';
import { printBacktest, printCompressed, printScan } from '../scan-text.ts';
import { print, printJson } from '../terminal.ts';
import { nextLine } from '../views.ts';

const SHOWN_PER_PROJECT = 3;

export async function scanAllProjects({
  all = false,
  backtest,
  host,
  json,
}: JsonOption & { all?: boolean; backtest?: boolean; host?: HostName }): Promise<void> {
  const index = machineSessions(host);
  const transcripts = index.folders();
  const deleted = deletedFolders(transcripts);
  const read = new Set<string>();
  const results = await inEachProject(transcripts, async (current, name) => {
    const found = findPastSessions(current.project.checkout, { index, deleted });
    for (const { files } of found.sessions) for (const { path } of files) read.add(path);
    const report = scanWithProgress(current, { source: 'own', ...found }, { backtest }, `Scanning ${name}`);
    return { ...report, likelyFolders: found.likelyFolders, next: (await fixAdvice(current, report)) ?? null };
  });
  const projects = results
    .filter(({ result }) => !result || result.sessions > 0 || result.likelyFolders.length > 0)
    .sort((a, b) => (b.result?.failures.cost.calls ?? -1) - (a.result?.failures.cost.calls ?? -1));
  const unreadSessions = transcripts
    .flatMap((folder) => folder.mainTranscripts())
    .filter((path) => !read.has(path)).length;
  const compressedFiles = index.compressedFiles();
  if (json) return printJson({ projects: projects.map(projectJson), unreadSessions, compressedFiles });

  print(
    projects.length === 0
      ? `No ${searchedHosts(host)} sessions found for any repository.`
      : `${plural(projects.length, 'project')}, costliest first. Run a project's commands in its folder.`,
  );
  for (const project of projects) {
    print('', projectHeading(project));
    const { result, error } = project;
    if (!result) {
      print(`Not scanned: ${oneLine(error)}`);
      continue;
    }
    printScan(result, all, SHOWN_PER_PROJECT);
    printBacktest(result);
    const likely = result.likelyFolders.length;
    if (likely > 0)
      print(`\`atlas scan\` there names ${plural(likely, 'deleted folder')} that may hold more of its sessions.`);
    if (result.next) print(nextLine(result.next));
  }
  if (unreadSessions > 0)
    print('', `Left out: ${plural(unreadSessions, 'session')} of no repository that could be read.`);
  printCompressed(compressedFiles);
}
