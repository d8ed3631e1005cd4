// Turns a draft into what would be installed: a skill or a map section, with the rule that points to it.

import { type EvalArm, NO_SKILL_ARM } from '../../evals/compare-arms.ts';
import { armOf } from '../../evals/skill-under-test.ts';
import { type ArmoryEntry, armoryEntries } from '../../library/armory.ts';
import { readDecisions } from '../../library/decisions.ts';
import { deliveredPart, mainFile, readTree, type Tree } from '../../library/files/tree.ts';
import { requireFreeName } from '../../library/proposals.ts';
import { storedSkills } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { lessonFor, sharedRuleFor } from '../../remedies/lessons/lesson.ts';
import { planSection, type SectionEdit } from '../../remedies/map/edit-sections.ts';
import { mapName } from '../../remedies/map/sections.ts';
import { parseTypedRule, planRule } from '../../remedies/rules/edit-rules.ts';
import { RULE_FORM, type RuleText, ruleSentence } from '../../remedies/rules/rule.ts';
import { readMethodology } from '../../remedies/rules/rule-index.ts';
import type { NewRule } from '../../remedies/rules/rules-file.ts';
import { diffOf } from '../../util/diff.ts';
import { UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { type SkillDraft, treeOfDraft } from '../drafts/draft.ts';
import type { TicketWork } from './open-ticket.ts';

export interface TicketFix {
  name: string;
  description: string;
  /** The text that an agent reads: the SKILL.md, or the section. */
  text: string;
  /** A skill has `tree`, and a map section has `section`. */
  tree?: Tree;
  section?: SectionEdit;
  rule: NewRule;
  arm: EvalArm;
  diff: string;
}

export function nicheFor({ topic }: TicketWork): string {
  return `pain-${topic}`;
}

/** Ends the advice of a rule that also says where the fix is, as in "`unit` (more in the `x` skill)". */
const POINTER = / \(more in the (?:`[^`]+` skill|section ".*" of `[^`]+`)\)$/;
/** A rule that holds no advice of its own. */
const POINTER_ALONE = /^the (?:`[^`]+` skill|section ".*" of `[^`]+`)$/;

/** A rule with a pain's id takes the place of its lesson, so a lesson that no rule can hold keeps that id to itself. */
function ruleId(work: TicketWork): string {
  const [lead] = work.pains;
  const hasOwnLesson = lead && lessonFor(lead) && !sharedRuleFor(lead);
  return lead && !hasOwnLesson ? lead.id : shortHash(nicheFor(work));
}

/** What the brief says of the pain now, as a rule: the one that is there, or else its lesson. */
function adviceFor(project: Project, work: TicketWork): RuleText | undefined {
  const rule = readMethodology(project).rules.findLast(({ id }) => id === ruleId(work));
  if (!rule || POINTER_ALONE.test(rule.use)) return work.pains[0] && sharedRuleFor(work.pains[0]);
  const { verb, domain, use, never } = rule;
  return { verb, domain, use: use.replace(POINTER, ''), never };
}

/** Whether the drafter has to word the rule, since nothing says yet when the fix applies. */
export function needsRule(project: Project, work: TicketWork): boolean {
  return !adviceFor(project, work) && !(work.pains[0] && lessonFor(work.pains[0])?.asRule);
}

/** What a fix must beat: the one installed for this pain, or nothing. A map section's rule is in every run's brief. */
export function baselineFor(project: Project, work: TicketWork): { holder?: ArmoryEntry; name: string; arm: EvalArm } {
  const holder = armoryEntries(storedSkills(project), readDecisions(project)).find(
    ({ niche }) => niche === nicheFor(work),
  );
  if (!holder) return { name: 'nothing', arm: NO_SKILL_ARM };
  const arm = holder.skill ? armOf(project, holder.skill, readTree(holder.skill.folder).tree) : NO_SKILL_ARM;
  return { holder, name: holder.tool, arm };
}

function replacedSkills(project: Project, work: TicketWork): string[] {
  return baselineFor(project, work).arm.skills.map(({ name }) => name);
}

/** Builds the fix's rule. It keeps the advice that the brief gives now, since following a pointer costs a call more. */
function ruleFor(project: Project, work: TicketWork, draft: SkillDraft, place: string, now: Date): NewRule {
  const [lead] = work.pains;
  const advice = adviceFor(project, work);
  const text: RuleText | undefined =
    advice ?? (lead && lessonFor(lead)?.asRule) ?? (draft.rule ? parseTypedRule(draft.rule) : undefined);
  if (!text) throw new UserError(`It needs a rule that says when it applies: "${RULE_FORM}".`);
  const use = advice ? `${advice.use} (more in ${place})` : place;
  const rule: NewRule = { ...text, use, id: ruleId(work), level: 'L3', date: now.toISOString().slice(0, 10) };
  planRule(project, rule);
  return rule;
}

async function sectionFix(project: Project, work: TicketWork, draft: SkillDraft, now: Date): Promise<TicketFix> {
  const text = draft.instructions;
  // Agents read a section too, so it is linted as if it were a skill.
  const linted = `${draft.name}\n\n${text.replace(/\]\(/g, '] (')}`;
  treeOfDraft({ name: 'section', description: 'A section.', instructions: linted }, {});
  const section = { title: draft.name.replaceAll('`', ''), text, sources: draft.sources?.join(',') };
  const { title, changes } = await planSection(project, section);
  const [change] = changes;
  if (!change) throw new UserError('The map says that already.');
  const path = mapName(project.checkout.root, change.file);
  const place = `the section "${title}" of \`${path}\``;
  const rule = ruleFor(project, work, draft, place, now);
  const after = String(change.after);
  // The arm gets the pointer alone, so that it is the section which is measured, and not the advice beside it.
  const without = replacedSkills(project, work);
  const arm = { skills: [], files: { [path]: after }, brief: ruleSentence({ ...rule, use: place }), without };
  const diff = diffOf(path, change.before?.toString(), after);
  return { name: title, description: `Where to find: ${title}`, text, section, rule, arm, diff };
}

/** Builds the fix, or throws a `UserError` that says what is wrong with the draft. */
export async function fixFrom(project: Project, work: TicketWork, draft: SkillDraft, now: Date): Promise<TicketFix> {
  if (work.artifact === 'Index update') return sectionFix(project, work, draft, now);
  const { name, description } = draft;
  const tree = treeOfDraft(draft, { niche: nicheFor(work) });
  const replaced = baselineFor(project, work).holder?.skill;
  if (replaced?.name !== name || replaced.origin) requireFreeName(project, name);
  const before = replaced?.name === name ? deliveredPart(readTree(replaced.folder).tree) : new Map();
  const textIn = (files: Tree, path: string): string | undefined => files.get(path)?.content.toString();
  const diff = [...new Set([...tree.keys(), ...before.keys()])]
    .map((path) => diffOf(`${project.skillStore()}/${name}/${path}`, textIn(before, path), textIn(tree, path)))
    .filter(Boolean)
    .join('\n');
  const rule = ruleFor(project, work, draft, `the \`${name}\` skill`, now);
  return {
    name,
    description,
    text: mainFile(tree).toString(),
    tree,
    rule,
    arm: { skills: [{ name, tree }], without: replacedSkills(project, work) },
    diff,
  };
}
