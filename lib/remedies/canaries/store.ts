// Where canaries are kept: in the private folder, which no mirror and no skill listing reaches.
import { existsSync, rmdirSync, rmSync } from 'node:fs';
import type { Project } from '../../project/project.ts';
import { listFolder, readCache, writeCache, writeWhole } from '../../storage/files.ts';
import { errorCode } from '../../util/errors.ts';

export const MAIN_FILE = 'SKILL.md';
export const CANARIES = 'canaries';
/** A marker for each canary on offer. The folder goes with the last, so that one look tells a hook there is none. */
const ON_OFFER = 'canaries-on-offer';

export interface Terms {
  share: number;
  window: number;
  errorBudgetPct: number;
  maxDays: number;
}

export interface Canary {
  v: 1;
  name: string;
  description: string;
  startedAt: string;
  files: string[];
  contentHash: string;
  /** The opening words of each command that its text or scripts name. */
  commands: string[][];
  pains: string[];
  terms: Terms;
  /** Once set, no change of terms takes it back. */
  failedBecause?: string;
}

export function isCanaryName(name: string): boolean {
  return /^[a-z0-9][a-z0-9-]{0,63}$/.test(name);
}

export function canaryFile(project: Project, name: string, ...parts: string[]): string {
  return project.local(CANARIES, name, ...parts);
}

export function skillFolder(project: Project, name: string): string {
  return canaryFile(project, name, 'skill');
}

/** How a path to one of its files ends, from whichever worktree it is named. */
export function pathEnding(name: string, file: string): string {
  return `/${CANARIES}/${name}/skill/${file}`;
}

export function readCanary(project: Project, name: string): Canary | undefined {
  const canary = isCanaryName(name) ? readCache<Canary>(canaryFile(project, name, 'canary.json')) : undefined;
  if (canary?.v !== 1 || canary.name !== name) return undefined;
  const { description, startedAt, files, commands, pains, terms } = canary;
  const isWhole =
    [description, startedAt].every((text) => typeof text === 'string') &&
    [files, commands, pains].every(Array.isArray) &&
    [terms?.share, terms?.window, terms?.errorBudgetPct, terms?.maxDays].every(Number.isFinite);
  return isWhole ? canary : undefined;
}

export function writeCanary(project: Project, canary: Canary): void {
  writeCache(canaryFile(project, canary.name, 'canary.json'), canary);
}

export function allCanaries(project: Project): Canary[] {
  return listFolder(project.local(CANARIES)).flatMap((name) => readCanary(project, name) ?? []);
}

export function canariesOnOffer(project: Project): Canary[] {
  const folder = project.local(ON_OFFER);
  return existsSync(folder) ? listFolder(folder).flatMap((name) => readCanary(project, name) ?? []) : [];
}

export function isOnOffer(project: Project, name: string): boolean {
  return existsSync(project.local(ON_OFFER, name));
}

export function putOnOffer(project: Project, name: string): void {
  writeWhole(project.local(ON_OFFER, name), '');
}

export function withdraw(project: Project, name: string): void {
  rmSync(project.local(ON_OFFER, name), { force: true });
  try {
    rmdirSync(project.local(ON_OFFER));
  } catch (error) {
    if (!['ENOENT', 'ENOTEMPTY', 'EEXIST'].includes(errorCode(error) ?? '')) throw error;
  }
}
