// Checks the map's sections against their sources, and keeps their tags in step.

import { gitState, headCommit } from '../../project/checkout.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import {
  fileState,
  overwrite,
  readBytes,
  readCache,
  readText,
  rewriteUserFile,
  statOf,
  writeCache,
} from '../../storage/files.ts';
import { isRunning, withLock } from '../../storage/lock.ts';
import { parseJson } from '../../storage/log.ts';
import { BUILD_ID } from '../../util/version.ts';
import { Budget, OverBudget } from './budget.ts';
import { type Changed, hasMapOrGitMoved, lastLook, mapCacheFile, movedSources, recordLook } from './last-look.ts';
import { findMap, mapName, parseSections, readMap, type Section, withTags } from './sections.ts';
import { type HashCache, SourceHasher } from './source-hashes.ts';
import { type SwallowedSection, swallowedSections } from './swallowed-sections.ts';
import { planTags } from './tag-plan.ts';
import { judge, type Memory, type SectionState, type Verdict } from './verdict.ts';

/** The host ends an async hook after at most this long. */
const LONGEST_LOOK_MS = 120_000;

interface MapMemory {
  v: 1;
  sections: [key: string, memory: Memory][];
  /** Tags stay out of the file until HEAD leaves this commit. */
  heldBackAt?: string;
  /** When we last cleared a tag, in milliseconds. */
  clearedAt?: number;
}

export interface MapCheck {
  file: string;
  sections: SectionState[];
  /** False where the sources were left unread, and the states are those remembered. */
  isComplete: boolean;
  /** When we last cleared a tag, in milliseconds. */
  clearedAt?: number;
}

export interface CheckOptions {
  tags: Config['map']['tags'];
  /** `tags` leaves the private folder alone, for a project that has none. */
  writes: 'all' | 'tags' | 'nothing';
  waitMs: number;
  /** `brief` reads sources only if they are few. `none` reads none, and can still take tags out of git's way. */
  effort?: 'full' | 'brief' | 'none';
  /** The only paths that have changed since the last check, where that is known. */
  moved?: readonly string[];
  /** Takes our uncommitted tags out, and keeps them out until HEAD moves. */
  holdsBack?: boolean;
}

interface ParsedMap {
  sections: Section[];
  swallowed: SwallowedSection[];
}

interface MapCache extends ParsedMap {
  build: string;
  mapState: string;
  hashes: HashCache;
}

/** For hooks: checks the map only if something that it depends on has moved. */
export async function updateMap(
  project: Project,
  given: Pick<CheckOptions, 'tags' | 'waitMs' | 'effort'>,
  changed: Changed,
): Promise<MapCheck | undefined> {
  const options: CheckOptions = { ...given, writes: 'all' };
  const look = lastLook(project, BUILD_ID + options.tags);
  const hasMoved = !look || hasMapOrGitMoved(project, look);
  const movedFiles = (): Changed => (hasMoved ? 'anything' : movedSources(project, look, changed));
  const checkMoved = (moved: Changed, effort: CheckOptions['effort']) =>
    moved === 'nothing'
      ? undefined
      : checkMap(project, { ...options, effort, moved: moved === 'anything' ? undefined : moved });

  // What is quick comes first, since the agent's next git command may be about to meet a tag.
  const isLarge = typeof look?.sources === 'string';
  const quick = await (isLarge
    ? checkMoved(hasMoved ? 'anything' : 'nothing', 'none')
    : checkMoved(movedFiles(), 'brief'));
  if (options.effort === 'brief' || (!isLarge && quick?.isComplete !== false)) return quick;
  if (look && look.sources !== 'unread') return checkMoved(movedFiles(), 'full');
  return unlessAnotherLooks(project, async () => checkMoved('anything', 'full'));
}

/** The first look at a large map takes seconds, in which every call would otherwise start one more. */
async function unlessAnotherLooks<T>(project: Project, look: () => Promise<T>): Promise<T | undefined> {
  const file = mapCacheFile(project, 'looking');
  const other = readCache<{ pid: number; at: number }>(file);
  if (other && Math.abs(Date.now() - other.at) < LONGEST_LOOK_MS && isRunning(other.pid)) return undefined;
  overwrite(file, JSON.stringify({ pid: process.pid, at: Date.now() }));
  try {
    return await look();
  } finally {
    overwrite(file, 'null');
  }
}

/** Undefined when the checkout has no map. */
export async function checkMap(project: Project, options: CheckOptions): Promise<MapCheck | undefined> {
  const file = findMap(project.checkout.root);
  if (!file) return undefined;
  try {
    return await checkFile(project, file, options);
  } catch (error) {
    if (!(error instanceof OverBudget)) throw error;
    return checkFile(project, file, { ...options, effort: 'none' });
  }
}

async function checkFile(project: Project, file: string, options: CheckOptions): Promise<MapCheck> {
  const { checkout } = project;
  const name = mapName(checkout.root, file);
  const memoryFile = project.local('map', `${project.checkoutKey}.json`);
  const { cache, hasher } = hasherFor(project, options);

  // Hashing and git are slow and run outside the lock, so the result is dropped if anything moved meanwhile.
  for (let attempt = 0; ; attempt++) {
    const writes = attempt < 3 ? options.writes : 'nothing';
    const stored = readText(memoryFile);
    let mapState = fileState(file);
    const bytes = readMap(checkout.root, file) ?? Buffer.alloc(0);
    // The cached sections belong to that state, and these bytes may already be another hook's.
    const isCached = cache?.mapState === mapState && fileState(file) === mapState;
    const { sections, swallowed } = isCached ? cache : parseMap(bytes.toString('utf8'));
    const before = (parseJson(stored ?? '{}') ?? {}) as Partial<MapMemory>;
    const remembered = new Map(before.sections);
    const verdicts: Verdict[] = [];
    for (const section of sections) verdicts.push(await judge(section, remembered.get(section.key), hasher));
    const check: MapCheck = {
      file: name,
      sections: statesOf(verdicts, swallowed),
      isComplete: !!hasher,
      clearedAt: before.clearedAt,
    };
    if (writes === 'nothing') return check;

    const git = gitState(checkout);
    const head = options.holdsBack || before.heldBackAt ? (headCommit(checkout) ?? git) : undefined;
    const heldBackAt = options.holdsBack || before.heldBackAt === head ? head : undefined;
    const rules = {
      checkout,
      gitState: git,
      mapName: name,
      writesTags: options.tags === 'file',
      isHeldBack: !!heldBackAt,
    };
    const { edits, memories, dependsOnGit } = await planTags(verdicts, remembered, rules);
    if (writes === 'tags') {
      if (edits.size > 0) rewriteUserFile(file, withTags(bytes, edits));
      return check;
    }

    const setsATag = [...edits.values()].includes(true);
    if ([...edits.values()].includes(false)) check.clearedAt = Date.now();
    const memory: MapMemory = { v: 1, sections: memories, heldBackAt, clearedAt: check.clearedAt };
    if (hasher && (hasher.isCacheChanged || !isCached)) {
      const fresh: MapCache = { build: BUILD_ID, mapState, sections, swallowed, hashes: hasher.cache };
      writeCache(mapCacheFile(project, 'hashes'), fresh);
    }
    const write = (): boolean => {
      if (!readBytes(file)?.equals(bytes) || readText(memoryFile) !== stored) return false;
      if (edits.size > 0 && gitState(checkout) !== git) return false;
      // A tag is ours from before it is set until after it is cleared, so that a kill never orphans one.
      if (setsATag) writeCache(memoryFile, memory);
      if (edits.size > 0) {
        rewriteUserFile(file, withTags(bytes, edits));
        mapState = fileState(file);
      }
      if (!setsATag) writeCache(memoryFile, memory);
      // A commit that overtook the write may have left the tag as the only change.
      return !setsATag || gitState(checkout) === git;
    };
    const isSame = edits.size === 0 && JSON.stringify(memory) === (stored ?? '{"v":1,"sections":[]}');
    if (!isSame && !(await withLock(project.local('map'), options.waitMs, write))) continue;
    recordLook(project, {
      basis: BUILD_ID + options.tags,
      map: [name, mapState],
      git: dependsOnGit ? git : undefined,
      sources: hasher?.watchedStates() ?? 'unread',
    });
    return check;
  }
}

function hasherFor(project: Project, { effort, moved }: CheckOptions): { cache?: MapCache; hasher?: SourceHasher } {
  if (effort === 'none') return {};
  const budget = new Budget(effort === 'brief');
  const file = mapCacheFile(project, 'hashes');
  budget.spend(0, statOf(file)?.size);
  const stored = readCache<MapCache>(file);
  const cache = stored?.build === BUILD_ID ? stored : undefined;
  return { cache, hasher: new SourceHasher(project.checkout.root, cache?.hashes, moved, budget) };
}

function parseMap(text: string): ParsedMap {
  return {
    sections: parseSections(text).filter(({ sources }) => sources.length > 0),
    swallowed: swallowedSections(text),
  };
}

function statesOf(verdicts: readonly Verdict[], swallowed: readonly SwallowedSection[]): SectionState[] {
  const lost = swallowed.map(
    (section): SectionState => ({ ...section, state: 'unknown', stamped: false, missing: [] }),
  );
  return [...verdicts.map(({ state }) => state), ...lost].sort((a, b) => a.line - b.line);
}
