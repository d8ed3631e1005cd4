// Words a candidate's audit trail of stages 1 to 5, for its pull request's description and its failure report.

import * as z from 'zod/mini';
import { codeSpan } from '../../util/markdown.ts';
import { plural } from '../../util/text.ts';
import type { DiscoveryCandidate, DiscoveryStep } from './candidate.ts';
import { type LoggedResults, STEP_RESULTS } from './step-results.ts';

export function canaryProgress(invocations: number, window: number): string {
  return `Its canary has ${invocations} of ${window} invocations.`;
}

/** Brings the count up to date in a logged text that starts with `canaryProgress`. */
export function withInvocations(progress: string, invocations: number): string {
  return progress.replace(/\d+(?= of \d)/, String(invocations));
}

/** The result of each gate so far. The gate at which the candidate ended has its result in the ending. */
export function gateResultsOf(
  { log, step: current, ending: logged }: DiscoveryCandidate,
  ending = logged,
): Partial<Pick<LoggedResults, 'adversary' | 'canary' | 'regression'>> {
  const result = <T>(step: DiscoveryStep, schema: z.ZodMiniType<T>): T | undefined =>
    step === current ? log.parse(z.optional(schema), ending?.result) : log.resultOf(step, schema);
  return {
    adversary: result('adversary', STEP_RESULTS.adversary),
    canary: result('canary', STEP_RESULTS.canary),
    regression: result('regression', STEP_RESULTS.regression),
  };
}

export function auditTrailOf(candidate: DiscoveryCandidate, ending = candidate.ending): string {
  const { origin, drafted } = candidate;
  const { topic, confidence, evidence } = origin.gap;
  const { adversary, canary, regression } = gateResultsOf(candidate, ending);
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
