// Builds the package that a graduation sends, and checks it as `atlas skills add` will.

import type { ListedSkill } from '../../hosts/claude-code/marketplace.ts';
import { validationPromptIn, withOwnField } from '../../library/files/edit-skill.ts';
import { contentId, mainFile, mainPath, type Tree, treeHash, withMainFile } from '../../library/files/tree.ts';
import { lintTree } from '../../library/lint/lint.ts';
import { findingText, isBlocking } from '../../library/lint-finding.ts';
import { skillOfTree } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { fileEntry } from '../../sources/download/download.ts';
import { type Licence, licenceOf } from '../../sources/download/licence.ts';
import { UserError } from '../../util/errors.ts';
import { oneLine } from '../../util/text.ts';
import { type SharedCopy, secretLikeLines, sharedCopy } from './shared-copy.ts';
import { revisionOf } from './validated.ts';

export interface SkillPackage extends ListedSkill, SharedCopy {
  /** The `contentId` of the revision that was validated. */
  content: string;
  licence: Licence;
  /** Lines that look like secrets, and are sent because the user said that they are none. */
  vouchedFor: string[];
  /** The prompt that `atlas skills promote` will find in the copy. */
  validationPrompt: string | undefined;
}

export interface PackageOptions {
  licence?: string;
  notSecret?: string[];
  validationPrompt?: string;
}

const promptIn = (tree: Tree): string | undefined => validationPromptIn(mainFile(tree).toString('utf8'));

/** Writes the validation prompt into the copy's metadata, since the changelog that holds it stays behind. */
async function withValidationPrompt(copy: Tree, whole: Tree, typed: string | undefined): Promise<Tree> {
  const prompt = oneLine(typed ?? promptIn(copy) ?? promptIn(whole) ?? '');
  if (prompt === oneLine(promptIn(copy) ?? '')) return copy;
  if (prompt === '') throw new UserError('--validation-prompt is empty. Give a request, or leave it out.');
  const tree = withMainFile(copy, await withOwnField(mainFile(copy), 'validation-prompt', prompt));
  if (promptIn(tree) === prompt) return tree;
  throw new UserError('Its instructions state a validation prompt. Leave out --validation-prompt, or change it there.');
}

/** Finds the licence in a skill's files. Undefined for a licence that forbids copies. */
async function licenceIn(tree: Tree): Promise<Licence | undefined> {
  const entries = [...tree].map(([path, { content }]) => fileEntry(path, content));
  try {
    return await licenceOf({ source: '', rootName: '', entries }, fileEntry(mainPath(tree), mainFile(tree)));
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Packages the skill, or lists what is missing where it is not ready. */
export async function packageSkill(
  project: Project,
  name: string,
  options: PackageOptions,
): Promise<SkillPackage | { missing: string[] }> {
  const { skill, tree: whole, missing } = revisionOf(project, name);
  if (missing.length > 0) return { missing };
  if (options.licence !== undefined && (await licenceIn(whole))?.label !== 'none found')
    throw new UserError(`${name} states a licence of its own. Leave out --licence, or change it in the skill.`);

  const copy = sharedCopy(skill, whole, options.licence);
  copy.tree = await withValidationPrompt(copy.tree, whole, options.validationPrompt);
  const licence = await licenceIn(copy.tree);
  if (!licence)
    missing.push('Its licence forbids copies or derivatives, so nobody could add it. Give it one that allows them.');
  else if (licence.label === 'none found')
    missing.push('It has no licence, which others need in order to copy it. Name one, as in --licence MIT.');
  for (const found of lintTree(skillOfTree(skill.folder, copy.tree), copy.tree).filter(isBlocking))
    missing.push(`Without what stays behind, it fails lint: ${findingText(found, name)}`);
  const doubted = secretLikeLines(whole, copy.tree);
  for (const place of doubted.filter((one) => !options.notSecret?.includes(one)))
    missing.push(`${place} looks like a secret. Take it out, or if it is none, add --not-secret ${place}.`);
  if (!licence || missing.length > 0) return { missing };
  const { description } = skill;
  return {
    ...copy,
    name,
    description,
    hash: treeHash(copy.tree),
    content: contentId(whole),
    licence,
    vouchedFor: doubted,
    validationPrompt: promptIn(copy.tree),
  };
}
