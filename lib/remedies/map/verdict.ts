// Decides whether one section is stale, and whose tag it has.
import { UserError } from '../../util/errors.ts';
import { clip } from '../../util/text.ts';
import type { Section } from './sections.ts';
import type { SourceHasher, SourcesHash } from './source-hashes.ts';

/** What one checkout remembers of a section. */
export interface Memory {
  /** The hash of its sources when we first saw this text. Used where it has no stamp. */
  baseline: string;
  sources: string;
  textHash: string;
  /** We set its tag, so we may clear it. */
  taggedByUs?: boolean;
  /** Its sources differed when they were last hashed. */
  changed?: boolean;
  /** Further names of its sources: those read out of `a.ts:1-20`, and those behind links. */
  aliases?: string[];
  /** Our tag went without our doing, as into a stash, so one that comes back is ours. */
  tagMayReturn?: boolean;
  /** The hash of its text when we cleared a tag that git's index has. */
  clearedFrom?: string;
  /** Spares a run of git after each edit to a tagged section's sources. */
  uncommitted?: UncommittedProof;
}

/** What git last said was uncommitted. It holds while git's state stays, and the sources or that one file still differ. */
export interface UncommittedProof {
  gitState: string;
  sourcesHash: string;
  file?: [path: string, hashInIndex: string];
}

export interface SectionState {
  title: string;
  /** One-based. */
  line: number;
  /** `unknown` has a problem, or has no stamp and has not been seen before. */
  state: 'fresh' | 'stale' | 'unknown';
  stamped: boolean;
  missing: string[];
  problem?: string;
}

export interface Verdict {
  section: Section;
  state: SectionState;
  /** Whether its sources have changed. Undefined where they were not hashed. */
  hasChanged?: boolean;
  current?: SourcesHash;
  hasOurTag: boolean;
  memory: Memory | undefined;
}

/** Without a hasher, it goes by what is remembered. */
export async function judge(
  section: Section,
  before: Memory | undefined,
  hasher: SourceHasher | undefined,
): Promise<Verdict> {
  const { title, stamp, textHash } = section;
  const described = { title, line: section.line + 1, stamped: stamp !== undefined };
  const sources = section.sources.toSorted().join(', ');
  const isOurTag = (hasChanged: boolean | undefined): boolean =>
    section.tagged &&
    !!(before?.taggedByUs || (before?.tagMayReturn && hasChanged)) &&
    (before?.sources === sources || !!stamp);
  const unhashed = (problem?: string): Verdict => {
    const isStale = !problem && (section.tagged || (before?.changed && before.textHash === textHash));
    const state: SectionState = { ...described, state: isStale ? 'stale' : 'unknown', missing: [], problem };
    return { section, state, hasOurTag: isOurTag(true), memory: before };
  };

  if (!hasher) return unhashed();
  let current: SourcesHash;
  try {
    current = await hasher.hashOf(section.sources);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return unhashed(error.message);
  }

  // Somebody rewrote it and left no tag on it, so it describes the sources as they are now.
  const isRewritten = before && (before.sources !== sources || (before.textHash !== textHash && !section.tagged));
  const keepsBaseline = before && !isRewritten && !(await ignoredTypedSources(before, current, hasher));
  const baseline = keepsBaseline ? before.baseline : current.hash;
  const hasChanged = current.hash !== (stamp ?? baseline);
  const hasOurTag = isOurTag(hasChanged);
  const isStale = hasChanged || (section.tagged && !hasOurTag);
  const { missing } = current;
  // Nothing has changed, so what is missing now was missing when the section was written. A pattern may match nothing
  // yet, as `dist/*.js` before a build, while another source holds.
  const unseen =
    missing.length === section.sources.length ? missing : missing.filter((source) => !source.includes('*'));
  const problem =
    !isStale && unseen.length > 0
      ? `nothing matches ${clip(unseen.join(', '), 300)}, so a change would go unseen. Write sources as paths from the repository's root, separated by commas.`
      : undefined;
  const aliases = [...current.meant, ...current.linked];
  const isKnown = !problem && (stamp !== undefined || before !== undefined);
  return {
    section,
    hasChanged,
    current,
    hasOurTag,
    memory: {
      ...before,
      baseline,
      sources,
      // Under a tag, the text is remembered as it was, so that an edit counts once the tag is taken off.
      textHash: section.tagged && before ? before.textHash : textHash,
      changed: hasChanged,
      aliases: aliases.length > 0 ? aliases : undefined,
    },
    state: { ...described, missing, state: isStale ? 'stale' : isKnown ? 'fresh' : 'unknown', problem },
  };
}

/** Version 0.1.0 found no file for a source such as `a.ts:1-20`, so its baseline lacks one that has not changed. */
async function ignoredTypedSources(before: Memory, current: SourcesHash, hasher: SourceHasher): Promise<boolean> {
  if (before.changed !== undefined || current.meant.length === 0) return false;
  return (await hasher.hashOf(current.literal)).hash === before.baseline;
}
