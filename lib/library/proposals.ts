// Drafts new skills, patches over outside skills, and changes to the user's own. Agents get none until promotion.
import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import type { FileChange } from '../storage/changes.ts';
import { readText } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { redact } from '../util/redact.ts';
import { oneLine } from '../util/text.ts';
import type { LibraryContext, LibraryStep } from './change-library.ts';
import {
  type ChangelogEntry,
  newSkillFile,
  withChangelogEntry,
  withDescription,
  withInstructions,
} from './files/edit-skill.ts';
import { parseSkillText } from './files/skill-text.ts';
import { changesToTree, contentId, mainFile, readTree, type Tree, withMainFile } from './files/tree.ts';
import { findingText, SKILL_FILE } from './lint-finding.ts';
import { skillsInPlace } from './mirrors/sync.ts';
import { inheritedFrontmatter } from './patch-restrictions.ts';
import {
  checkedName,
  isInStore,
  isLive,
  patchTargetOf,
  readSkill,
  requireStored,
  type Skill,
  storedSkill,
} from './skill.ts';

const PROPOSALS_PATH = '.atlas/proposals';
/** The file in a proposal that holds the `contentId` of the skill that it was made from. */
export const BASE_FILE = '.atlas-base';

const LOCAL_CHANGES = '## Local changes';

export interface SkillProposal extends Omit<ChangelogEntry, 'result'> {
  /** Markdown: the instructions, or a whole SKILL.md, whose description is then used too. */
  text?: string;
  description?: string;
  niche?: string;
}

export function proposalFolder(project: Project, name: string): string {
  return join(project.tracked(PROPOSALS_PATH), name);
}

/** The pending proposal to change this skill, if there is one. */
export function proposalFor(project: Project, { name }: Skill): Skill | undefined {
  return readSkill(proposalFolder(project, name));
}

export function isProposalCurrent(proposal: Skill, live: Tree): boolean {
  return readText(join(proposal.folder, BASE_FILE))?.trim() === contentId(live);
}

function partsOf({ text = '', description }: SkillProposal): { body?: string; description?: string } {
  const whole = /^\ufeff?---/.test(text) ? parseSkillText(text) : undefined;
  if (whole && !whole.fields)
    throw new UserError(whole.findings.map((found) => findingText(found, 'the given text')).join('\n'));
  const extra = Object.keys(whole?.fields ?? {}).filter((key) => !/^(?:name|description|metadata)$/i.test(key));
  if (extra.length > 0)
    throw new UserError(
      `Only the description is taken from frontmatter. Leave out ${oneLine(extra.join(', '))}, and write that into the proposed file afterwards.`,
    );
  const said = oneLine(description ?? whole?.description ?? '');
  return { body: (whole?.body ?? text).trim() || undefined, description: said ? redact(said) : undefined };
}

function entryOf(proposal: SkillProposal): ChangelogEntry {
  const { problem, cause, change, validationPrompt } = proposal;
  if ([problem, cause, change, validationPrompt].some((text) => text.trim() === ''))
    throw new UserError('The problem, the cause, the change and the validation prompt must each say something.');
  return { problem, cause, change, validationPrompt, result: 'Not validated yet.' };
}

export function draftMetadata(extra: Record<string, string | undefined> = {}): Record<string, string> {
  const pairs = Object.entries({ status: 'draft', version: '1', mode: 'auto', tier: 'project', ...extra });
  return Object.fromEntries(pairs.filter((pair): pair is [string, string] => pair[1] !== undefined));
}

export function requireFreeName(project: Project, name: string): void {
  if (isInStore(project, checkedName(name)))
    throw new UserError(`The store has a folder ${name} already. Choose another name.`);
  if (skillsInPlace(project).some((skill) => skill.name === name))
    throw new UserError(
      `You have a skill named ${name} outside the store. Run \`atlas skills adopt ${name}\`, or choose another name.`,
    );
}

export async function proposeSkill(
  library: LibraryContext,
  name: string,
  proposal: SkillProposal,
): Promise<LibraryStep> {
  const { project, now } = library;
  const decision = { skill: name, action: 'propose', reason: proposal.problem } as const;
  const { body, description } = partsOf(proposal);
  const skill = storedSkill(project, name);
  if (!skill) {
    requireFreeName(project, name);
    if (!body || !description)
      throw new UserError(
        'A new skill needs --description, saying what it does and when to use it, and its instructions in --text or on standard input.',
      );
    const file = newSkillFile(name, description, draftMetadata({ niche: proposal.niche }), body);
    return { decision, tree: new Map([[SKILL_FILE, { content: withChangelogEntry(file, entryOf(proposal), now) }]]) };
  }

  if (skill.origin)
    throw new UserError(`${name} is an outside skill, and is never edited. Use \`atlas skills patch ${name}\`.`);
  if (!skill.fields) throw new UserError(`${name} cannot be read. \`atlas skills lint ${name}\` says why.`);
  const live = readTree(skill.folder).tree;
  const earlier = proposalFor(project, skill);
  const waiting: Tree = earlier ? readTree(earlier.folder).tree : new Map();
  // Builds on the earlier proposal. If the skill has changed since, only the files that the proposal added are kept.
  const base = earlier && isProposalCurrent(earlier, live) ? waiting : new Map([...waiting, ...live]);
  const patched = patchTargetOf(skill);
  let file = mainFile(base);
  if (body)
    file = withInstructions(file, patched && !body.includes(LOCAL_CHANGES) ? patchText(project, patched, body) : body);
  if (description) file = await withDescription(file, description);
  if (contentId(withMainFile(base, file)) === contentId(live) && (body || description))
    throw new UserError(`That is what ${name} says already.`);
  const tree = withMainFile(base, withChangelogEntry(file, entryOf(proposal), now));
  if (!isLive(skill)) return { decision, tree };
  tree.set(BASE_FILE, { content: Buffer.from(`${contentId(live)}\n`) });
  const replaced = earlier ? changesToTree(setAsideFolder(library, name), waiting) : [];
  return { decision, changes: [...replaced, ...changesToTree(proposalFolder(project, name), tree)] };
}

function patchText(project: Project, baseName: string, body: string): string {
  const place = `${project.skillStore()}/${checkedName(baseName)}`;
  return `This is a local patch over the skill in \`${place}/\`, where its other files are too. Follow that skill, and read it first if it is not shown here. Where the two differ, the changes below win.

@"\${CLAUDE_SKILL_DIR}/../../../${place}/${SKILL_FILE}"

${LOCAL_CHANGES}

${body}`;
}

/** Builds the SKILL.md of a patch over `base`, as a draft with the base's settings and no changelog. */
export function patchFile(project: Project, base: Skill, name: string, description: string, body: string): Buffer {
  const metadata = draftMetadata({ patches: base.name, 'patches-hash': base.origin?.hash.slice(0, 16) });
  return newSkillFile(
    name,
    description,
    metadata,
    patchText(project, base.name, body),
    inheritedFrontmatter(project, base),
  );
}

/** Plans a draft patch over an outside skill. Once promoted, the patch replaces that skill in the mirrors. */
export function proposePatch(
  { project, now }: LibraryContext,
  baseName: string,
  name: string,
  proposal: SkillProposal,
): LibraryStep {
  const base = requireStored(project, baseName);
  if (!base.origin)
    throw new UserError(`${baseName} is your own skill. Change it with \`atlas skills propose ${baseName}\`.`);
  if (storedSkill(project, name))
    throw new UserError(`${name} exists already. Change it with \`atlas skills propose ${name}\`.`);
  requireFreeName(project, name);
  const { body, description = base.description } = partsOf(proposal);
  if (!body)
    throw new UserError('Give what the patch adds or overrules with --text or on standard input, as Markdown.');
  const content = withChangelogEntry(patchFile(project, base, name, description, body), entryOf(proposal), now);
  return {
    decision: { skill: name, action: 'patch', reason: proposal.problem },
    tree: new Map([[SKILL_FILE, { content }]]),
  };
}

/** The private folder that keeps a replaced, rejected or rolled-back version, so that nobody's work is lost. */
export function setAsideFolder({ project, now }: LibraryContext, name: string): string {
  return project.local('revisions', 'set-aside', `${name}-${now.toISOString().replace(/\D/g, '')}`);
}

export function withoutProposal(proposal: Skill): FileChange[] {
  return changesToTree(proposal.folder, new Map());
}
