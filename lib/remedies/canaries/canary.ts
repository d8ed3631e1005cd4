// Offers a candidate skill to a share of sessions, and says whether it did harm. docs/canary.md explains the terms.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger } from '../../pain/ledger/ledger.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { writeWhole } from '../../storage/files.ts';
import { PATIENT_MS } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { DAY_MS, isoTime } from '../../util/time.ts';
import type { Arms } from '../trials/summary.ts';
import { type TrialRecord, trialLog } from '../trials/trial-log.ts';
import { armLog, armsBySession } from './arms.ts';
import { commandsNamedIn } from './own-commands.ts';
import {
  type Canary,
  isCanaryName,
  isOnOffer,
  MAIN_FILE,
  putOnOffer,
  readCanary,
  skillFolder,
  type Terms,
  withdraw,
  writeCanary,
} from './store.ts';
import { type CanaryVerdict, judge, settle } from './verdict.ts';

/** How far back the project's pace is taken from. */
const PACE_DAYS = 30;

export interface Candidate {
  name: string;
  description: string;
  files: ReadonlyMap<string, { content: Buffer; executable?: boolean }>;
  pains: string[];
  terms: Terms;
}

export interface CanaryStanding extends CanaryVerdict {
  /** Sessions that were offered it. */
  offered: number;
  window: number;
  /** How long the window will take in all. */
  forecastDays: number | null;
  recurrence: Arms;
}

/** Called again, it keeps the start and the scorecard. Only a new draft under an ended canary's name starts afresh. */
export function startCanary(project: Project, { name, description, files, pains, terms }: Candidate, now: Date): void {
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
    writeWhole(join(skillFolder(project, name), path), content, executable ? 0o755 : 0o644);
  const canary: Canary = {
    v: 1,
    name,
    description,
    startedAt: kept?.startedAt ?? isoTime(now),
    files: paths,
    contentHash: hash,
    commands: commandsNamedIn(files),
    pains,
    terms,
    failedBecause: kept?.failedBecause,
  };
  writeCanary(project, canary);
  if (settle(project, canary, now).state === 'running') putOnOffer(project, name);
}

export function endCanary(project: Project, name: string): void {
  if (isCanaryName(name)) withdraw(project, name);
}

export function canaryNamed(project: Project, name: string): Canary {
  const canary = readCanary(project, name);
  if (!canary) throw new UserError('There is no canary of that name. `spiral-atlas canary` lists them.');
  return canary;
}

export async function canaryStanding(
  project: Project,
  config: Config,
  name: string,
  now: Date,
): Promise<CanaryStanding> {
  const canary = canaryNamed(project, name);
  const verdict = judge(project, canary, now);
  const arms = armsBySession(project, name);
  const trials = trialLog(project).read();
  const calls = new Map(trials.flatMap((record) => (record.type === 'end' ? [[record.session, record.calls]] : [])));
  const recurrence = await new Ledger(project, config.tickets).look(PATIENT_MS, (tally) => {
    const counts: Arms = { shown: { hits: 0, n: 0 }, withheld: { hits: 0, n: 0 } };
    for (const [session, arm] of arms) {
      // A session that did nothing had no chance to go wrong.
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

/** Before the first invocation it supposes one for each session on offer, which is hopeful. */
function forecastDays(
  { startedAt, terms }: Canary,
  invocations: number,
  trials: readonly TrialRecord[],
  now: Date,
): number | null {
  const ageInDays = (at: string): number => (now.getTime() - Date.parse(at)) / DAY_MS;
  // A busy first hour is not a day's rate.
  if (invocations > 0) return Math.ceil((terms.window * Math.max(1, ageInDays(startedAt))) / invocations);
  const ages = trials.filter(({ type }) => type === 'start').map(({ at }) => ageInDays(at));
  const recent = ages.filter((age) => age <= PACE_DAYS);
  const sample = recent.length > 0 ? recent : ages;
  if (sample.length === 0) return null;
  const sessionsPerDay = sample.length / Math.max(1, ...sample);
  return Math.ceil(terms.window / (sessionsPerDay * terms.share));
}
