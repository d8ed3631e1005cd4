// Plans changes to the project's rules.

import { dirname, join } from 'node:path';
import { MERGE_ATTRIBUTE } from '../../project/merge-driver.ts';
import type { Project } from '../../project/project.ts';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import { readBytes } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { redact } from '../../util/redact.ts';
import { oneLine } from '../../util/text.ts';
import { verifierFor } from '../lessons/verify.ts';
import { MAX_RULE_LENGTH, parseRuleText, RULE_FORM, type RuleText, routeOf, ruleSentence } from './rule.ts';
import { methodologyPath, readMethodologyBytes } from './rule-index.ts';
import { type NewRule, parseMethodology, STARTER_METHODOLOGY, withoutRule, withRule } from './rules-file.ts';
import { unsafeTextReason } from './unsafe-text.ts';

/** The .gitattributes beside the rules. Without a merge driver, two branches that each add a rule would conflict. */
export const METHODOLOGY_ATTRIBUTES = `SKILL.md ${MERGE_ATTRIBUTE}\n`;

export function parseTypedRule(typed: string): RuleText {
  const sentence = oneLine(typed)
    .replace(/^rule \w+: /i, '')
    .replace(/\.? source: L\d.*$/i, '');
  const rule = parseRuleText(sentence);
  if (sentence.length > MAX_RULE_LENGTH)
    throw new UserError(
      `The rule is longer than ${MAX_RULE_LENGTH} characters. Every later session pays for it, so shorten it.`,
    );
  if (!rule)
    throw new UserError(
      `A rule reads "${RULE_FORM}", or "When running …" for a command. For a rule in plain words, use \`atlas remember "<text>"\`.`,
    );
  return rule;
}

export function planRule(project: Project, rule: NewRule): { changes: FileChange[]; number: number } {
  const sentence = ruleSentence(rule);
  const objection =
    unsafeTextReason(sentence) ?? (redact(sentence) === sentence ? undefined : 'it seems to hold a secret');
  if (objection) throw new UserError(`The rule was refused, because ${objection}. Name only the place or the command.`);
  const bare = (text: string): string => text.replace(/[`'"]/g, '').toLowerCase();
  if (bare(rule.use) === bare(rule.never))
    throw new UserError('The rule changes nothing: it forbids what it recommends.');
  const failure = verifierFor(project.checkout.root)(routeOf(rule).paths.map((path) => ({ is: 'there', path })));
  if (failure) throw new UserError(`The rule leads nowhere: ${failure}. Write paths from the repository's root.`);

  const file = project.tracked(methodologyPath(project));
  const before = readMethodologyBytes(file) ?? readMethodologyBytes(project.shared(methodologyPath(project)));
  const { content, number } = withRule(before?.length ? before : Buffer.from(STARTER_METHODOLOGY), rule);
  const isReadBack = parseMethodology(content.toString('utf8')).rules.some(({ id }) => id === rule.id);
  if (!isReadBack) throw new UserError(`${methodologyPath(project)} ends inside a code fence. Close it and try again.`);
  const attributes = join(dirname(file), '.gitattributes');
  const newAttributes = readBytes(attributes) ? [] : changeTo(attributes, METHODOLOGY_ATTRIBUTES);
  return { number, changes: [...changeTo(file, content), ...newAttributes] };
}

export function planRuleRemoval(project: Project, id: string): FileChange[] {
  const file = project.tracked(methodologyPath(project));
  const before = readMethodologyBytes(file);
  if (!before)
    throw new UserError(`This checkout has no ${methodologyPath(project)}. Retire the rule in the main checkout.`);
  return changeTo(file, withoutRule(before, id));
}
