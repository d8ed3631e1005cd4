// Collects a training run's findings from its log, and words them.

import type { AdversaryReport } from '../../evals/adversary/adversary.ts';
import { dollars } from '../../evals/budget.ts';
import { codeSpan } from '../../util/markdown.ts';
import type { HitCount } from '../../util/statistics.ts';
import { plural } from '../../util/text.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { type EditedSkill, notesIn } from './history.ts';
import type { BeforeAndAfter, EditRuling } from './keep-edits.ts';
import type { EditSuggestion } from './optimizer.ts';

const BROKEN_SHOWN = 3;
const VERDICTS: Record<EditRuling['verdict'], string> = {
  kept: 'kept',
  'no-gain': 'rejected, with no gain beyond noise',
  broke: 'rejected, since it broke',
  undecided: 'undecided',
};

export interface TrainingFindings {
  /** The suggestions that reached the gate, with their rulings. */
  steps: (EditSuggestion & EditRuling)[];
  /** Why each of the other suggestions was refused before the gate. */
  refused: string[];
  test: BeforeAndAfter | null;
  attacks: AdversaryReport | null;
  /** The cost of every agent run that the findings rest on, whenever it was paid for. */
  cost: { runs: number; usd: number };
}

export function keptEditsIn(log: WorkLog): EditedSkill[] {
  return notesIn(log).flatMap(({ candidate, ruling }) => (candidate && ruling?.verdict === 'kept' ? candidate : []));
}

export function trainingFindingsIn(log: WorkLog): TrainingFindings {
  const notes = notesIn(log);
  const costs = [...new Map(notes.flatMap(({ costs = {} }) => Object.entries(costs))).values()];
  return {
    steps: notes.flatMap(({ candidate, ruling }) =>
      candidate && ruling ? { cause: candidate.cause, edits: candidate.edits, ...ruling } : [],
    ),
    refused: log.attempts.flatMap(({ error }) => error ?? []),
    test: notes.find(({ test }) => test)?.test ?? null,
    attacks: notes.find(({ attacks }) => attacks)?.attacks ?? null,
    cost: { runs: costs.length, usd: costs.reduce((sum, usd) => sum + usd, 0) },
  };
}

export function scoresText({ cases, before, after }: BeforeAndAfter): string {
  const rate = ({ hits, n }: HitCount): string => `${hits} of ${n}`;
  return `${rate(before)} runs passed before, ${rate(after)} after, on ${plural(cases, 'case')}`;
}

function stepText(
  { verdict, broken, validation, p, alpha, cause }: TrainingFindings['steps'][number],
  at: number,
): string {
  const what = [VERDICTS[verdict], ...broken.slice(0, BROKEN_SHOWN).map(codeSpan)].join(' ');
  const chance = `p = ${p?.toPrecision(2)}, against ${alpha.toPrecision(2)}`;
  return `Candidate ${at + 1}: ${what}. Validation: ${scoresText(validation)} (${chance}). Its aim: ${codeSpan(cause)}`;
}

/** Words the findings as lines that suit both a terminal and Markdown. */
export function findingLines({ steps, refused, test, attacks, cost }: TrainingFindings): string[] {
  const isUnconfirmed = test && test.after.hits <= test.before.hits;
  return [
    ...steps.map(stepText),
    ...refused.map((why) => `Refused: ${codeSpan(why)}`),
    ...(test ? [`Test: ${scoresText(test)}.${isUnconfirmed ? ' That does NOT confirm the gain.' : ''}`] : []),
    ...(attacks ? [`Adversary: it ${attacks.reason}.`] : []),
    `Cost: ${plural(cost.runs, 'run')} and ${dollars(cost.usd)}, counting those that were reused.`,
  ];
}
