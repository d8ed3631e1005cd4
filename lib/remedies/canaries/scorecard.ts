// Every invocation of a canary, and how its turn went. A later line about an invocation replaces the earlier one.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import type { Canary } from './store.ts';

const ERRORS = ['command-failed', 'interrupted', 'corrected'] as const;
/** `open`: the turn has not been seen to end. `repeat`: the load turned out not to be its turn's first. */
const OUTCOMES = ['open', 'ok', 'repeat', ...ERRORS] as const;

export interface Invocation {
  /** Of the call that loaded the skill. */
  id: string;
  session: string;
  at: string;
  outcome: (typeof OUTCOMES)[number];
  /** The command or the user's words, redacted. */
  evidence?: string;
}

export function isError({ outcome }: Invocation): boolean {
  return ERRORS.some((error) => error === outcome);
}

/** Hooks race, and one may have seen less of the turn than another. What has been seen is never unseen. */
function replaces(next: Invocation, known: Invocation | undefined): boolean {
  if (!known) return true;
  if (next.outcome === known.outcome || known.outcome === 'repeat') return false;
  return next.outcome === 'repeat' || (!isError(known) && next.outcome !== 'open');
}

const scorecardLog = defineLog({
  file: (project: Project) => project.local('scorecard.jsonl'),
  schema: () =>
    z.object({
      skill: z.string(),
      startedAt: z.string(),
      id: z.string(),
      session: z.string(),
      at: z.string(),
      outcome: z.enum(OUTCOMES),
    }),
  // About 5,000 lines, so rotation never drops those of a running canary.
  rotateBytes: 1 << 20,
});

function entriesOf(project: Project, { name, startedAt }: Canary): Map<string, Invocation> {
  const entries = new Map<string, Invocation>();
  for (const { skill, startedAt: started, ...entry } of scorecardLog(project).read()) {
    if (skill === name && started === startedAt && replaces(entry, entries.get(entry.id))) entries.set(entry.id, entry);
  }
  return entries;
}

export function invocationsOf(project: Project, canary: Canary): Invocation[] {
  return [...entriesOf(project, canary).values()].filter(({ outcome }) => outcome !== 'repeat');
}

/** Writes only what is news, so a session can be scored any number of times. */
export function recordInvocations(project: Project, canary: Canary, seen: readonly Invocation[]): void {
  const known = entriesOf(project, canary);
  const news = seen
    .filter((one) => replaces(one, known.get(one.id)) && (one.outcome !== 'repeat' || known.has(one.id)))
    .map((one) => ({ skill: canary.name, startedAt: canary.startedAt, ...one }));
  scorecardLog(project).append(news);
}
