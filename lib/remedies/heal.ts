// Heals a pain (level 2): writes a rule, any section of the map and the pain's resolution, together or not at all.

import { PAIN_KINDS } from '../pain/kinds/table.ts';
import { findById, findPain } from '../pain/ledger/find-pain.ts';
import { Ledger, ledgerLine } from '../pain/ledger/ledger.ts';
import type { Pain } from '../pain/ledger/tally.ts';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import type { FileChange } from '../storage/changes.ts';
import { applyJournalled } from '../storage/journal.ts';
import { LOCK_WAIT_MS, withLock } from '../storage/lock.ts';
import { UserError } from '../util/errors.ts';
import { sharedRuleFor } from './lessons/lesson.ts';
import { planSection } from './map/edit-sections.ts';
import { readOutages } from './outages/outage.ts';
import { parseTypedRule, planRule } from './rules/edit-rules.ts';
import { RULE_FORM, ruleDigest, ruleSentence } from './rules/rule.ts';
import { readMethodology } from './rules/rule-index.ts';
import { assertTicketsCanClose, TicketFiler } from './tickets/ticket-filer.ts';

export interface HealRequest {
  rule?: string;
  section?: string;
  sources?: string;
  /** The section's new text. */
  text?: string;
  level?: 'L2' | 'L3';
}

interface Healing {
  pain: string;
  rule: { number: number; text: string };
  section: string | null;
  changes: FileChange[];
}

/** What can be healed: a pain, or a rule that has no pain in this ledger because a teammate or a person wrote it. */
type HealTarget = Pain | (Pick<Pain, 'id' | 'key' | 'topic'> & { kind: 'rule' });

export function findHealTarget(project: Project, pains: readonly Pain[], typed: string): HealTarget {
  const id = findById(pains, typed) ? undefined : findById(readMethodology(project).rules, typed)?.id;
  return id ? { kind: 'rule', id, key: id, topic: id } : findPain(pains, typed);
}

function keyOfType({ kind, key }: HealTarget, type: 'section' | 'rule'): string | undefined {
  return kind !== 'rule' && PAIN_KINDS[kind].keyType === type ? key : undefined;
}

/** The section that this healing rewrites, if it concerns the map. */
export function sectionToHeal(pain: HealTarget, { section }: HealRequest): string | undefined {
  return section ?? keyOfType(pain, 'section');
}

export async function planHealing(
  project: Project,
  pain: HealTarget,
  request: HealRequest,
  now: Date,
): Promise<Healing> {
  if (readOutages(project).some((outage) => outage.pain === pain.id && !outage.isOver))
    throw new UserError('This channel is down on this machine, which no rule mends. Run `atlas diagnose`.');
  if (!request.rule?.trim()) {
    const suggested = pain.kind === 'rule' ? undefined : sharedRuleFor(pain);
    throw new UserError(
      `A healing needs a rule, or the next session takes the same route. Add --rule '${suggested ? ruleSentence(suggested) : RULE_FORM}'.`,
    );
  }
  const text = parseTypedRule(request.rule);
  // Healing a dead route rewrites the rule that led nowhere.
  const id = keyOfType(pain, 'rule') ?? pain.id;
  const earlier = readMethodology(project).rules.findLast((rule) => rule.id === id);
  const title = sectionToHeal(pain, request);
  if (earlier && ruleSentence(earlier) === ruleSentence(text) && !title)
    throw new UserError(`Rule ${earlier.number} says this already, so the routing would not change.`);
  if (title === undefined && request.sources !== undefined)
    throw new UserError('--sources needs --section, the title of the section.');
  if (title !== undefined && !request.text?.trim())
    throw new UserError(
      'This healing rewrites a section of the map. Read its sources, and give its new text with --text, with --text-file or on standard input.',
    );

  const section =
    title === undefined
      ? undefined
      : await planSection(project, { title, text: request.text, sources: request.sources });
  const { changes, number } = planRule(project, {
    ...text,
    id,
    level: request.level ?? 'L2',
    date: now.toISOString().slice(0, 10),
  });
  return {
    pain: pain.id,
    rule: { number, text: ruleSentence(text) },
    section: section?.title ?? null,
    changes: [...(section?.changes ?? []), ...changes],
  };
}

export async function heal(
  project: Project,
  config: Config,
  pain: HealTarget,
  request: HealRequest,
  now: Date,
): Promise<Healing> {
  const ledger = new Ledger(project, config.tickets);
  // The plan is made under the locks, so that two healings at once get two rule numbers and keep each other's edits.
  const healing = await ledger.locked(LOCK_WAIT_MS, () =>
    withLock(project.local('map'), LOCK_WAIT_MS, async () => {
      const planned = await planHealing(project, pain, request, now);
      assertTicketsCanClose(project, [pain.topic]);
      const reason = `Rule ${planned.rule.number}`;
      const rule = ruleDigest(planned.rule.text);
      const at = now.toISOString();
      const line = ledgerLine({ type: 'status', pain: pain.id, status: 'resolved', at, reason, rule });
      applyJournalled(project.local(), planned.changes, { file: ledger.file, line });
      return planned;
    }),
  );
  await ledger.transact(LOCK_WAIT_MS, (transaction) => {
    const isDone = transaction.tally.painsOf(pain.topic).every(({ status }) => status !== 'open');
    if (isDone) new TicketFiler(project, transaction, now).close(pain.topic);
  });
  return healing;
}
