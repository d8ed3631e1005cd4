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
import { parseJson } from '../../util/json.ts';
import { BUILD_ID } from '../../util/package.ts';
import { assessSection, type SectionAssessment, type SectionMemory, type SectionState } from './assess-section.ts';
import { rememberFresh } from './fresh-files.ts';
import {
  type ChangedFiles,
  changedSources,
  hasMapOrGitChanged,
  mapCacheFile,
  readLastCheck,
  recordCheck,
} from './last-check.ts';
import { findMap, type MapSection, mapName, parseSections, readMap, withTags } from './sections.ts';
import { type HashCache, SourceHasher } from './source-hashes.ts';
import { type SwallowedSection, swallowedSections } from './swallowed-sections.ts';
import { planTags } from './tag-plan.ts';
import { OverBudgetError, WorkBudget } from './work-budget.ts';

/** A check that began longer ago than this is over, since the host ends an async hook by then. */
const MAX_CHECK_MS = 120_000;

interface MapMemory {
  v: 1;
  sections: [key: string, memory: SectionMemory][];
  /** Tags stay out of the file until HEAD leaves this commit. */
  heldBackAt?: string;
  /** When we last cleared a tag, in milliseconds. */
  clearedAt?: number;
}

export interface MapCheck {
  file: string;
  sections: SectionState[];
  /** What the states rest on. */
  assessments: SectionAssessment[];
  /** False if the sources were not read, so that the states are those of the last check. */
  isComplete: boolean;
  /** When we last cleared a tag, in milliseconds. */
  clearedAt?: number;
}

export interface MapCheckOptions {
  tags: Config['map']['tags'];
  /** What may be written. `tags` edits only the map, for a project that has no private folder. */
  writes: 'all' | 'tags' | 'nothing';
  waitMs: number;
  /** `brief` reads the sources only if they are few. `none` reads none, but can still remove tags that block git. */
  effort?: 'full' | 'brief' | 'none';
  /** The only paths that have changed since the last check, where that is known. */
  moved?: readonly string[];
  /** Removes our uncommitted tags, and keeps them out until HEAD moves. */
  holdsBack?: boolean;
}

interface MapCache {
  sections: MapSection[];
  swallowed: SwallowedSection[];
  build: string;
  mapState: string;
  hashes: HashCache;
}

/** Checks the map, for a hook, only if the map, git's state or a source has changed since the last check. */
export async function updateMap(
  project: Project,
  given: Pick<MapCheckOptions, 'tags' | 'waitMs' | 'effort'>,
  changed: ChangedFiles,
): Promise<MapCheck | undefined> {
  const options: MapCheckOptions = { ...given, writes: 'all' };
  const last = readLastCheck(project, BUILD_ID + options.tags);
  const hasMoved = !last || hasMapOrGitChanged(project, last);
  const movedFiles = (): ChangedFiles => (hasMoved ? 'anything' : changedSources(project, last, changed));
  const checkMoved = (moved: ChangedFiles, effort: MapCheckOptions['effort']) =>
    moved === 'nothing'
      ? undefined
      : checkMap(project, { ...options, effort, moved: moved === 'anything' ? undefined : moved });

  // A quick check comes before a full one, since a tag may be about to block the agent's next git command.
  const isLarge = typeof last?.sources === 'string';
  const quick = await (isLarge
    ? checkMoved(hasMoved ? 'anything' : 'nothing', 'none')
    : checkMoved(movedFiles(), 'brief'));
  if (options.effort === 'brief' || (!isLarge && quick?.isComplete !== false)) return quick;
  if (last && last.sources !== 'unread') return checkMoved(movedFiles(), 'full');
  return unlessAlreadyRunning(project, async () => checkMoved('anything', 'full'));
}

/** Skips the check while another process runs it. A large map's first check takes seconds, and spans many calls. */
async function unlessAlreadyRunning<T>(project: Project, check: () => Promise<T>): Promise<T | undefined> {
  const file = mapCacheFile(project, 'looking');
  const other = readCache<{ pid: number; at: number }>(file);
  if (other && Math.abs(Date.now() - other.at) < MAX_CHECK_MS && isRunning(other.pid)) return undefined;
  overwrite(file, JSON.stringify({ pid: process.pid, at: Date.now() }));
  try {
    return await check();
  } finally {
    overwrite(file, 'null');
  }
}

/** Checks every section and updates the tags. Over budget, it reads no sources. Undefined if there is no map. */
export async function checkMap(project: Project, options: MapCheckOptions): Promise<MapCheck | undefined> {
  const file = findMap(project.checkout.root);
  if (!file) return undefined;
  try {
    return await checkFile(project, file, options);
  } catch (error) {
    if (!(error instanceof OverBudgetError)) throw error;
    return checkFile(project, file, { ...options, effort: 'none' });
  }
}

async function checkFile(project: Project, file: string, options: MapCheckOptions): Promise<MapCheck> {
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
    // The state is taken twice, since another hook may have rewritten the map while it was being read.
    const isCached = cache?.mapState === mapState && fileState(file) === mapState;
    const { sections, swallowed } = isCached ? cache : parseMap(bytes.toString('utf8'));
    const before = (parseJson(stored ?? '{}') ?? {}) as Partial<MapMemory>;
    const remembered = new Map(before.sections);
    const assessments: SectionAssessment[] = [];
    for (const section of sections) assessments.push(await assessSection(section, remembered.get(section.key), hasher));
    const states = statesOf(assessments, swallowed);
    const check: MapCheck = {
      file: name,
      sections: states,
      assessments,
      isComplete: !!hasher,
      clearedAt: before.clearedAt,
    };
    if (writes === 'nothing') return check;

    const git = gitState(checkout);
    const head = options.holdsBack || before.heldBackAt ? (headCommit(checkout) ?? git) : undefined;
    const heldBackAt = options.holdsBack || before.heldBackAt === head ? head : undefined;
    const tagging = { mapName: name, writesTags: options.tags === 'file', isHeldBack: !!heldBackAt };
    const plan = await planTags(assessments, remembered, { checkout, gitState: git, ...tagging });
    const { edits, memories, dependsOnGit } = plan;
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
      rememberFresh(project, assessments, remembered, cache?.hashes);
    }
    const write = (): boolean => {
      if (!readBytes(file)?.equals(bytes) || readText(memoryFile) !== stored) return false;
      if (edits.size > 0 && gitState(checkout) !== git) return false;
      // The memory is written before a tag is set and after one is cleared, so a kill never leaves an unowned tag.
      if (setsATag) writeCache(memoryFile, memory);
      if (edits.size > 0) {
        rewriteUserFile(file, withTags(bytes, edits));
        mapState = fileState(file);
      }
      if (!setsATag) writeCache(memoryFile, memory);
      // If a commit came during the write, the new tag may be the only uncommitted change, so the check is repeated.
      return !setsATag || gitState(checkout) === git;
    };
    const isSame = edits.size === 0 && JSON.stringify(memory) === (stored ?? '{"v":1,"sections":[]}');
    if (!isSame && !(await withLock(project.local('map'), options.waitMs, write))) continue;
    const sources = hasher?.watchedStates() ?? 'unread';
    const basis = BUILD_ID + options.tags;
    recordCheck(project, { basis, map: [name, mapState], git: dependsOnGit ? git : undefined, sources });
    return check;
  }
}

function hasherFor(project: Project, { effort, moved }: MapCheckOptions): { cache?: MapCache; hasher?: SourceHasher } {
  if (effort === 'none') return {};
  const budget = new WorkBudget(effort === 'brief');
  const file = mapCacheFile(project, 'hashes');
  budget.spend(0, statOf(file)?.size);
  const stored = readCache<MapCache>(file);
  const cache = stored?.build === BUILD_ID ? stored : undefined;
  return { cache, hasher: new SourceHasher(project.checkout.root, cache?.hashes, moved, budget) };
}

function parseMap(text: string): Pick<MapCache, 'sections' | 'swallowed'> {
  const sections = parseSections(text).filter(({ sources }) => sources.length > 0);
  return { sections, swallowed: swallowedSections(text) };
}

function statesOf(assessments: readonly SectionAssessment[], swallowed: readonly SwallowedSection[]): SectionState[] {
  const lost = swallowed.map(
    (section): SectionState => ({ ...section, state: 'unknown', stamped: false, missing: [] }),
  );
  return [...assessments.map(({ state }) => state), ...lost].sort((a, b) => a.line - b.line);
}
