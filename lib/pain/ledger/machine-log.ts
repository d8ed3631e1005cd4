// Keeps the episodes that depend on nothing in a project, such as `python3` for `python`, for all of the user's projects.
// The log is in the user's own folder. It holds no evidence, and only those words of a command that a lesson may show.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { atlasHome } from '../../project/paths.ts';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import { shortHash } from '../../util/hash.ts';
import { type Episode, painId } from '../episode.ts';
import { PAIN_KINDS } from '../kinds/table.ts';
import { findingShape } from './records.ts';
import { memoryTables, PainTally } from './tally.ts';

function entrySchema() {
  const text = z.string();
  const sighting = { project: text, session: text, pain: text, at: text };
  return z.discriminatedUnion('type', [
    // A session's later entry for a pain replaces its earlier one.
    z.object({ type: z.literal('episode'), ...sighting, ...findingShape(), wasted: z.number() }),
    z.object({ type: z.literal('withdrawal'), ...sighting }),
    z.object({ type: z.literal('lesson'), pain: text, retired: z.boolean(), at: text }),
  ]);
}

type Entry = z.output<ReturnType<typeof entrySchema>>;
type Sighting = Extract<Entry, { type: 'episode' }>;

const machineLog = defineLog({
  file: () => join(atlasHome(), 'machine_pain.jsonl'),
  schema: entrySchema,
  // Every start reads the log. Together with the rotated file, this holds about 300 episodes.
  rotateBytes: 48 << 10,
});

function projectKey(project: Project): string {
  return shortHash(project.checkout.mainRoot);
}

function sightingsIn(entries: readonly Entry[]): Sighting[] {
  const latest = new Map(
    entries.flatMap((entry) => (entry.type === 'lesson' ? [] : [[entry.session + entry.pain, entry]])),
  );
  return [...latest.values()].filter((entry) => entry.type === 'episode');
}

/** Totals that are held in memory, so that all of their pains can be listed. */
export type MachineTally = PainTally<ReturnType<typeof memoryTables>>;

/** Adds up the machine's episodes. No ticket is ever filed from these totals. */
export function readMachineTally(): MachineTally {
  const tally = new PainTally(memoryTables(), { episodes: Infinity, sessions: Infinity });
  const entries = machineLog().read();
  for (const sighting of sightingsIn(entries)) {
    const pain = painId(sighting.kind, sighting.key);
    tally.apply({ ...sighting, id: pain, pain, topic: pain, agent: '', level: 1, calls: [], retries: 0, evidence: [] });
  }
  for (const entry of entries) if (entry.type === 'lesson') tally.apply(entry);
  return tally;
}

/** Logs those of a session's episodes that hold for the machine. With `all`, any other of that session is withdrawn. */
export function shareWithMachine(
  project: Project,
  sessionId: string,
  episodes: readonly Episode[],
  extent: 'some' | 'all',
): void {
  const holding = episodes.filter(({ kind, subject, fix }) => PAIN_KINDS[kind].holdsForMachine?.(subject, fix?.repair));
  if (holding.length === 0 && extent === 'some') return;
  const origin = { project: projectKey(project), session: shortHash(sessionId) };
  const known = sightingsIn(machineLog().read()).filter(({ session }) => session === origin.session);
  // An episode with a fix comes last, so that it is the one that stands for its pain.
  const byPain = new Map(
    holding.sort((a, b) => Number(!!a.fix) - Number(!!b.fix)).map((episode) => [episode.pain, episode]),
  );
  const news = [...byPain.values()].filter(
    ({ pain, fix }) => !known.some((old) => old.pain === pain && (old.fix || !fix)),
  );
  const gone = extent === 'all' ? known.filter(({ pain }) => !byPain.has(pain)) : [];
  machineLog().append([
    ...news.map((episode) => ({ ...origin, ...sightingOf(episode) })),
    ...gone.map(({ pain, at }) => ({ type: 'withdrawal', ...origin, pain, at }) as const),
  ]);
}

function sightingOf({
  pain,
  at,
  host,
  kind,
  key,
  subject,
  fix,
  wasted,
}: Episode): Omit<Sighting, 'project' | 'session'> {
  const { name, cause, scope, hostCause } = subject;
  const repair = fix?.repair && { ...fix.repair, command: undefined };
  const bareFix = fix && { text: fix.token ?? '', token: fix.token, call: '', repair };
  return {
    type: 'episode',
    pain,
    at,
    host,
    kind,
    key,
    subject: { name, cause, scope, hostCause },
    fix: bareFix,
    wasted,
  };
}

export function setMachineLessonRetired(pain: string, retired: boolean, now: Date): void {
  const known = readMachineTally().tables.pains.get(pain);
  if (known && (known.lessonRetired ?? false) !== retired)
    machineLog().append([{ type: 'lesson', pain, retired, at: now.toISOString() }]);
}

/** The log's file, if it holds anything from this project. */
export function machineLogHolding(project: Project): string | undefined {
  const log = machineLog();
  return log.read().some((entry) => isFrom(project, entry)) ? log.file : undefined;
}

export function purgeFromMachineLog(project: Project): void {
  const log = machineLog();
  log.rewrite(log.read().filter((entry) => !isFrom(project, entry)));
}

function isFrom(project: Project, entry: Entry): boolean {
  return entry.type !== 'lesson' && entry.project === projectKey(project);
}
