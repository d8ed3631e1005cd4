// The checks that a skill must pass to be promoted.

import { type ApprovalRequest, isApproved, saveRequest } from '../project/approvals.ts';
import type { Project } from '../project/project.ts';
import { sectionOf } from './files/edit-skill.ts';
import { fieldIn, type SkillStatus } from './files/skill-text.ts';
import { contentId, readTree, type Tree } from './files/tree.ts';
import { elevatedPermissions } from './lint/danger.ts';
import { lintSkill } from './lint/lint.ts';
import { findingText, isBlocking, type LintFinding } from './lint-finding.ts';
import { looseningsOf } from './patch-restrictions.ts';
import { runsOf, type SkillRun } from './run-log.ts';
import { patchTargetOf, type Skill, skillDisplayPath, storedSkill } from './skill.ts';

export interface PromotionGate {
  name: 'lint' | 'validation-prompt' | 'run' | 'scope' | 'approval';
  passed: boolean;
  /** What the check found, or what the user must do to pass it. */
  detail: string;
}

const CATCH_ALL =
  /\b(?:(?:any|every|all) (?:tasks?|requests?|prompts?|questions?|conversations?)\s*(?:[.,;]|$)|(?:for|with|on) (?:anything|everything)\s*(?:[.,;]|$)|always use\b(?!.* (?:when|before|after|if|for) )|at all times)/i;
const OCCASION =
  /\b(?:when(?:ever)?|before|after|if|while|during|triggers?|use (?:it |this (?:skill )?)?(?:for|on|to|in|with))\b/i;

/** Builds a gate that passes, with `success` as its detail, unless there is a problem. */
function gate(name: PromotionGate['name'], problem: string | false, success: string): PromotionGate {
  return { name, passed: !problem, detail: problem || success };
}

/** The skills that an agent is given with this one: the skill itself and, for a patch, the outside skill under it. */
function deliveredBy(project: Project, skill: Skill): Skill[] {
  const base = storedSkill(project, patchTargetOf(skill) ?? '');
  return base ? [skill, base] : [skill];
}

/** The id that runs are recorded under: the skill's `contentId` and, for a patch, that of its outside skill too. */
export function runContentId(project: Project, skill: Skill, tree: Tree): string {
  const [, base] = deliveredBy(project, skill);
  return [tree, ...(base ? [readTree(base.folder).tree] : [])].map(contentId).join('+');
}

export function lintGate(project: Project, skill: Skill): PromotionGate {
  // The outside skill under a patch cannot be edited, so only critical findings or tampering count against it.
  const counts = (owner: Skill) => (found: LintFinding) =>
    owner === skill ? isBlocking(found) : found.severity === 'critical' || found.rule === 'edited';
  const problems = deliveredBy(project, skill).flatMap((owner) =>
    lintSkill(owner)
      .filter(counts(owner))
      .map((found) => findingText(found, skillDisplayPath(project, owner))),
  );
  if (patchTargetOf(skill) && deliveredBy(project, skill).length === 1)
    problems.push('The skill that it patches is not in the store.');
  return gate('lint', problems.join('\n'), 'no error and no critical finding');
}

function promptGate(prompt: string | undefined): PromotionGate {
  const missing =
    "It has no validation prompt: a request on which you can see it work. Add --validation-prompt '<request>'.";
  return gate('validation-prompt', !prompt?.trim() && missing, 'it has one');
}

export function decisiveRuns(project: Project, skill: Skill, tree: Tree): SkillRun[] {
  return runsOf(project, skill.name, runContentId(project, skill, tree)).filter(
    ({ result }) => result !== 'inconclusive',
  );
}

export function runGate(skill: Skill, runs: readonly SkillRun[]): PromotionGate {
  const last = runs.at(-1);
  const record = `Try it on its validation prompt, then run \`atlas skills record ${skill.name} --result pass --evidence '<what you saw>'\`.`;
  const problem = last
    ? 'The last run of this content failed.'
    : 'No successful run of this exact content is recorded.';
  return gate('run', last?.result !== 'pass' && `${problem} ${record}`, `it passed on ${last?.at.slice(0, 10)}`);
}

/**
 * Checks that the skill says when it applies. `OCCASION` knows only English, so a description in another script passes
 * if it is long enough.
 */
export function scopeGate({ description, fields, body }: Skill): PromotionGate {
  const hasSection = sectionOf(['', ...body.split(/\r?\n/)], /^(?:scope|when (?:not )?to use)/i) !== undefined;
  const namesOccasion = OCCASION.test(description) || /[^\0-\u024f\u2000-\u206f].{10}/.test(description);
  const isStated = namesOccasion || hasSection || !!fieldIn(fields, 'when_to_use');
  const problem = CATCH_ALL.test(description)
    ? 'Its description claims every task.'
    : !isStated && 'It does not say when it applies.';
  const fix = 'Name the occasion in the description, as in "Use when …", or in a "## Scope" section.';
  return gate('scope', problem && `${problem} ${fix}`, 'it says when it applies');
}

/** Builds the request to approve a skill's elevated permissions. Undefined if the skill has none. */
function elevationRequest(project: Project, skill: Skill, tree: Tree): ApprovalRequest | undefined {
  const loosened = looseningsOf(project, skill).map(([, change]) => `${change}, unlike the skill that it patches`);
  const powers = [...elevatedPermissions(skill), ...loosened];
  if (powers.length === 0) return undefined;
  const summary = `Mark the skill ${skill.name} as verified, though it ${powers.join(', and ')}. Read ${skillDisplayPath(project, skill)}/ first.`;
  return { kind: 'elevated-skill', summary, content: runContentId(project, skill, tree) };
}

function approvalGate(project: Project, request: ApprovalRequest | undefined): PromotionGate {
  if (!request) return gate('approval', false, 'it has no elevated permissions');
  const id = !isApproved(project, request) && saveRequest(project, request);
  const problem =
    id &&
    `This needs your word: ${request.summary} Run \`atlas approve ${id}\` at a terminal, or type /atlas approve ${id}.`;
  return gate('approval', problem, 'you approved its permissions');
}

/** Checks the gates on the way to a status. `request` is set when the user's approval is all that is missing. */
export function checkGates(project: Project, skill: Skill, tree: Tree, to: SkillStatus, prompt: string | undefined) {
  const runs = decisiveRuns(project, skill, tree);
  const gates = [lintGate(project, skill), promptGate(prompt)];
  if (to !== 'verified') return { gates, runs };
  const request = elevationRequest(project, skill, tree);
  gates.push(runGate(skill, runs), scopeGate(skill), approvalGate(project, request));
  return { gates, runs, request: gates.find(({ passed }) => !passed)?.name === 'approval' ? request : undefined };
}
