import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import { allCheckoutRoots } from '../../base/git-layout.ts';
import { packageRoot } from '../../base/package.ts';
import type { Project } from '../../base/project.ts';
import { plural } from '../../base/text.ts';
import { importSessions } from '../../heal/import-sessions.ts';
import { readRoutes } from '../../heal/rules/rule-index.ts';
import { groupSessions, type SessionFiles, sessionsStartedIn, transcriptsUnder } from '../../host/transcript-files.ts';
import type { BacktestReport } from '../../report/backtest.ts';
import { type ScanReport, scan } from '../../report/scan.ts';
import { anyProject, type Current, initialisedProject } from '../current-project.ts';
import { define, type JsonOption } from '../define.ts';
import { print, printJson, progress } from '../terminal.ts';
import { painList, percent } from '../views.ts';

const SHOWN = 10;

interface ScanOptions extends JsonOption {
  import?: boolean;
  all?: boolean;
  backtest?: boolean;
  sample?: boolean;
  sampleIfEmpty?: boolean;
}

export function addScan(program: Command): void {
  define(
    program,
    'scan [paths...]',
    'Find the recurring pain in past sessions',
    'atlas scan',
    'atlas scan exported-sessions/ --json',
  )
    .option('--all', 'list every pain, not only the ten costliest')
    .option('--backtest', 'report how much repeat pain a brief would have foreseen')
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
  { project, config }: Current,
  sessions: readonly SessionFiles[],
): Promise<number> {
  const bar = progress('Importing', bytesOf(sessions));
  return importSessions(project, config, sessions, new Date(), bar.advance).finally(bar.done);
}

async function runScan(paths: string[], options: ScanOptions): Promise<void> {
  const current = options.import ? await initialisedProject() : await anyProject();
  if (options.sample && paths.length > 0) throw new UserError('Give paths or --sample, not both.');
  const own = options.sample
    ? []
    : paths.length > 0
      ? groupSessions(transcriptsUnder(paths))
      : pastSessions(current.project);
  const sample =
    options.sample === true ||
    (options.sampleIfEmpty === true && own.length === 0 && paths.length === 0 && !options.import);
  const sessions = sample ? groupSessions(transcriptsUnder([join(packageRoot(), 'sample')])) : own;

  // Other people's sessions never saw this project's rules.
  const routes = sample || (paths.length > 0 && !options.import) ? [] : readRoutes(current.project);
  const bar = progress('Scanning', bytesOf(sessions));
  const report = scan(sessions, current.config, { onBytes: bar.advance, routes, backtest: options.backtest });
  bar.done();
  const imported = options.import ? await importWithProgress(current, sessions) : undefined;
  if (options.json) return printJson({ ...report, sample, imported });
  if (sessions.length === 0) {
    const where = paths.length > 0 ? `in ${paths.join(', ')}` : `for ${current.project.checkout.root}`;
    return print(
      `No Claude Code sessions found ${where}.`,
      'Name transcripts with `atlas scan <folder>`, or see an example with `atlas scan --sample`.',
    );
  }
  if (sample)
    print(
      `${options.sample ? '' : 'No Claude Code sessions were found here. '}This is a bundled sample of made-up sessions.`,
      '',
    );
  printReport(report, options.all ?? false);
  if (report.backtest) printBacktest(report.backtest);
  if (imported !== undefined) print('', `Imported ${plural(imported, 'new episode')} into the ledger.`);
  else if (!current.project.takesPart())
    print('', 'Nothing was written. Run `atlas init` in a project to keep watch there.');
}

function printReport({ sessions, calls, searches, pains, skippedLines }: ScanReport, all: boolean): void {
  print(
    `Read ${plural(sessions, 'session')}: ${plural(calls, 'tool call')}, ${plural(searches, 'search', 'searches')}.`,
  );
  if (skippedLines > 0) print(`${plural(skippedLines, 'damaged line')} could not be read.`);
  const recurring = pains.filter((pain) => pain.sessions > 1);
  const shown = all ? pains : (recurring.length > 0 ? recurring : pains).slice(0, SHOWN);
  if (shown.length === 0) {
    print('', 'No pain found.');
    return;
  }
  const heading = all
    ? 'All pain, recurring first:'
    : recurring.length > 0
      ? 'What the agent keeps doing, costliest first:'
      : 'Nothing has recurred yet. Seen in one session:';
  print('', heading, '', ...painList(shown));
  const moreRecurring = Math.max(0, recurring.length - shown.length);
  const moreSingle = pains.length - shown.length - moreRecurring;
  const rest = [
    moreRecurring > 0 && `${moreRecurring} more that recurred`,
    moreSingle > 0 && `${moreSingle} seen in one session only`,
  ].filter(Boolean);
  if (rest.length > 0) print('', `Add --all for ${rest.join(' and ')}.`);
}

function printBacktest({
  repeats,
  foreseen,
  share,
  briefed,
  meanCharacters,
  maxCharacters,
  lines,
  unusedLines,
  briefs,
}: BacktestReport): void {
  print(
    '',
    'Backtest, in which each session sees only what earlier ones taught:',
    share === null
      ? '  No pain came back in a later session, so there was nothing to foresee.'
      : `  Foreseen: ${foreseen} of ${plural(repeats, 'repeat episode')} (${percent(share)}). Whether the agent would have heeded them is not known.`,
    briefed === 0
      ? '  No session would have had a brief.'
      : `  Briefs: ${briefed} of ${plural(briefs.length, 'session')}, ${meanCharacters} characters on average and ${maxCharacters} at most.`,
    briefed > 0 &&
      `  Of no use: ${unusedLines} of their ${plural(lines, 'line')} named no pain that struck that session.`,
  );
}
