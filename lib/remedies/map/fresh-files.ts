// Remembers each file's hash from when a section was fresh. A stamp is one hash of them all, and cannot say which changed.
import type { Project } from '../../project/project.ts';
import { readCache, writeCache } from '../../storage/files.ts';
import type { SectionAssessment, SectionMemory } from './assess-section.ts';
import { mapCacheFile } from './last-check.ts';
import type { FileHashes, HashCache, SourcesHash } from './source-hashes.ts';

/** The files behind each stamp or baseline. */
export function readFreshFiles(project: Project): Map<string, FileHashes> {
  const stored = readCache<[hash: string, files: FileHashes][]>(mapCacheFile(project, 'fresh'));
  return new Map(Array.isArray(stored) ? stored : []);
}

/** Remembers the files of a section that has just been stamped. */
export function rememberStamped(project: Project, { hash, files }: SourcesHash): void {
  writeCache(mapCacheFile(project, 'fresh'), [...readFreshFiles(project).set(hash, files())]);
}

/** Remembers the files of sections that are newly fresh, and forgets old stamps. Most checks have none, and read nothing. */
export function rememberFresh(
  project: Project,
  assessments: readonly SectionAssessment[],
  remembered: ReadonlyMap<string, SectionMemory>,
  previous: HashCache | undefined,
): void {
  const seen = new Set(Object.values(previous?.sections ?? {}));
  const fresh = assessments.flatMap(({ section, hasChanged, current }) => {
    if (!current || hasChanged) return [];
    const wasFresh = seen.has(current.hash) && remembered.get(section.key)?.changed === false;
    return wasFresh ? [] : current;
  });
  if (fresh.length === 0) return;
  const inUse = new Set(assessments.map(expectedHash));
  const kept = new Map([...readFreshFiles(project)].filter(([hash]) => inUse.has(hash)));
  for (const { hash, files } of fresh) kept.set(hash, files());
  writeCache(mapCacheFile(project, 'fresh'), [...kept]);
}

/** The hash that a section's sources have while it is fresh. */
export function expectedHash({ section, memory }: SectionAssessment): string | undefined {
  return section.stamp ?? memory?.baseline;
}
