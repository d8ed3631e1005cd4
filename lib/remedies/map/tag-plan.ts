// Decides which tags belong in the file. A tag is an uncommitted change, and git refuses much while there is one.
// So a heading differs from git's index only while the section's own sources have uncommitted changes.
import { type Checkout, isMidOperation, mayHaveStash } from '../../project/checkout.ts';
import type { Section } from './sections.ts';
import { NO_FILE } from './source-hashes.ts';
import { Uncommitted } from './uncommitted.ts';
import type { Memory, UncommittedProof, Verdict } from './verdict.ts';

/** Each costs a run of git, so after a change to many sections the rest wait for their next edit. */
const MAX_FILE_PROOFS = 2;

export interface TagRules {
  checkout: Checkout;
  gitState: string;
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

interface Decision {
  isTagged: boolean;
  /** Git's index has the tag that this leaves out. */
  differsFromIndex?: boolean;
  proof?: UncommittedProof;
}

export async function planTags(
  verdicts: readonly Verdict[],
  remembered: ReadonlyMap<string, Memory>,
  rules: TagRules,
): Promise<TagPlan> {
  const isOursToDecide = ({ section, hasChanged, hasOurTag, memory }: Verdict): boolean =>
    section.tagged ? hasOurTag : (rules.writesTags && !!hasChanged) || memory?.clearedFrom === section.textHash;
  const decisions = await decide(verdicts.filter(isOursToDecide), rules);
  const edits = [...decisions].filter(([section, { isTagged }]) => isTagged !== section.tagged);
  return {
    edits: new Map(edits.map(([{ line }, { isTagged }]) => [line, isTagged])),
    memories: verdicts.flatMap(({ section, memory }): TagPlan['memories'] => {
      const before = remembered.get(section.key);
      return memory
        ? [[section.key, { ...memory, ...tagMemory(section, before, decisions.get(section), rules.checkout) }]]
        : [];
    }),
    dependsOnGit: decisions.size > 0 || verdicts.some(({ memory }) => memory?.changed),
  };
}

async function decide(verdicts: readonly Verdict[], rules: TagRules): Promise<Map<Section, Decision>> {
  const { checkout, gitState } = rules;
  const decisions = new Map<Section, Decision>();
  for (const verdict of verdicts) {
    if (!checkout.git) decisions.set(verdict.section, { isTagged: isTaggedByContent(verdict, rules) });
    else if (keepsItsTag(verdict, rules))
      decisions.set(verdict.section, { isTagged: true, proof: verdict.memory?.uncommitted });
  }
  const open = verdicts.filter(({ section }) => !decisions.has(section));
  if (open.length === 0) return decisions;

  const git = Uncommitted.of(checkout.root, rules.mapName, open.flatMap(pathsOf));
  const isMidway = isMidOperation(checkout);
  let fileProofs = 0;
  for (const verdict of open) {
    const { section, current, memory } = verdict;
    if (!git) {
      decisions.set(section, { isTagged: section.tagged, differsFromIndex: !section.tagged && !!memory?.clearedFrom });
      continue;
    }
    const byContent = isTaggedByContent(verdict, rules);
    const file = isMidway || rules.isHeldBack ? undefined : await git.fileAmong(pathsOf(verdict));
    // A tag in a map that git does not track is in nobody's way.
    const isTagged = file
      ? byContent
      : (git.isTaggedInIndex(section.key) ?? byContent) && (section.tagged || !isMidway);
    const proof: UncommittedProof | undefined = file && current ? { gitState, sourcesHash: current.hash } : undefined;
    const isBeingEdited = file && proof && proof.sourcesHash !== memory?.uncommitted?.sourcesHash;
    if (isBeingEdited && fileProofs++ < MAX_FILE_PROOFS) proof.file = [file, git.hashInIndex(file)];
    decisions.set(section, { isTagged, proof, differsFromIndex: !isTagged && git.isTaggedInIndex(section.key) });
  }
  return decisions;
}

function isTaggedByContent({ section, hasChanged }: Verdict, { writesTags }: TagRules): boolean {
  return hasChanged === undefined ? section.tagged : hasChanged && writesTags;
}

/** Whether a tag is known to be due still, without asking git. */
function keepsItsTag(verdict: Verdict, rules: TagRules): boolean {
  const { section, current, memory } = verdict;
  const proof = memory?.uncommitted;
  if (!section.tagged || !current || proof?.gitState !== rules.gitState) return false;
  if (rules.isHeldBack || !isTaggedByContent(verdict, rules)) return false;
  if (current.hash === proof.sourcesHash) return true;
  return !!proof.file && ![proof.file[1], NO_FILE].includes(current.hashOfFile(proof.file[0]));
}

function tagMemory(
  section: Section,
  before: Memory | undefined,
  decision: Decision | undefined,
  checkout: Checkout,
): Partial<Memory> {
  const { tagged, textHash } = section;
  const hasVanished = before?.tagMayReturn || (before?.taggedByUs && !tagged);
  const isGoneForGood = (): boolean => !tagged && before?.textHash !== textHash && !mayHaveStash(checkout);
  return {
    // Our own clearing of the tag must not make an edit under it count as a rewrite.
    ...(tagged && decision?.isTagged === false && { textHash }),
    taggedByUs: decision?.isTagged || undefined,
    tagMayReturn: (hasVanished && !isGoneForGood()) || undefined,
    clearedFrom: decision?.differsFromIndex ? textHash : undefined,
    uncommitted: decision?.proof,
  };
}

function pathsOf({ section, memory }: Verdict): string[] {
  return [...section.sources, ...(memory?.aliases ?? [])];
}
