// Words the output of `atlas status`.
import { fixLines } from '../report/fixes.ts';
import type { PainReport } from '../report/pain-report.ts';
import { playbookLine } from '../report/playbooks.ts';
import type { ProjectStatus } from '../report/status-json.ts';
import { isRecurring } from '../report/trend.ts';
import { armText, costOf, differenceText, painDetails, shortTime, trialText } from '../report/wording.ts';
import { quoted } from '../util/quoted.ts';
import { oneLine, plural } from '../util/text.ts';
import { stopLines } from './loop-text.ts';
import { styled } from './terminal.ts';
import { nextLine, painList } from './views.ts';
import { wrapped } from './wrap.ts';

/** A screen has 24 rows, and the shell's next prompt takes one. */
const SCREEN_ROWS = 23;
const MAX_PAINS = 5;
const MAX_FIXES = 2;
const ACTIVE_RESULTS = ['in-canary', 'awaiting-signoff', 'blocked', 'unfinished'];
const STATES: Record<ProjectStatus['participation'], string> = {
  on: 'On',
  paused: 'Paused',
  uninstalled: 'Uninstalled',
  'not-initialised': 'Not set up',
};

/** Fits the status on one screen. The next step and the summary always show, and the rest takes the rows that are left. */
export function statusScreen(status: ProjectStatus): string[] {
  const { next, waiting, pains } = status;
  const head = wrapped(`Next: ${next}`).map((row, at) => (at === 0 ? nextLine(row.slice('Next: '.length)) : row));
  const summary = [
    ...summaryLines(status).flatMap((line) => wrapped(line, 1)),
    ...shortFixLines(status.fixes).flatMap((line) => wrapped(line, 2)),
    ...shortPlaybookLines(status.playbooks),
    ...verdictLines(status).flatMap((line) => wrapped(line)),
  ];
  const stopped = waitingLines(waiting.slice(0, 1)).flatMap((line) => wrapped(line, 1));
  const open = pains.filter((pain) => pain.status === 'open' && !pain.minor);
  const layout = (stoppedRows: number, painCount: number): string[] => {
    const rest = [
      pains.length > painCount && plural(pains.length - painCount, painCount > 0 ? 'other pain' : 'pain'),
      (waiting.length > 1 || stoppedRows < stopped.length) && 'all that waits for you',
    ].filter((part) => part !== false);
    const more = rest.length > 0 ? [`Add --all for ${rest.join(' and ')}.`] : [];
    return paragraphs(head, stopped.slice(0, stoppedRows), open.slice(0, painCount).flatMap(shortPain), [
      ...summary,
      ...more,
    ]);
  };
  let [stoppedRows, painCount] = [stopped.length, Math.min(MAX_PAINS, open.length)];
  while (painCount > 0 && layout(stoppedRows, painCount).length > SCREEN_ROWS) painCount--;
  while (stoppedRows > 0 && layout(stoppedRows, painCount).length > SCREEN_ROWS) stoppedRows--;
  // With every line of the summary in use, even that is too long.
  const rows = layout(stoppedRows, painCount);
  return rows.length > SCREEN_ROWS ? [...rows.slice(0, SCREEN_ROWS - 1), 'Add --all for the rest.'] : rows;
}

export function fullStatusLines(status: ProjectStatus): string[] {
  const { next, waiting, pains } = status;
  return paragraphs(
    [nextLine(next)],
    waitingLines(waiting),
    summaryLines(status),
    fixLines(status.fixes),
    status.playbooks.map(playbookLine),
    painList(pains),
    trialLines(status),
  );
}

/** The few lines that stand for a project in a list of projects. */
export function statusDigest({ next, participation, pains, waiting }: ProjectStatus): string[] {
  const recurring = pains.filter((pain) => pain.status === 'open' && isRecurring(pain));
  const stopped = waiting.length > 0 ? ` Waiting for you: ${waiting.length}.` : '';
  return [nextLine(next), `${STATES[participation]}. ${plural(recurring.length, 'recurring pain')} open.${stopped}`];
}

/** One line for each fact. A line that is added here shows in both views, and the list of pains makes room for it. */
function summaryLines(status: ProjectStatus): string[] {
  const { participation, lastHook, searches, episodes, pains, tickets, staleSections, faults, lessons, injected } =
    status;
  const [pending, begun] = ['PENDING', 'IN_PROGRESS'].map(
    (word) => tickets.filter((ticket) => ticket.status === word).length,
  );
  const candidates = status.candidates.filter(({ result }) => ACTIVE_RESULTS.includes(result));
  const briefed = lessons.filter(({ state, file }) => state === 'active' && file === null).length;
  const written = lessons.filter(({ file, retirement }) => file !== null || retirement?.cause === 'fixed').length;
  return [
    `${STATES[participation]}. ${lastHook ? `A hook last ran at ${shortTime(lastHook)}.` : 'No hook has fired yet.'}`,
    `Recorded: ${plural(searches, 'search', 'searches')}, and ${plural(episodes, 'mistake')}${pains.length > 0 ? `, grouped as ${plural(pains.length, 'pain')}` : ''}.`,
    tickets.length > 0 &&
      `Tickets: ${pending} pending${begun ? ` and ${begun} in progress` : ''}, of ${tickets.length}. Each asks for a lasting fix.`,
    candidates.length > 0 &&
      `Skill candidates: ${candidates.map(({ name, result }) => `${name} (${result})`).join(', ')}.`,
    staleSections.length > 0 && `Stale map sections: ${staleSections.map((title) => quoted(title)).join(', ')}.`,
    faults > 0 && `Hook faults in the last week: ${faults}.`,
    lessons.length > 0 &&
      `Lessons and rules: ${briefed} told at session start, ${written > 0 ? `${written} written down, ` : ''}of ${lessons.length}. \`atlas lessons\` lists them.`,
    injected.characters > 0 &&
      `Added to the agent's context: ${plural(injected.characters, 'character')} in ${plural(injected.sessions, 'session')}.`,
  ].filter((line) => line !== false);
}

function shortFixLines(fixes: ProjectStatus['fixes']): string[] {
  const more = fixes.length - MAX_FIXES;
  return [
    ...fixLines(fixes).slice(0, MAX_FIXES),
    ...(more > 0 ? [`Add --all for ${plural(more, 'other fix', 'other fixes')}.`] : []),
  ];
}

/** The playbook with most to compare, in at most three rows. */
function shortPlaybookLines(playbooks: ProjectStatus['playbooks']): string[] {
  const [first, ...others] = playbooks.toSorted((a, b) => b.since.requests - a.since.requests);
  const more = others.length > 0 ? ` Add --all for ${others.length} more.` : '';
  return first ? wrapped(playbookLine(first) + more, 3) : [];
}

/** A pain with only the most useful of its details: a way round a guard, else the lesson, else the last that it has. */
function shortPain(pain: PainReport, at: number): string[] {
  const detail = painDetails(pain.bypass ? { ...pain, lesson: null } : pain).at(-1);
  return [
    ...wrapped(`${at + 1}. ${pain.problem}`, 1).map((row) => styled('bold', row)),
    ...(detail ? wrapped(`   ${detail}`, 2) : []),
    `   ${styled('dim', `${costOf(pain)} · ${pain.kind} ${pain.id}`)}`,
  ];
}

function waitingLines(waiting: ProjectStatus['waiting']): string[] {
  const rows = waiting.flatMap((work) => [
    `  ${work.name}: ${quoted(work.goal)}`,
    // `unsafe` is the log's word for a step that needs approval. Here it would read as a verdict on the work.
    ...(work.reason === 'unsafe' && !work.escalation
      ? [oneLine(`Needs your approval. ${work.detail}`)]
      : stopLines(work)
    ).map((line) => `    ${line}`),
  ]);
  return rows.length > 0 ? ['Waiting for you:', ...rows] : [];
}

/** The trials that have reached a verdict. Before that, an interval is too wide to act on. */
function verdictLines({ trials, lessons }: ProjectStatus): string[] {
  const [helping, useless] = ['helps', 'does-not-help'].map(
    (verdict) => lessons.filter(({ trial }) => trial.verdict === verdict).length,
  );
  return [
    trials.verdict !== 'too-early' &&
      `Trials: pain came back in ${armText(trials.shown)} with a lesson, and in ${armText(trials.withheld)} without.`,
    Boolean(helping || useless) && `Lessons with a verdict: ${helping} helped, and ${useless} did not.`,
  ].filter((line) => line !== false);
}

function trialLines({ lessons, trials }: ProjectStatus): string[] {
  const tried = lessons.filter(({ trial }) => trial.shown.n + trial.withheld.n > 0);
  if (tried.length === 0) return [];
  return [
    'Sessions in which the pain came back, with its lesson and without (95% intervals):',
    `  All lessons: ${trialText(trials)}.`,
    ...(trials.difference ? [`    Difference: ${differenceText(trials.difference)}.`] : []),
    ...tried.map(({ id, trial }) => `  ${id}: ${trialText(trial)}.`),
  ];
}

function paragraphs(...all: string[][]): string[] {
  return all.filter((lines) => lines.length > 0).flatMap((lines, at) => (at === 0 ? lines : ['', ...lines]));
}
