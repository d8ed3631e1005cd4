// Moves a skill between the statuses draft, experimental, verified and deprecated, and rolls changes back.

import type { ApprovalRequest } from '../project/approvals.ts';
import type { Project } from '../project/project.ts';
import { ORIGIN_FILE } from '../project/skill-marks.ts';
import { UserError } from '../util/errors.ts';
import { toStorableText } from '../util/redact.ts';
import { plural } from '../util/text.ts';
import type { LibraryContext, LibraryStep } from './change-library.ts';
import { readDecisions } from './decisions.ts';
import {
  type ChangelogEntry,
  MAX_ENTRY_FIELD,
  validationPromptIn,
  withChangelogEntry,
  withOwnField,
} from './files/edit-skill.ts';
import { originFile } from './files/origin.ts';
import { ownField, type SkillStatus, type STATUSES } from './files/skill-text.ts';
import { changesToTree, isDelivered, mainFile, readTree, type Tree, withMainFile } from './files/tree.ts';
import { hasChangedSinceVerified } from './lint/history.ts';
import { checkGates, type PromotionGate } from './promotion-gates.ts';
import { BASE_FILE, isProposalCurrent, proposalFor, setAsideFolder, withoutProposal } from './proposals.ts';
import { previousRevision } from './revisions.ts';
import { requireStored, type Skill } from './skill.ts';

/** Stands in a changelog entry for a skill that has no validation prompt. */
const NO_PROMPT = 'None';

interface PromotionResult {
  from: SkillStatus;
  to: 'experimental' | 'verified';
  gates: PromotionGate[];
  /** The approval to ask the user for, when that is the only gate that failed. */
  request?: ApprovalRequest;
  /** The change to apply. Undefined unless every gate passed. */
  step?: LibraryStep;
}

export interface PromoteOptions {
  to?: PromotionResult['to'];
  validationPrompt?: string;
  reason?: string;
}

export function validationPromptOf(skill: Skill): string | undefined {
  return skill.origin?.validationPrompt ?? validationPromptIn(skill.text);
}

/** Sets a skill's status and adds a changelog entry. For an outside skill, only its origin record is changed. */
export async function withSkillStatus(
  skill: Skill,
  tree: Tree,
  status: (typeof STATUSES)[number],
  entry: ChangelogEntry,
  now: Date,
): Promise<Tree> {
  if (skill.origin) {
    const validationPrompt =
      entry.validationPrompt === NO_PROMPT ? undefined : toStorableText(entry.validationPrompt, MAX_ENTRY_FIELD);
    return new Map(tree).set(ORIGIN_FILE, { content: originFile({ ...skill.origin, status, validationPrompt }) });
  }
  if (!skill.fields || tree.has(ORIGIN_FILE))
    throw new UserError(`${skill.name} cannot be read. \`atlas skills lint ${skill.name}\` says why.`);
  return withMainFile(tree, withChangelogEntry(await withOwnField(mainFile(tree), 'status', status), entry, now));
}

/** Returns what `promote` would act on: the skill's pending proposal if it has one, or else the stored skill. */
export function promotionCandidate(project: Project, name: string): { stored: Skill; skill: Skill; tree: Tree } {
  const stored = requireStored(project, name);
  const skill = proposalFor(project, stored) ?? stored;
  const { tree } = readTree(skill.folder);
  tree.delete(BASE_FILE);
  // Takes in the test cases that were added to the live skill after the proposal was made.
  if (skill !== stored)
    for (const [path, file] of readTree(stored.folder).tree)
      if (!isDelivered(path) && !tree.has(path)) tree.set(path, file);
  return { stored, skill, tree };
}

export function nextVersion(version = '1'): string {
  return /\d/.test(version) ? version.replace(/\d+(?=\D*$)/, (last) => String(Number(last) + 1)) : version;
}

export async function promoteSkill(
  { project, now }: LibraryContext,
  name: string,
  options: PromoteOptions,
): Promise<PromotionResult> {
  const { stored, skill, tree } = promotionCandidate(project, name);
  const isChange = skill !== stored;
  if (isChange && !isProposalCurrent(skill, readTree(stored.folder).tree))
    throw new UserError(
      `${name} has changed since that was proposed. Propose it again, or run \`atlas skills reject ${name}\`.`,
    );
  const from = stored.status;
  const to =
    options.to ?? (!isChange && (from === 'experimental' || from === 'verified') ? 'verified' : 'experimental');
  if (from === 'deprecated')
    throw new UserError(`${name} is deprecated. \`atlas skills rollback ${name}\` brings it back.`);
  if (to === from && !isChange && !hasChangedSinceVerified(stored, readDecisions(project)))
    throw new UserError(`${name} is ${to} already.`);

  const prompt = options.validationPrompt ?? validationPromptOf(skill);
  const { gates, runs, request } = checkGates(project, skill, tree, to, prompt);
  if (gates.some(({ passed }) => !passed)) return { from, to, gates, request };

  const passes = runs.filter(({ result }) => result === 'pass').length;
  const score = runs.length > 0 ? `passed ${passes} of ${plural(runs.length, 'recorded run')}` : undefined;
  const reason = options.reason ?? `Gates passed: ${gates.map((gate) => gate.name).join(', ')}.`;
  const entry = {
    problem: isChange ? 'The change above was only proposed.' : `It was ${from}.`,
    cause: to === 'verified' ? 'This content had not been shown to work.' : 'It had not been checked for use.',
    change: `Status set to ${to}.${options.reason ? ` ${options.reason}` : ''}`,
    validationPrompt: prompt ?? '',
    result:
      to === 'verified'
        ? `It ${score}. Last: ${runs.at(-1)?.evidence}`
        : `Lint is clean, and ${score ? `it ${score}` : 'no run is recorded yet'}.`,
  };
  const versioned = isChange
    ? withMainFile(tree, await withOwnField(mainFile(tree), 'version', nextVersion(ownField(stored, 'version'))))
    : tree;
  const step: LibraryStep = {
    decision: { skill: name, action: 'promote', reason, score },
    tree: await withSkillStatus(skill, versioned, to, entry, now),
    changes: isChange ? withoutProposal(skill) : [],
  };
  return { from, to, gates, step };
}

export async function deprecateSkill(
  { project, now }: LibraryContext,
  name: string,
  reason: string,
  action: 'deprecate' | 'reject' = 'deprecate',
): Promise<LibraryStep> {
  const skill = requireStored(project, name);
  if (skill.status === 'deprecated') throw new UserError(`${name} is deprecated already.`);
  const entry = {
    problem: reason,
    cause: 'Not recorded.',
    change: 'Status set to deprecated.',
    validationPrompt: validationPromptOf(skill) ?? NO_PROMPT,
    result: 'No agent is given it.',
  };
  return {
    decision: { skill: name, action, reason },
    tree: await withSkillStatus(skill, readTree(skill.folder).tree, 'deprecated', entry, now),
  };
}

export async function rejectSkill(
  library: LibraryContext,
  name: string,
  reason: string,
): Promise<LibraryStep & { keptAt?: string }> {
  const { stored, skill, tree } = promotionCandidate(library.project, name);
  if (skill === stored && skill.status === 'draft') return deprecateSkill(library, name, reason, 'reject');
  if (skill === stored)
    throw new UserError(
      `${name} is no draft, and no change waits for it. Use \`atlas skills deprecate\` or \`rollback\`.`,
    );
  const keptAt = setAsideFolder(library, name);
  return {
    decision: { skill: name, action: 'reject', reason },
    changes: [...changesToTree(keptAt, tree), ...withoutProposal(skill)],
    keptAt,
  };
}

/** Plans to restore the skill's previous revision exactly. So no changelog entry is added, only a logged decision. */
export function rollBackSkill(library: LibraryContext, name: string, reason: string): LibraryStep & { keptAt: string } {
  const { tree } = readTree(requireStored(library.project, name).folder);
  const previous = previousRevision(library.project, name, tree);
  if (!previous) throw new UserError(`${name} has no earlier revision. \`atlas skills deprecate ${name}\` retires it.`);
  const keptAt = setAsideFolder(library, name);
  return {
    decision: { skill: name, action: 'rollback', reason },
    tree: previous.tree,
    changes: [...changesToTree(keptAt, tree), ...previous.changes],
    keptAt,
  };
}
