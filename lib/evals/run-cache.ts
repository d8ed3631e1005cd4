// Caches each finished run in a file, so that a command that is stopped and restarted does not pay for it again.

import type { Project } from '../project/project.ts';
import { listFolder, readCache, writeCache } from '../storage/files.ts';
import { pruneFolder } from '../storage/folders.ts';
import { contentHash } from '../util/hash.ts';
import { DAY_MS } from '../util/time.ts';

const FOLDER = 'runs';
const KEPT_DAYS = 30;
const MAX_KEPT = 20_000;

export interface CachedRun<T> {
  value: T;
  tokens: number;
  costUsd: number;
}

export function runFile(project: Project, identity: unknown): string {
  return project.local(FOLDER, `${contentHash(JSON.stringify(identity)).slice(0, 24)}.json`);
}

export function readCachedRun<T>(file: string): CachedRun<T> | undefined {
  const kept = readCache<CachedRun<T> & { v: number }>(file);
  return kept?.v === 1 ? { value: kept.value, tokens: kept.tokens, costUsd: kept.costUsd } : undefined;
}

export function cacheRun(file: string, run: CachedRun<unknown>, now: Date): void {
  writeCache(file, { v: 1, at: now.toISOString(), ...run });
}

/** Totals the cached runs. The true cost may be higher, since crashed runs are not cached and old ones are pruned. */
export function costOfCachedRuns(project: Project): { runs: number; usd: number } {
  const costs = listFolder(project.local(FOLDER))
    .flatMap((name) => readCachedRun(project.local(FOLDER, name))?.costUsd ?? [])
    .filter(Number.isFinite);
  return { runs: costs.length, usd: costs.reduce((sum, usd) => sum + usd, 0) };
}

export function pruneRuns(project: Project, now: Date, maxKept = MAX_KEPT): void {
  pruneFolder(project.local(FOLDER), { newest: maxKept, sinceMs: now.getTime() - KEPT_DAYS * DAY_MS });
}
