// Decides which sections are stale, and keeps their tags in step.
import type { Config } from '../../base/config.ts';
import { UserError } from '../../base/errors.ts';
import { fileState, readBytes, readCache, readText, rewriteUserFile, writeCache } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { withBriefLock } from '../../base/lock.ts';
import { parseJson } from '../../base/log.ts';
import type { Project } from '../../base/project.ts';
import { BUILD_ID } from '../../base/version.ts';
import { type Changed, recordLook, whatMoved } from './last-look.ts';
import { findMap, mapName, parseSections, readMap, type Section, withTags } from './sections.ts';
import { type HashCache, SourceHasher } from './source-hashes.ts';

/** What one checkout remembers of a section. */
interface Memory {
  /** The hash of its sources when we first saw this text. Used where it has no stamp. */
  baseline: string;
  sources: string;
  textHash: string;
  /** We set its tag, so we may clear it. */
  taggedByUs?: boolean;
}

interface MapMemory {
  v: 1;
  sections: [key: string, memory: Memory][];
}

export interface SectionState {
  title: string;
  /** One-based. */
  line: number;
  /** `unknown` has no stamp and has not been seen before, so there is nothing to compare it with. */
  state: 'fresh' | 'stale' | 'unknown';
  stamped: boolean;
  missing: string[];
  problem?: string;
}

export interface MapCheck {
  file: string;
  sections: SectionState[];
  changedTags: number;
}

export interface CheckOptions {
  tags: Config['map']['tags'];
  /** `tags` leaves the private folder alone, for a project that has none. */
  writes: 'all' | 'tags' | 'nothing';
  waitMs: number;
  /** The only paths that have changed since the last check, where that is known. */
  moved?: readonly string[];
}

interface MapCache {
  basis: string;
  sections: Section[];
  hashes: HashCache;
}

function privateFiles(project: Project): { memory: string; hashes: string } {
  const checkout = shortHash(project.checkout.root);
  return {
    memory: project.local('map', `${checkout}.json`),
    hashes: project.local('cache', `sources-${checkout}.json`),
  };
}

/** For hooks: checks the map only if a file that it depends on has moved. */
export async function updateMap(
  project: Project,
  options: Pick<CheckOptions, 'tags' | 'waitMs'>,
  changed: Changed,
): Promise<MapCheck | undefined> {
  const moved = whatMoved(project, BUILD_ID + options.tags, changed);
  if (moved === 'nothing') return undefined;
  return checkMap(project, { ...options, writes: 'all', moved: moved === 'anything' ? undefined : moved });
}

/** Undefined when the checkout has no map. */
export async function checkMap(project: Project, options: CheckOptions): Promise<MapCheck | undefined> {
  const { root } = project.checkout;
  const file = findMap(root);
  if (!file) return undefined;
  const name = mapName(root, file);
  const files = privateFiles(project);
  const cache = readCache<MapCache>(files.hashes);
  const hasher = new SourceHasher(root, cache?.hashes, options.moved);

  // Hashing is slow and happens outside the lock, so the result is dropped if anything moved meanwhile.
  for (let attempt = 0; attempt < 3; attempt++) {
    const stored = readText(files.memory);
    const mapState = fileState(file);
    const basis = `${BUILD_ID} ${mapState}`;
    const bytes = readMap(root, file) ?? Buffer.alloc(0);
    // The cached sections belong to that state, and these bytes may already be another hook's.
    if (fileState(file) !== mapState) continue;
    const sections =
      cache?.basis === basis
        ? cache.sections
        : parseSections(bytes.toString('utf8')).filter(({ sources }) => sources.length > 0);
    const remembered = new Map((parseJson(stored ?? '{}') as Partial<MapMemory> | undefined)?.sections);
    const verdicts: Verdict[] = [];
    for (const section of sections) verdicts.push(await judge(section, remembered.get(section.key), hasher, options));
    const tags = new Map(
      verdicts
        .filter(({ section, tagged }) => tagged !== section.tagged)
        .map(({ section, tagged }) => [section.line, tagged]),
    );
    const memory: MapMemory = {
      v: 1,
      sections: verdicts.flatMap(({ section, memory }) => (memory ? [[section.key, memory]] : [])),
    };
    const check = { file: name, sections: verdicts.map(({ state }) => state), changedTags: tags.size };

    if (options.writes === 'tags' && tags.size > 0) rewriteUserFile(file, withTags(bytes, tags));
    if (options.writes !== 'all') return check;
    if (hasher.isCacheChanged || cache?.basis !== basis)
      writeCache(files.hashes, { basis, sections, hashes: hasher.cache } satisfies MapCache);
    if (tags.size === 0 && JSON.stringify(memory) === (stored ?? '{"v":1,"sections":[]}')) {
      if (check.sections.every(({ problem }) => !problem))
        recordLook(project, { basis: BUILD_ID + options.tags, states: [[name, mapState], ...hasher.watchedStates()] });
      return check;
    }
    const isWritten = await withBriefLock(project.local('map'), options.waitMs, () => {
      if (!readBytes(file)?.equals(bytes) || readText(files.memory) !== stored) return false;
      // A tag is ours from before it is set until after it is cleared, so that a kill never orphans one.
      const setsATag = [...tags.values()].includes(true);
      if (setsATag) writeCache(files.memory, memory);
      if (tags.size > 0) rewriteUserFile(file, withTags(bytes, tags));
      if (!setsATag) writeCache(files.memory, memory);
      return true;
    });
    if (isWritten) return check;
  }
  return checkMap(project, { ...options, writes: 'nothing' });
}

interface Verdict {
  section: Section;
  state: SectionState;
  tagged: boolean;
  memory: Memory | undefined;
}

async function judge(
  section: Section,
  before: Memory | undefined,
  hasher: SourceHasher,
  options: CheckOptions,
): Promise<Verdict> {
  const { title, stamp, textHash } = section;
  const described = { title, line: section.line + 1, stamped: stamp !== undefined };
  let current: { hash: string; missing: string[] };
  try {
    current = await hasher.hashOf(section.sources);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      section,
      tagged: section.tagged,
      memory: before,
      state: { ...described, state: 'unknown', missing: [], problem: error.message },
    };
  }

  const sources = section.sources.toSorted().join(', ');
  // Somebody rewrote it and left no tag on it, so it describes the sources as they are now.
  const isRewritten = before && (before.sources !== sources || (before.textHash !== textHash && !section.tagged));
  const baseline = before && !isRewritten ? before.baseline : current.hash;
  const hasChanged = current.hash !== (stamp ?? baseline);
  const taggedByOthers = section.tagged && (!before?.taggedByUs || (before.sources !== sources && !stamp));
  const taggedByUs = hasChanged && !taggedByOthers && options.tags === 'file';
  const isKnown = stamp !== undefined || before !== undefined;
  return {
    section,
    tagged: taggedByUs || taggedByOthers,
    // Under a tag, the text is remembered as it was, so that an edit counts once the tag is taken off.
    memory: {
      baseline,
      sources,
      textHash: section.tagged && before ? before.textHash : textHash,
      taggedByUs: taggedByUs || undefined,
    },
    state: {
      ...described,
      missing: current.missing,
      state: hasChanged || taggedByOthers ? 'stale' : isKnown ? 'fresh' : 'unknown',
    },
  };
}
