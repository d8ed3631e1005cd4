// Every invocation of a canary, and how its turn went. A later line about an invocation replaces the earlier one.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import type { Canary } from './store.ts';

const ERRORS = ['command-failed', 'interrupted', 'corrected'] as const;
/** `open` means that the turn has not ended yet, and `repeat` that the turn had loaded the skill already. */
const OUTCOMES = ['open', 'ok', 'repeat', ...ERRORS] as const;

export interface CanaryInvocation {
  /** The id of the call that loaded the skill. */
  id: string;
  session: string;
  at: string;
  outcome: (typeof OUTCOMES)[number];
  /** The command or the user's words, redacted. */
  evidence?: string;
}

export function endedInError({ outcome }: CanaryInvocation): boolean {
  return ERRORS.some((error) => error === outcome);
}

/** Whether a new record replaces the known one. Hooks race, so a finished turn or an error is never taken back. */
function replaces(next: CanaryInvocation, known: CanaryInvocation | undefined): boolean {
  if (!known) return true;
  if (next.outcome === known.outcome || known.outcome === 'repeat') return false;
  return next.outcome === 'repeat' || (!endedInError(known) && next.outcome !== 'open');
}

const scorecardLog = defineLog({
  file: (project: Project) => project.local('scorecard.jsonl'),
  schema() {
    const text = z.string();
    return z.object({ skill: text, startedAt: text, id: text, session: text, at: text, outcome: z.enum(OUTCOMES) });
  },
  // This holds about 5,000 lines, so rotation never drops those of a running canary.
  rotateBytes: 1 << 20,
});

function entriesOf(project: Project, { name, startedAt }: Canary): Map<string, CanaryInvocation> {
  const entries = new Map<string, CanaryInvocation>();
  for (const { skill, startedAt: started, ...entry } of scorecardLog(project).read()) {
    if (skill === name && started === startedAt && replaces(entry, entries.get(entry.id))) entries.set(entry.id, entry);
  }
  return entries;
}

export function invocationsOf(project: Project, canary: Canary): CanaryInvocation[] {
  return [...entriesOf(project, canary).values()].filter(({ outcome }) => outcome !== 'repeat');
}

/** Appends the invocations that are new or have changed, so a session can be scored any number of times. */
export function recordInvocations(project: Project, canary: Canary, seen: readonly CanaryInvocation[]): void {
  const known = entriesOf(project, canary);
  const news = seen
    .filter((one) => replaces(one, known.get(one.id)) && (one.outcome !== 'repeat' || known.has(one.id)))
    .map((one) => ({ skill: canary.name, startedAt: canary.startedAt, ...one }));
  scorecardLog(project).append(news);
}
