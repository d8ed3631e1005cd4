// Every invocation of a canary, and how its turn went. A later line about an invocation replaces the earlier one.
import { appendRecords, forEachKeptRecord, rotatePast } from '../../base/log.ts';
import type { Project } from '../../base/project.ts';
import { fieldsOf } from '../../host/json.ts';
import type { Canary } from './store.ts';

/** About 5,000 lines, so a running canary's are never the ones that go. */
const ROTATE_BYTES = 1 << 20;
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

function scorecardFile(project: Project): string {
  return project.local('scorecard.jsonl');
}

function entriesOf(project: Project, { name, startedAt }: Canary): Map<string, Invocation> {
  const entries = new Map<string, Invocation>();
  forEachKeptRecord(scorecardFile(project), (value) => {
    const record = fieldsOf(value);
    if (record?.v !== 1 || record.skill !== name || record.startedAt !== startedAt) return;
    const { id, session, at } = record;
    const outcome = OUTCOMES.find((known) => known === record.outcome);
    if (!outcome || typeof id !== 'string' || typeof session !== 'string' || typeof at !== 'string') return;
    const entry = { id, session, at, outcome };
    if (replaces(entry, entries.get(id))) entries.set(id, entry);
  });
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
    .map((one) => ({ v: 1, skill: canary.name, startedAt: canary.startedAt, ...one }));
  if (news.length > 0 && appendRecords(scorecardFile(project), news).size > ROTATE_BYTES)
    rotatePast(scorecardFile(project), ROTATE_BYTES);
}
