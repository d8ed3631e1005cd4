import { basename, join, resolve } from 'node:path';
import { Option } from 'commander';
import { groupSessions, sessionsStartedIn, transcriptsUnder } from '../../hosts/claude-code/transcript-files.ts';
import type { SessionFiles } from '../../hosts/host.ts';
import { allCheckoutRoots } from '../../project/checkout.ts';
import type { Project } from '../../project/project.ts';
import { verifierFor } from '../../remedies/lessons/verify.ts';
import { readRoutes } from '../../remedies/rules/rule-index.ts';
import { scanOverview } from '../../report/overview.ts';
import { type ScanReport, scan } from '../../report/scan.ts';
import { isRecurring, type SessionPain } from '../../report/trend.ts';
import { BACKTEST_HEADING, backtestLines, failureLines } from '../../report/wording.ts';
import { checkPageFile, writePage } from '../../report/write-page.ts';
import { importSessions } from '../../session/import-sessions.ts';
import { UserError } from '../../util/errors.ts';
import { packageRoot } from '../../util/package.ts';
import { plural } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject, initialisedProject, type ProjectWithConfig } from '../current-project.ts';
import { print, printJson, progress } from '../terminal.ts';
import { painList } from '../views.ts';

const SHOWN = 10;

interface ScanOptions extends JsonOption {
  import?: boolean;
  all?: boolean;
  backtest?: boolean;
  html?: string;
  sample?: boolean;
  sampleIfEmpty?: boolean;
}

export function addScan(program: AtlasCommand): void {
  program
    .define('scan [paths...]', 'Find the recurring pain in past sessions')
    .examples('atlas scan', 'atlas scan --html pain.html', 'atlas scan exported-sessions/ --json')
    .option('--all', 'list every pain, not only the ten costliest')
    .option('--backtest', 'report how much repeat pain a brief would have foreseen')
    .option('--html <file>', 'also write it as a page')
    .option('--import', 'also record it in the ledger; safe to repeat')
    .option('--json', 'print every pain as JSON')
    .addOption(new Option('--sample', 'scan the bundled, made-up sessions').conflicts('import'))
    .addOption(new Option('--sample-if-empty').hideHelp())
    .action(runScan);
}

export function pastSessions(project: Project): SessionFiles[] {
  return sessionsStartedIn(allCheckoutRoots(project.checkout));
}

function bytesOf(sessions: readonly SessionFiles[]): number {
  return sessions.reduce((sum, { bytes }) => sum + bytes, 0);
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
  if (options.sample && paths.length > 0) throw new UserError('Give paths or --sample, not both.');
  // The page's path is checked before the scan, which may take minutes.
  if (options.html !== undefined) checkPageFile(options.html);
  const own = options.sample
    ? []
    : paths.length > 0
      ? groupSessions(transcriptsUnder(paths))
      : pastSessions(current.project);
  const sample =
    options.sample === true ||
    (options.sampleIfEmpty === true && own.length === 0 && paths.length === 0 && !options.import);
  const sessions = sample ? groupSessions(transcriptsUnder([join(packageRoot(), 'sample')])) : own;

  // Rules are not checked against the sample or against others' transcripts, whose sessions never saw those rules.
  const routes = sample || (paths.length > 0 && !options.import) ? [] : readRoutes(current.project);
  const bar = progress('Scanning', bytesOf(sessions));
  const history: SessionPain[] = [];
  const report = scan(sessions, current.config, {
    onBytes: bar.advance,
    onSession: options.html === undefined ? undefined : (session) => history.push(session),
    routes,
    verify: sample || paths.length > 0 ? undefined : verifierFor(current.project.checkout.root),
    backtest: options.backtest,
  });
  bar.done();
  if (options.html !== undefined) {
    const names = (paths.length > 0 ? paths : [current.project.checkout.mainRoot]).map((path) =>
      basename(resolve(path)),
    );
    const heading = { name: sample ? 'sample' : names.join(', '), madeUp: sample };
    await writePage(options.html, scanOverview(heading, report, history, new Date()));
  }
  const imported = options.import ? await importWithProgress(current, sessions, paths.length > 0) : undefined;
  if (options.json) return printJson({ ...report, sample, imported });
  if (sessions.length === 0) {
    const where = paths.length > 0 ? `in ${paths.join(', ')}` : `for ${current.project.checkout.root}`;
    return print(
      `No Claude Code sessions found ${where}.`,
      'Name transcripts with `atlas scan <folder>`, or see an example with `atlas scan --sample`.',
      options.html !== undefined && `Wrote ${options.html}, which has nothing to show.`,
    );
  }
  if (sample)
    print(
      `${options.sample ? '' : 'No Claude Code sessions were found here. '}This is a bundled sample of made-up sessions.`,
      '',
    );
  printReport(report, options.all ?? false);
  if (report.backtest) print('', BACKTEST_HEADING, ...backtestLines(report.backtest).map((line) => `  ${line}`));
  if (options.html !== undefined) print('', `Wrote ${options.html}. Open it in a browser.`);
  if (imported !== undefined) print('', `Imported ${plural(imported, 'new episode')} into the ledger.`);
  else if (!current.project.takesPart())
    print(
      '',
      `Nothing ${options.html === undefined ? '' : 'else '}was written. Run \`atlas init\` in a project to keep watch there.`,
    );
}

function printReport({ sessions, calls, searches, failures, pains, skippedLines }: ScanReport, all: boolean): void {
  print(
    `Read ${plural(sessions, 'session')}: ${plural(calls, 'tool call')}, ${plural(searches, 'search', 'searches')}.`,
    ...failureLines(failures),
  );
  if (skippedLines > 0) print(`${plural(skippedLines, 'damaged line')} could not be read.`);
  const recurring = pains.filter(isRecurring);
  const minor = pains.filter((pain) => pain.minor).length;
  const shown = all ? pains : (recurring.length > 0 ? recurring : pains.filter((pain) => !pain.minor)).slice(0, SHOWN);
  if (shown.length === 0) {
    print('', minor === 0 ? 'No pain found.' : `No pain to act on. Add --all for ${plural(minor, 'minor one')}.`);
    return;
  }
  const heading = all
    ? 'All pain, recurring first:'
    : recurring.length > 0
      ? 'What the agent keeps doing, costliest first:'
      : 'Nothing has recurred yet. Seen in one session:';
  print('', heading, '', ...painList(shown));
  const moreRecurring = Math.max(0, recurring.length - shown.length);
  const moreMinor = all ? 0 : minor;
  const moreSingle = pains.length - shown.length - moreRecurring - moreMinor;
  const rest = [
    moreRecurring > 0 && `${moreRecurring} more that recurred`,
    moreSingle > 0 && `${moreSingle} seen in one session only`,
    moreMinor > 0 && plural(moreMinor, 'minor one'),
  ].flatMap((part) => part || []);
  if (rest.length > 0) print('', `Add --all for ${new Intl.ListFormat('en-GB').format(rest)}.`);
}
