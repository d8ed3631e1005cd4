// Decides which tags belong in the file. A tag is an uncommitted change, and git refuses much while there is one.
// So a heading differs from git's index only while the section's own sources have uncommitted changes.
import { type Checkout, isMidOperation, mayHaveStash } from '../../project/checkout.ts';
import type { SectionAssessment, SectionMemory, UncommittedProof } from './assess-section.ts';
import type { MapSection } from './sections.ts';
import { NO_FILE } from './source-hashes.ts';
import { UncommittedChanges } from './uncommitted.ts';

/** The most files that one check looks up in git's index, at one run of git each. Others wait for their next edit. */
const MAX_FILE_PROOFS = 2;

interface TagContext {
  checkout: Checkout;
  gitState: string;
  mapName: string;
  /** False with `map.tags: on-read`. */
  writesTags: boolean;
  /** True after git refused a command because of our tags. They then stay out, so that the retry works. */
  isHeldBack: boolean;
}

interface TagPlan {
  /** The tags to set or clear, by heading line. */
  edits: Map<number, boolean>;
  memories: [key: string, memory: SectionMemory][];
  /** Whether a commit, a stash or a reset could call for other tags. */
  dependsOnGit: boolean;
}

interface TagDecision {
  isTagged: boolean;
  /** True if the tag is left out although the map in git's index has it. */
  differsFromIndex?: boolean;
  proof?: UncommittedProof;
}

export async function planTags(
  assessments: readonly SectionAssessment[],
  remembered: ReadonlyMap<string, SectionMemory>,
  context: TagContext,
): Promise<TagPlan> {
  const isOursToDecide = ({ section, hasChanged, hasOurTag, memory }: SectionAssessment): boolean =>
    section.tagged ? hasOurTag : (context.writesTags && !!hasChanged) || memory?.clearedFrom === section.textHash;
  const decisions = await decideTags(assessments.filter(isOursToDecide), context);
  const edits = [...decisions].filter(([section, { isTagged }]) => isTagged !== section.tagged);
  return {
    edits: new Map(edits.map(([{ line }, { isTagged }]) => [line, isTagged])),
    memories: assessments.flatMap(({ section, memory }): TagPlan['memories'] => {
      const before = remembered.get(section.key);
      return memory
        ? [[section.key, { ...memory, ...tagMemory(section, before, decisions.get(section), context.checkout) }]]
        : [];
    }),
    dependsOnGit: decisions.size > 0 || assessments.some(({ memory }) => memory?.changed),
  };
}

async function decideTags(
  assessments: readonly SectionAssessment[],
  context: TagContext,
): Promise<Map<MapSection, TagDecision>> {
  const { checkout, gitState } = context;
  const decisions = new Map<MapSection, TagDecision>();
  for (const assessment of assessments) {
    if (!checkout.git) decisions.set(assessment.section, { isTagged: isTaggedByContent(assessment, context) });
    else if (keepsItsTag(assessment, context))
      decisions.set(assessment.section, { isTagged: true, proof: assessment.memory?.uncommitted });
  }
  const open = assessments.filter(({ section }) => !decisions.has(section));
  if (open.length === 0) return decisions;

  const git = UncommittedChanges.of(checkout.root, context.mapName, open.flatMap(pathsOf));
  const isMidway = isMidOperation(checkout);
  let fileProofs = 0;
  for (const assessment of open) {
    const { section, current, memory } = assessment;
    if (!git) {
      decisions.set(section, { isTagged: section.tagged, differsFromIndex: !section.tagged && !!memory?.clearedFrom });
      continue;
    }
    const byContent = isTaggedByContent(assessment, context);
    const file = isMidway || context.isHeldBack ? undefined : await git.fileAmong(pathsOf(assessment));
    // With no uncommitted source, the tag follows git's index. If git does not track the map, it follows the content.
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

function isTaggedByContent({ section, hasChanged }: SectionAssessment, { writesTags }: TagContext): boolean {
  return hasChanged === undefined ? section.tagged : hasChanged && writesTags;
}

/** Whether the remembered proof shows that a tagged section's sources are still uncommitted, without running git. */
function keepsItsTag(assessment: SectionAssessment, context: TagContext): boolean {
  const { section, current, memory } = assessment;
  const proof = memory?.uncommitted;
  if (!section.tagged || !current || proof?.gitState !== context.gitState) return false;
  if (context.isHeldBack || !isTaggedByContent(assessment, context)) return false;
  if (current.hash === proof.sourcesHash) return true;
  return !!proof.file && ![proof.file[1], NO_FILE].includes(current.hashOfFile(proof.file[0]));
}

function tagMemory(
  section: MapSection,
  before: SectionMemory | undefined,
  decision: TagDecision | undefined,
  checkout: Checkout,
): Partial<SectionMemory> {
  const { tagged, textHash } = section;
  const hasVanished = before?.tagMayReturn || (before?.taggedByUs && !tagged);
  const isGoneForGood = (): boolean => !tagged && before?.textHash !== textHash && !mayHaveStash(checkout);
  return {
    // When we clear a tag, the text's hash is stored, so that an edit made under the tag does not count as a rewrite.
    ...(tagged && decision?.isTagged === false && { textHash }),
    taggedByUs: decision?.isTagged || undefined,
    tagMayReturn: (hasVanished && !isGoneForGood()) || undefined,
    clearedFrom: decision?.differsFromIndex ? textHash : undefined,
    uncommitted: decision?.proof,
  };
}

function pathsOf({ section, memory }: SectionAssessment): string[] {
  return [...section.sources, ...(memory?.aliases ?? [])];
}
