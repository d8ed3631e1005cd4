// Decides which tags belong in the file. A tag is an uncommitted change, and git refuses much while there is one.
// So a heading differs from git's index only while the section's own sources have uncommitted changes.
import { type Checkout, isMidOperation, mayHaveStash } from '../../base/git-layout.ts';
import type { Section } from './sections.ts';
import { Uncommitted } from './uncommitted.ts';
import type { Memory, Verdict } from './verdict.ts';

export interface TagRules {
  checkout: Checkout;
  mapName: string;
  /** False with `map.tags: on-read`. */
  writesTags: boolean;
  /** Git refused a command over our tags, so they stay out for its retry. */
  isHeldBack: boolean;
}

export interface TagPlan {
  /** The tags to set or clear, by heading line. */
  edits: Map<number, boolean>;
  memories: [key: string, memory: Memory][];
  /** A commit, a stash or a reset could call for other tags. */
  dependsOnGit: boolean;
}

export async function planTags(
  verdicts: readonly Verdict[],
  remembered: ReadonlyMap<string, Memory>,
  rules: TagRules,
): Promise<TagPlan> {
  const { checkout, writesTags } = rules;
  const isOursToDecide = ({ section, hasChanged, hasOurTag, memory }: Verdict): boolean =>
    section.tagged ? hasOurTag : (writesTags && !!hasChanged) || memory?.clearedFrom === section.textHash;
  const open = verdicts.filter(isOursToDecide);
  const git =
    checkout.git && open.length > 0 ? Uncommitted.of(checkout.root, rules.mapName, open.flatMap(pathsOf)) : undefined;
  const isMidway = git !== undefined && isMidOperation(checkout);

  const isDue = async (verdict: Verdict): Promise<boolean> => {
    const { section, hasChanged } = verdict;
    const byContent = hasChanged === undefined ? section.tagged : hasChanged && writesTags;
    if (!git) return checkout.git ? section.tagged : byContent;
    if (!isMidway && !rules.isHeldBack && (await git.touches(pathsOf(verdict)))) return byContent;
    // A tag in a map that git does not track is in nobody's way.
    const atRest = git.isTaggedInIndex(section.key) ?? byContent;
    return atRest && (section.tagged || !isMidway);
  };
  const due = new Map<Section, boolean>();
  for (const verdict of open) due.set(verdict.section, await isDue(verdict));

  const memories = verdicts.flatMap(({ section, memory }): TagPlan['memories'] => {
    if (!memory) return [];
    const before = remembered.get(section.key);
    const isTagged = due.get(section);
    const wasCleared = isTagged === false && (section.tagged || memory.clearedFrom === section.textHash);
    const hasVanished = before?.tagMayReturn || (before?.taggedByUs && !section.tagged);
    const wasRewritten = !section.tagged && before?.textHash !== section.textHash && !mayHaveStash(checkout);
    const updated: Memory = {
      ...memory,
      // Our own clearing of the tag must not make an edit under it count as a rewrite.
      textHash: section.tagged && wasCleared ? section.textHash : memory.textHash,
      taggedByUs: isTagged || undefined,
      tagMayReturn: (hasVanished && !wasRewritten) || undefined,
      clearedFrom: wasCleared && git?.isTaggedInIndex(section.key) ? section.textHash : undefined,
    };
    return [[section.key, updated]];
  });
  const edits = [...due].filter(([section, isTagged]) => isTagged !== section.tagged);
  return {
    edits: new Map(edits.map(([{ line }, isTagged]) => [line, isTagged])),
    memories,
    dependsOnGit: open.length > 0 || verdicts.some(({ memory }) => memory?.changed),
  };
}

function pathsOf({ section, memory }: Verdict): string[] {
  return [...section.sources, ...(memory?.aliases ?? [])];
}
