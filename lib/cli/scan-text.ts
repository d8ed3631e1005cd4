// Words the output of `atlas scan`.
import { unreadCallsText } from '../project/diagnostics/unread-calls.ts';
import { fixLines } from '../report/fixes.ts';
import type { LikelyFolder } from '../report/past-sessions/past-sessions.ts';
import type { ScanReport } from '../report/scan.ts';
import { isRecurring } from '../report/trend.ts';
import { BACKTEST_HEADING, backtestLines, byHost, failureLines } from '../report/wording.ts';
import { oneLine, plural, shellQuote } from '../util/text.ts';
import { print } from './terminal.ts';
import { painList } from './views.ts';

const FOLDERS_SHOWN = 5;

/** Prints a scan's totals and its costliest pains, or with `all` every pain. */
export function printScan(report: ScanReport, all: boolean, limit: number): void {
  const { sessions, calls, searches, failures, skippedLines, fixes, unreadFiles } = report;
  print(
    `Read ${plural(sessions, 'session')}${byHost(report)}: ${plural(calls, 'tool call')}, ${plural(searches, 'search', 'searches')}.`,
    unreadCallsText(report.unreadCalls),
    ...failureLines(failures),
  );
  if (skippedLines > 0) print(`${plural(skippedLines, 'damaged line')} could not be read.`);
  for (const problem of unreadFiles) print(`Not searched for causes: ${problem}`);
  if (fixes.length > 0) print('', ...fixLines(fixes));
  printPains(
    report.pains.filter(({ status }) => all || status === 'open'),
    all,
    limit,
  );
}

export function printCompressed(files: number): void {
  if (files > 0)
    print(
      '',
      `Not read: ${plural(files, 'compressed transcript')} (.zst), of any project. Unpack a copy and scan its folder.`,
    );
}

function printPains(pains: ScanReport['pains'], all: boolean, limit: number): void {
  const recurring = pains.filter(isRecurring);
  const minor = pains.filter((pain) => pain.minor).length;
  const shown = all ? pains : (recurring.length > 0 ? recurring : pains.filter((pain) => !pain.minor)).slice(0, limit);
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
  const misled = pains.filter((pain) => pain.causes.length > 0 && !shown.includes(pain)).slice(0, limit);
  if (misled.length > 0) print('', 'Your instructions also led to these:', '', ...painList(misled));
  const moreRecurring = recurring.filter((pain) => !shown.includes(pain) && !misled.includes(pain)).length;
  const moreMinor = all ? 0 : minor;
  const moreSingle = pains.length - shown.length - misled.length - moreRecurring - moreMinor;
  const rest = [
    moreRecurring > 0 && `${moreRecurring} more that recurred`,
    moreSingle > 0 && `${moreSingle} seen in one session only`,
    moreMinor > 0 && plural(moreMinor, 'minor one'),
  ].flatMap((part) => part || []);
  if (rest.length > 0) print('', `Add --all for ${new Intl.ListFormat('en-GB').format(rest)}.`);
}

export function printBacktest({ backtest }: ScanReport): void {
  if (backtest) print('', BACKTEST_HEADING, ...backtestLines(backtest).map((line) => `  ${line}`));
}

/** Names the deleted folders that may have been this project's, and the command that reads their sessions too. */
export function printLikelyFolders(likely: readonly LikelyFolder[], included: readonly string[] = []): void {
  if (likely.length === 0) return;
  const shown = likely.slice(0, FOLDERS_SHOWN);
  const total = likely.reduce((sum, { sessions }) => sum + sessions, 0);
  const flags = [...included, ...shown.map(({ folder }) => folder)].map((folder) => `--include ${shellWord(folder)}`);
  print(
    '',
    `Left out: ${plural(total, 'session')} from deleted folders that may have been checkouts of this repository.`,
    ...shown.map(({ folder, sessions }) => `  ${oneLine(folder)} (${plural(sessions, 'session')})`),
    likely.length > shown.length && `  and ${likely.length - shown.length} more, which --json lists`,
    `If they were, run: atlas scan ${flags.join(' ')}`,
  );
}

function shellWord(path: string): string {
  return /^[\w/.:@+-]+$/.test(path) ? path : shellQuote(oneLine(path));
}
