// Stores canaries in the private folder, where no mirror and no skill listing shows them to an agent.
import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { listFolder, readCache, writeAtomic, writeCache } from '../../storage/files.ts';

export const MAIN_FILE = 'SKILL.md';
export const CANARIES = 'canaries';
/** The folder with an empty marker file for each canary that is on offer. */
const ON_OFFER = 'canaries-on-offer';

/** Built on use, so that a hook in a project with no canary does not pay for it. */
const canarySchema = () =>
  z.object({
    v: z.literal(1),
    name: z.string(),
    description: z.string(),
    startedAt: z.string(),
    files: z.array(z.string()),
    contentHash: z.optional(z.string()),
    /** The opening words of each command that the skill's text or scripts name. */
    commands: z.array(z.array(z.string())),
    pains: z.array(z.string()),
    terms: z.object({ share: z.number(), window: z.number(), errorBudgetPct: z.number(), maxDays: z.number() }),
    /** Set once the canary has failed. A later change of its terms does not undo that. */
    failedBecause: z.optional(z.string()),
  });

export type Canary = z.output<ReturnType<typeof canarySchema>>;
export type CanaryTerms = Canary['terms'];

export function isCanaryName(name: string): boolean {
  return /^[a-z0-9][a-z0-9-]{0,63}$/.test(name);
}

export function canaryFile(project: Project, name: string, ...parts: string[]): string {
  return project.local(CANARIES, name, ...parts);
}

export function skillFolder(project: Project, name: string): string {
  return canaryFile(project, name, 'skill');
}

/** The end of the path of a canary's file, which is the same from every worktree. */
export function pathEnding(name: string, file: string): string {
  return `/${CANARIES}/${name}/skill/${file}`;
}

export function readCanary(project: Project, name: string): Canary | undefined {
  if (!isCanaryName(name)) return undefined;
  const { data } = canarySchema().safeParse(readCache(canaryFile(project, name, 'canary.json')));
  return data?.name === name ? data : undefined;
}

export function writeCanary(project: Project, canary: Canary): void {
  writeCache(canaryFile(project, canary.name, 'canary.json'), canary);
}

export function allCanaries(project: Project): Canary[] {
  return listFolder(project.local(CANARIES)).flatMap((name) => readCanary(project, name) ?? []);
}

export function canariesOnOffer(project: Project): Canary[] {
  return listFolder(project.local(ON_OFFER)).flatMap((name) => readCanary(project, name) ?? []);
}

export function isOnOffer(project: Project, name: string): boolean {
  return existsSync(project.local(ON_OFFER, name));
}

export function putOnOffer(project: Project, name: string): void {
  writeAtomic(project.local(ON_OFFER, name), '');
}

export function withdrawCanary(project: Project, name: string): void {
  rmSync(project.local(ON_OFFER, name), { force: true });
}
