// Decides whether one section is stale, and whether its tag was set by us or by a person.
import { UserError } from '../../util/errors.ts';
import { clip } from '../../util/text.ts';
import type { MapSection } from './sections.ts';
import type { SourceHasher, SourcesHash } from './source-hashes.ts';

/** What one checkout remembers of a section. */
export interface SectionMemory {
  /** The hash of the section's sources when we first saw its text. It is used if the section has no stamp. */
  baseline: string;
  sources: string;
  textHash: string;
  /** True if we set the section's tag, and so may clear it. */
  taggedByUs?: boolean;
  /** True if the sources had changed when they were last hashed. */
  changed?: boolean;
  /** Other paths of the sources: those parsed out of `a.ts:1-20`, and the real paths behind links. */
  aliases?: string[];
  /** True if something else removed our tag, as a stash does. A tag that then comes back is ours. */
  tagMayReturn?: boolean;
  /** The hash of the section's text when we cleared a tag that git's index still has. */
  clearedFrom?: string;
  /** Git's last answer on the sources, which spares a run of git after each edit to them. */
  uncommitted?: UncommittedProof;
}

/** Shows that sources are uncommitted. It holds while git's state is the same and the hash, or `file`, still agrees. */
export interface UncommittedProof {
  gitState: string;
  sourcesHash: string;
  file?: [path: string, hashInIndex: string];
}

export interface SectionState {
  title: string;
  /** The line of the section's heading, counted from 1. */
  line: number;
  /** `unknown` means that the section has a problem, or that it has no stamp and has not been seen before. */
  state: 'fresh' | 'stale' | 'unknown';
  stamped: boolean;
  missing: string[];
  problem?: string;
}

export interface SectionAssessment {
  section: MapSection;
  state: SectionState;
  /** Whether the section's sources have changed. Undefined if they were not hashed. */
  hasChanged?: boolean;
  current?: SourcesHash;
  hasOurTag: boolean;
  memory: SectionMemory | undefined;
}

/** Compares a section's sources with its stamp or baseline. Without a hasher, it uses the remembered result. */
export async function assessSection(
  section: MapSection,
  before: SectionMemory | undefined,
  hasher: SourceHasher | undefined,
): Promise<SectionAssessment> {
  const { title, stamp, textHash } = section;
  const described = { title, line: section.line + 1, stamped: stamp !== undefined };
  const sources = section.sources.toSorted().join(', ');
  const isOurTag = (hasChanged: boolean | undefined): boolean =>
    section.tagged &&
    !!(before?.taggedByUs || (before?.tagMayReturn && hasChanged)) &&
    (before?.sources === sources || !!stamp);
  const unhashed = (problem?: string): SectionAssessment => {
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

  // A section that was rewritten, and left without a tag, is taken to describe its sources as they are now.
  const isRewritten = before && (before.sources !== sources || (before.textHash !== textHash && !section.tagged));
  const keepsBaseline = before && !isRewritten && !(await ignoredTypedSources(before, current, hasher));
  const baseline = keepsBaseline ? before.baseline : current.hash;
  const hasChanged = current.hash !== (stamp ?? baseline);
  const hasOurTag = isOurTag(hasChanged);
  const isStale = hasChanged || (section.tagged && !hasOurTag);
  const { missing } = current;
  // A missing source of a fresh section is a problem, since it never matched. A glob such as `dist/*.js` may match
  // nothing yet, as long as another source matches.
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
      // While the section is tagged, its old text hash is kept, so that an edit counts once the tag is removed.
      textHash: section.tagged && before ? before.textHash : textHash,
      changed: hasChanged,
      aliases: aliases.length > 0 ? aliases : undefined,
    },
    state: { ...described, missing, state: isStale ? 'stale' : isKnown ? 'fresh' : 'unknown', problem },
  };
}

/** Whether the baseline differs only because version 0.1.0 found no file for a source such as `a.ts:1-20`. */
async function ignoredTypedSources(
  before: SectionMemory,
  current: SourcesHash,
  hasher: SourceHasher,
): Promise<boolean> {
  if (before.changed !== undefined || current.meant.length === 0) return false;
  return (await hasher.hashOf(current.literal)).hash === before.baseline;
}
