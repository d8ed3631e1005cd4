// Where a skill can be fetched from. `resolve` remembers each one that it offers, so that `add` can take its id.
import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { readCache, writeCache } from '../storage/files.ts';
import { shortHash } from '../util/hash.ts';

const text = z.optional(z.string());

const locationSchema = z.discriminatedUnion('type', [
  /**
   * `path` is a folder to look in, and `skill` picks among the skills below it. `refAndPath` is the ref and the path
   * joined, as in a GitHub link. Branch names may hold slashes, so splitting it takes the repository's refs.
   */
  z.object({
    type: z.literal('git'),
    url: z.string(),
    refAndPath: text,
    ref: text,
    commit: text,
    path: text,
    skill: text,
    /** The skill's name in the repository's catalog, whose entry gives its folder and hash. */
    slug: text,
  }),
  /** `digest` is `sha256:` and the hex of the downloaded bytes. */
  z.object({ type: z.literal('archive'), url: z.string(), digest: text, path: text, skill: text }),
  /** A lone SKILL.md. */
  z.object({ type: z.literal('file'), url: z.string(), digest: text, skill: text }),
  /** A list of files, by their paths below `url`, which ends in `/`. */
  z.object({ type: z.literal('files'), url: z.string(), files: z.array(z.string()), skill: text }),
]);

export type SkillLocation = z.output<typeof locationSchema>;

/** Saves the location, and returns the id that `atlas skills add` accepts for it. */
export function rememberLocation(project: Project, location: SkillLocation): string {
  const id = shortHash(JSON.stringify(location));
  writeCache(project.local('cache', 'results', `${id}.json`), location);
  return id;
}

export function recallLocation(project: Project, id: string): SkillLocation | undefined {
  if (!/^[0-9a-f]{10}$/.test(id)) return undefined;
  return locationSchema.safeParse(readCache(project.local('cache', 'results', `${id}.json`))).data;
}
