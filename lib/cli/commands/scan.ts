import { basename, resolve } from 'node:path';
import { Option } from 'commander';
import { searchedHosts } from '../../hosts/histories.ts';
import type { SessionFiles } from '../../hosts/host.ts';
import type { Project } from '../../project/project.ts';
import { readRoutes } from '../../remedies/rules/rule-index.ts';
import { scanOverview } from '../../report/overview.ts';
import { findPastSessions } from '../../report/past-sessions/past-sessions.ts';
import type { ScanReport } from '../../report/scan.ts';
import type { SessionPain } from '../../report/trend.ts';
import { checkPageFile, writePage } from '../../report/write-page.ts';
import { importSessions } from '../../session/import-sessions.ts';
import { UserError } from '../../util/errors.ts';
import { plural } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject, initialisedProject, type ProjectWithConfig } from '../current-project.ts';
import {
  bytesOf,
  type ChosenSessions,
  chooseSessions,
  fixAdvice,
  type SessionOptions,
  scanWithProgress,
  sessionOptions,
} from '../scan-sessions.ts';
import { printBacktest, printCompressed, printLikelyFolders, printScan } from '../scan-text.ts';
import { print, printJson, progress } from '../terminal.ts';
import { nextLine } from '../views.ts';
import { scanAllProjects } from './scan-all-projects.ts';

const SHOWN = 10;
const KEEP_INCLUDED = 'To keep the included sessions, run this again with --import, after `atlas init`.';

interface ScanOptions extends JsonOption, SessionOptions {
  import?: boolean;
  all?: boolean;
  allProjects?: boolean;
  backtest?: boolean;
  html?: string;
  sampleIfEmpty?: boolean;
}

export function addScan(program: AtlasCommand): void {
  program
    .define('scan [paths...]', 'Find the recurring pain in past sessions')
    .examples(
      'atlas scan',
      'atlas scan --all-projects',
      'atlas scan --html pain.html',
      'atlas scan exported-sessions/ --json',
    )
    .option('--all', 'list every pain, not only the ten costliest')
    .addOption(
      new Option('--all-projects', 'scan each of your repositories').conflicts(['html', 'import', 'include', 'sample']),
    )
    .option('--backtest', 'report how much of the pain earlier lessons would have foreseen')
    .option('--html <file>', 'also write it as a page')
    .option('--import', 'also record it, for `atlas status`; safe to repeat')
    .option('--json', 'print every pain as JSON')
    .use(sessionOptions)
    .addOption(new Option('--sample-if-empty').hideHelp())
    .action((paths: string[], options: ScanOptions) => {
      if (options.allProjects && paths.length > 0) throw new UserError('Give paths or --all-projects, not both.');
      return options.allProjects ? scanAllProjects(options) : runScan(paths, options);
    });
}

export function pastSessions(project: Project): SessionFiles[] {
  return findPastSessions(project.checkout).sessions;
}

export async function importWithProgress(
  { project, config }: ProjectWithConfig,
  sessions: readonly SessionFiles[],
  isFromElsewhere = false,
): Promise<number> {
  const bar = progress('Importing', bytesOf(sessions));
  return importSessions(project, config, sessions, new Date(), { onBytes: bar.advance, isFromElsewhere }).finally(
    bar.done,
  );
}

async function runScan(paths: string[], options: ScanOptions): Promise<void> {
  const current = options.import ? await initialisedProject() : await anyProject();
  // The page's path is checked before the scan, which may take minutes.
  if (options.html !== undefined) checkPageFile(options.html);
  const asked = chooseSessions(current.project, paths, options);
  const { likelyFolders, compressedFiles = 0 } = asked;
  const fallsBack = options.sampleIfEmpty && asked.source === 'own' && asked.sessions.length === 0 && !options.import;
  const chosen = fallsBack ? chooseSessions(current.project, [], { sample: true }) : asked;
  const { sessions } = chosen;
  const sample = chosen.source === 'sample';

  const history: SessionPain[] = [];
  const report = scanWithProgress(current, chosen, {
    onSession: options.html === undefined ? undefined : (session) => history.push(session),
    routes: options.import ? readRoutes(current.project) : undefined,
    backtest: options.backtest,
  });
  if (options.html !== undefined) {
    const names = (paths.length > 0 ? paths : [current.project.checkout.mainRoot]).map((path) =>
      basename(resolve(path)),
    );
    const heading = { name: sample ? 'sample' : names.join(', '), madeUp: sample };
    await writePage(options.html, scanOverview(heading, report, history, new Date()));
  }
  const imported = options.import ? await importWithProgress(current, sessions, paths.length > 0) : undefined;
  if (options.json) return printJson({ ...report, sample, imported, likelyFolders, compressedFiles });
  if (sessions.length === 0) {
    const where = paths.length > 0 ? `in ${paths.join(', ')}` : `for ${current.project.checkout.root}`;
    print(
      `No ${searchedHosts(options.host)} sessions found ${where}.`,
      'Name transcripts with `atlas scan <folder>`, or see an example with `atlas scan --sample`.',
      options.html !== undefined && `Wrote ${options.html}, which has nothing to show.`,
    );
    printCompressed(compressedFiles);
    return printLikelyFolders(likelyFolders);
  }
  if (sample)
    print(
      `${options.sample ? '' : `No ${searchedHosts(options.host)} sessions were found here. `}This is a bundled sample of made-up sessions.`,
      '',
    );
  printScan(report, options.all ?? false, SHOWN);
  printBacktest(report);
  printLikelyFolders(likelyFolders, options.include);
  printCompressed(compressedFiles);
  if (options.html !== undefined) print('', `Wrote ${options.html}. Open it in a browser.`);
  const takesPart = current.project.takesPart();
  if (imported !== undefined) print('', `Imported ${plural(imported, 'new mistake')}. See \`atlas status\`.`);
  else if (!takesPart) print('', `Nothing ${options.html === undefined ? '' : 'else '}was written.`);
  const next = await nextAfterScan(current, report, chosen, options);
  if (next) print(takesPart && '', nextLine(next));
}

/** The one step to advise: a cure if there is one, and else the install. */
async function nextAfterScan(
  current: ProjectWithConfig,
  report: ScanReport,
  { source }: ChosenSessions,
  options: ScanOptions,
): Promise<string | undefined> {
  if (source === 'sample') return 'Run `atlas scan` in a project of your own.';
  // `atlas fix` finds the sessions by itself, so it knows of included ones only through the ledger.
  if (options.include && !options.import) return KEEP_INCLUDED;
  const cure = source === 'own' ? await fixAdvice(current, report) : undefined;
  return cure ?? (current.project.takesPart() ? undefined : 'Run `atlas init` in a project to keep watch there.');
}
