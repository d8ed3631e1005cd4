// The audit trail of stages 1 to 5: a pull request's description, and a failure report.

import type { AdversaryReport } from '../../evals/adversary/adversary.ts';
import type { canaryStanding } from '../../remedies/canaries/canary.ts';
import { codeSpan } from '../../util/markdown.ts';
import { plural } from '../../util/text.ts';
import type { Candidate, StepName } from './candidate.ts';
import type { Suite } from './golden-suite.ts';

export type CanaryResult = Awaited<ReturnType<typeof canaryStanding>>;

/** A gate that ended the iteration leaves its result with the ending. */
export function resultsOf(candidate: Candidate, ending = candidate.ending) {
  const result = <T>(step: StepName): T | undefined =>
    step === candidate.step ? (ending?.result as T | undefined) : candidate.log.made<T>(step);
  return {
    adversary: result<AdversaryReport>('adversary'),
    canary: result<CanaryResult>('canary'),
    regression: result<Suite>('regression'),
  };
}

export function trailOf(candidate: Candidate, ending = candidate.ending): string {
  const { origin, drafted } = candidate;
  const { topic, confidence, evidence } = origin.gap;
  const { adversary, canary, regression } = resultsOf(candidate, ending);
  const section = (title: string, ...lines: (string | false | undefined)[]): string =>
    `## ${title}\n\n${lines.filter(Boolean).join('\n')}`;
  const listed = (names: readonly string[]): string => names.map(codeSpan).join(', ') || 'none';
  return [
    section(
      '1. Propose',
      `- Gap: ${codeSpan(topic.replaceAll('`', ''))}`,
      `- Seen ${plural(evidence.count, 'time')}, in ${evidence.sessions} of ${plural(evidence.of, 'session')}: confidence ${confidence.toFixed(2)}`,
      ...evidence.examples.map((example) => `  - ${codeSpan(example)}`),
    ),
    drafted &&
      section(
        '2. Draft',
        `- ${codeSpan(drafted.draft.name)}, of tier ${codeSpan(origin.tier)}, drafted by a model: ${codeSpan(drafted.draft.description)}`,
        `- ${plural(drafted.heldOut.length, 'held-out case')}, worded by a separate run, with checks ${drafted.checksFrom === 'model' ? 'that the model wrote too' : 'from the evidence'}`,
      ),
    adversary &&
      section(
        '3. Stress-test',
        `It ${adversary.reason}.`,
        ...adversary.attacks.map(
          ({ name, survived, detail }) =>
            `- ${name}: ${survived ? 'survived' : survived === null ? 'no result' : 'lost'}, ${codeSpan(detail)}`,
        ),
      ),
    canary &&
      section(
        '4. Canary',
        `- ${canary.state}: ${plural(canary.errors, 'error')} in ${plural(canary.invocations, 'invocation')}, offered to ${plural(canary.offered, 'session')}`,
        `- Its pain came back in ${canary.recurrence.shown.hits} of ${canary.recurrence.shown.n} sessions with it, and ${canary.recurrence.withheld.hits} of ${canary.recurrence.withheld.n} without`,
      ),
    regression &&
      section(
        '5. Eval gate',
        `- On its held-out cases it ${regression.score}`,
        `- ${regression.verdict}: ${codeSpan(regression.reason)}`,
        `- Uncovered, having no cases: ${listed(regression.uncovered)}. Trigger collisions: ${listed(regression.collisions)}`,
      ),
    ending && section('Outcome', `${ending.outcome}: ${codeSpan(ending.reason)}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
