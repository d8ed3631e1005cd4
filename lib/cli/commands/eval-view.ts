// Formats the result of `atlas eval` for the terminal.

import { type ArmTotals, type Comparison, scoreText } from '../../evals/compare-arms.ts';
import type { RegressionReport } from '../../evals/regression.ts';
import { clip, oneLine, plural } from '../../util/text.ts';
import { styled } from '../terminal.ts';

const FAILURES_SHOWN = 5;

type Row = [label: string, candidate: string, baseline: string];

const outOf = (hits: number, n: number): string => (n === 0 ? 'no data' : `${hits} of ${n}`);

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines.map((line) => `  ${oneLine(line)}`)] : [];
}

function byCount(counts: Record<string, number>): string[] {
  return Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .slice(0, FAILURES_SHOWN)
    .map(([what, count]) => `${plural(count, 'run')}: ${what}`);
}

function table({ cases, candidate, baseline }: Comparison, heading: Row): string[] {
  const total = (label: string, cell: (totals: ArmTotals) => string | undefined): Row => [
    label,
    cell(candidate) ?? 'no data',
    cell(baseline) ?? 'no data',
  ];
  const rows: Row[] = [
    heading,
    ...cases.map((one): Row => [clip(oneLine(one.id), 48), outOf(one.candidate, one.n), outOf(one.baseline, one.n)]),
    total('All runs', ({ passed }) => outOf(passed.hits, passed.n)),
    total('Mean tokens', ({ tokens }) => tokens?.toFixed(0)),
    total('Mean wasted calls', ({ wasted }) => wasted?.toFixed(1)),
  ];
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, ...cells]) => label.padEnd(width) + cells.map((cell) => cell.padStart(14)).join(''));
}

function triggerText({ id, expected, fired, passed }: Comparison['triggers'][number]): string {
  const outcome = passed === null ? 'undecided' : passed ? 'right' : 'WRONG';
  return `${outcome}: ${id} should ${expected ? '' : 'not '}load it (loaded: ${outOf(fired.hits, fired.n)})`;
}

export function evalReportLines(report: RegressionReport): string[] {
  const { skill, content, against, verdict, candidate, triggers, crashes, result, reason } = report;
  return [
    ...table(report, against === 'live' ? ['Case', 'proposed', 'live'] : ['Case', 'with', 'without']),
    ...section('Checks that failed most with it', byCount(candidate.failures)),
    ...section('Triggers', triggers.map(triggerText)),
    ...section('Crashes, which have no score', byCount(crashes)),
    '',
    `${styled('bold', `Verdict: ${verdict.replace('-', ' ')}.`)} ${oneLine(skill)} ${scoreText(report)}.`,
    `Recorded for content ${content}: ${result} (${oneLine(reason)}).`,
  ];
}
