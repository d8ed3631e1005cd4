// Offers a candidate skill to a share of sessions, and says whether it did harm. docs/reference/forging.md explains the terms.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger } from '../../pain/ledger/ledger.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { writeAtomic } from '../../storage/files.ts';
import { LOCK_WAIT_MS } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { DAY_MS } from '../../util/time.ts';
import type { TrialArms } from '../trials/summary.ts';
import { type TrialRecord, trialLog } from '../trials/trial-log.ts';
import { armLog, armsBySession } from './arms.ts';
import { commandsNamedIn } from './skill-commands.ts';
import {
  type Canary,
  isCanaryName,
  isOnOffer,
  MAIN_FILE,
  putOnOffer,
  readCanary,
  skillFolder,
  withdrawCanary,
  writeCanary,
} from './store.ts';
import { applyCanaryVerdict, type CanaryVerdict, canaryVerdictOf } from './verdict.ts';

/** The forecast takes the project's sessions per day from this many recent days. */
const PACE_DAYS = 30;

interface NewCanary extends Pick<Canary, 'name' | 'description' | 'pains' | 'terms'> {
  files: ReadonlyMap<string, { content: Buffer; executable?: boolean }>;
}

export interface CanaryStatus extends CanaryVerdict {
  /** The number of sessions that were offered the canary. */
  offered: number;
  window: number;
  /** The days from the start until `window` invocations are expected. Null if the project has no sessions yet. */
  forecastDays: number | null;
  recurrence: TrialArms;
}

/** Stores a canary and offers it. A repeated call keeps its results, unless it ended and the files have changed. */
export function startCanary(project: Project, { name, description, files, pains, terms }: NewCanary, now: Date): void {
  const paths = [...files.keys()].sort();
  if (!isCanaryName(name)) throw new UserError('A canary is named with lowercase letters, digits and hyphens.');
  if (!files.has(MAIN_FILE) || paths.some((path) => path.split(/[/\\]/).includes('..')))
    throw new UserError(`The canary ${name} needs a ${MAIN_FILE}, and no file outside its folder.`);
  const hash = contentHash(paths.map((path) => `${path} ${files.get(path)?.content.toString('hex')}`).join('\n'));
  const known = readCanary(project, name);
  const kept = known && (known.contentHash === hash || isOnOffer(project, name)) ? known : undefined;
  if (!kept) rmSync(armLog(project, name).file, { force: true });
  if (known?.contentHash !== hash) rmSync(skillFolder(project, name), { recursive: true, force: true });
  for (const [path, { content, executable }] of files)
    writeAtomic(join(skillFolder(project, name), path), content, executable ? 0o755 : 0o644);
  const canary: Canary = {
    v: 1,
    name,
    description,
    startedAt: kept?.startedAt ?? now.toISOString(),
    files: paths,
    contentHash: hash,
    commands: commandsNamedIn(files),
    pains,
    terms,
    failedBecause: kept?.failedBecause,
  };
  writeCanary(project, canary);
  if (applyCanaryVerdict(project, canary, now).state === 'running') putOnOffer(project, name);
}

export function endCanary(project: Project, name: string): void {
  if (isCanaryName(name)) withdrawCanary(project, name);
}

export function canaryNamed(project: Project, name: string): Canary {
  const canary = readCanary(project, name);
  if (!canary) throw new UserError('There is no canary of that name. `spiral-atlas canary` lists them.');
  return canary;
}

export async function readCanaryStatus(
  project: Project,
  config: Config,
  name: string,
  now: Date,
): Promise<CanaryStatus> {
  const canary = canaryNamed(project, name);
  const verdict = canaryVerdictOf(project, canary, now);
  const arms = armsBySession(project, name);
  const trials = trialLog(project).read();
  const calls = new Map(trials.flatMap((record) => (record.type === 'end' ? [[record.session, record.calls]] : [])));
  const recurrence = await new Ledger(project, config.tickets).readTotals(LOCK_WAIT_MS, (tally) => {
    const counts: TrialArms = { shown: { hits: 0, n: 0 }, withheld: { hits: 0, n: 0 } };
    for (const [session, arm] of arms) {
      // A session that made no calls is not counted, since the pain could not have recurred in it.
      if (calls.get(session) === 0) continue;
      counts[arm].n++;
      if (tally.painsIn(session).some((pain) => canary.pains.includes(pain))) counts[arm].hits++;
    }
    return counts;
  });
  return {
    ...verdict,
    offered: [...arms.values()].filter((arm) => arm === 'shown').length,
    window: canary.terms.window,
    forecastDays: forecastDays(canary, verdict.invocations, trials, now),
    recurrence,
  };
}

/** Estimates the canary's length in days. With no invocation yet, it assumes one in each session that is offered it. */
function forecastDays(canary: Canary, invocations: number, trials: readonly TrialRecord[], now: Date): number | null {
  const { startedAt, terms } = canary;
  const ageInDays = (at: string): number => (now.getTime() - Date.parse(at)) / DAY_MS;
  // The age counts as at least a day, so that a busy first hour does not inflate the rate.
  if (invocations > 0) return Math.ceil((terms.window * Math.max(1, ageInDays(startedAt))) / invocations);
  const ages = trials.filter(({ type }) => type === 'start').map(({ at }) => ageInDays(at));
  const recent = ages.filter((age) => age <= PACE_DAYS);
  const sample = recent.length > 0 ? recent : ages;
  if (sample.length === 0) return null;
  const sessionsPerDay = sample.length / Math.max(1, ...sample);
  return Math.ceil(terms.window / (sessionsPerDay * terms.share));
}
