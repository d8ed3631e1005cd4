// Ends a ticket by installing its fix or rejecting it. Each ending is one all-or-nothing write with its log entry.

import {
  applyPlan,
  type LibraryContext,
  type LibraryStep,
  planChange,
  withLibraryLock,
} from '../../library/change-library.ts';
import { contentId } from '../../library/files/tree.ts';
import { deprecateSkill } from '../../library/lifecycle.ts';
import { recordRun } from '../../library/run-log.ts';
import { Ledger, ledgerLine } from '../../pain/ledger/ledger.ts';
import type { LedgerRecord } from '../../pain/ledger/records.ts';
import type { ApprovalRequest } from '../../project/approvals.ts';
import { PLAN_PATH } from '../../project/paths.ts';
import { privateFile } from '../../project/private-files/keep-out-of-git.ts';
import type { Project } from '../../project/project.ts';
import { sharedRuleFor } from '../../remedies/lessons/lesson.ts';
import { planSection } from '../../remedies/map/edit-sections.ts';
import { planRule } from '../../remedies/rules/edit-rules.ts';
import { RULE_FORM, ruleDigest, ruleSentence } from '../../remedies/rules/rule.ts';
import { parseTickets, type TicketStatus, withTicketStatus } from '../../remedies/tickets/overnight-plan.ts';
import { readPlan } from '../../remedies/tickets/ticket-filer.ts';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import { admitSkill, withCaseFiles } from '../admission/admit-skill.ts';
import type { CaseSets } from '../drafts/write-cases.ts';
import { baselineFor, nicheFor, type TicketFix } from './fix.ts';
import { sameTicket, type TicketWork } from './open-ticket.ts';

/** The skill name under which the decision log records a fix that is a map section. */
const THE_MAP = 'architecture-map';

function planStatus(project: Project, { ticket }: TicketWork, status: TicketStatus): FileChange[] {
  const plan = readPlan(project);
  const now = parseTickets(plan).find((other) => sameTicket(other, ticket));
  return now ? changeTo(privateFile(project, PLAN_PATH), withTicketStatus(plan, now, status)) : [];
}

interface Effects {
  steps?: () => Promise<LibraryStep[]> | LibraryStep[];
  records?: LedgerRecord[];
  logging?: FileChange[];
}

/** Sets a ticket's status, with any other effects. DONE is noted in the ledger, so the pain's return can reopen it. */
export function setTicketStatus(
  library: LibraryContext,
  work: TicketWork,
  status: TicketStatus,
  { steps = () => [], records = [], logging = [] }: Effects = {},
): Promise<void> {
  const { project, config, now } = library;
  return withLibraryLock(project, async () => {
    const { changes } = planChange(library, await steps());
    const closure: LedgerRecord[] =
      status === 'DONE' ? [{ type: 'closure', topic: work.topic, closed: true, at: now.toISOString() }] : [];
    const line = [...records, ...closure].map(ledgerLine).join('\n');
    const appendix = line ? { file: new Ledger(project, config.tickets).file, line } : undefined;
    applyPlan(project, [...changes, ...planStatus(project, work, status), ...logging], appendix);
  });
}

export function rejectTicket(
  library: LibraryContext,
  work: TicketWork,
  fix: Pick<TicketFix, 'name' | 'section'> | undefined,
  reason: string,
  logging: FileChange[],
): Promise<void> {
  const skill = fix?.section ? THE_MAP : (fix?.name ?? nicheFor(work));
  const decision = { skill, action: 'reject', reason: `Ticket #${work.ticket.number}: ${reason}` } as const;
  return setTicketStatus(library, work, 'REJECTED', { steps: () => [{ decision }], logging });
}

/** The command that writes a plain rule, offered where no fix could be shown to help. */
export function plainRuleOffer({ pains: [lead] }: TicketWork): string | undefined {
  const rule = lead && sharedRuleFor(lead);
  return lead && `atlas heal ${lead.id} --rule '${rule ? ruleSentence(rule) : RULE_FORM}'`;
}

/** What the user approves. It holds no date or rule number, so an approval still matches on a later day. */
export function installRequest(project: Project, work: TicketWork, fix: TicketFix, score: string): ApprovalRequest {
  const replaced = baselineFor(project, work).holder?.skill?.name;
  const lines = [
    `Install the ${fix.section ? 'map section' : 'skill'} ${fix.name} for ticket #${work.ticket.number}. It ${score}.`,
    '',
    fix.diff,
    '',
    `With the rule: ${ruleSentence(fix.rule)}.`,
    ...(replaced && replaced !== fix.name ? [`It takes the place of ${replaced}, which is deprecated.`] : []),
  ];
  return { kind: 'install', summary: lines.join('\n'), content: work.log.id };
}

/** Plans the fix's promotion: its files, its rule and its entry in the decision log. */
async function promotionOf(
  { project, now }: LibraryContext,
  work: TicketWork,
  fix: TicketFix,
  cases: CaseSets,
  score: string,
): Promise<LibraryStep> {
  const section = fix.section && (await planSection(project, fix.section));
  const changes = [...(section?.changes ?? []), ...planRule(project, fix.rule).changes];
  const reason = `Ticket #${work.ticket.number}: it passed the gate and the attacks, and you approved it.`;
  const decision = { skill: fix.tree ? fix.name : THE_MAP, action: 'promote', reason, score } as const;
  if (!fix.tree) return { decision: { ...decision, niche: nicheFor(work), section: fix.name }, changes };
  const entry = {
    problem: `The pain of ticket #${work.ticket.number} kept coming back.`,
    cause: 'Nothing told the agent before it went wrong.',
    change: 'Forged from that evidence.',
    validationPrompt: cases.development[0]?.prompt ?? 'None',
    result: `On cases that its drafter never saw, it ${score}.`,
  };
  // The drafter saw the development cases, so `atlas train` must not hold them out.
  const seen = cases.development.map((one) => ({ ...one, split: 'training' as const }));
  const tree = await admitSkill(fix.name, withCaseFiles(fix.tree, [...seen, ...cases.heldOut]), entry, now);
  return { decision, tree, changes };
}

/** Installs an approved fix with its mirrors and rule, updates the armory, resolves the pains and sets DONE. */
export async function installFix(
  library: LibraryContext,
  work: TicketWork,
  fix: TicketFix,
  cases: CaseSets,
  score: string,
  logging: FileChange[],
): Promise<void> {
  const { project, now } = library;
  const steps = async (): Promise<LibraryStep[]> => {
    const own = await promotionOf(library, work, fix, cases, score);
    const replaced = baselineFor(project, work).holder?.skill?.name;
    return replaced && replaced !== fix.name
      ? [await deprecateSkill(library, replaced, `${fix.name} measured better in its niche.`), own]
      : [own];
  };
  const at = now.toISOString();
  const resolved = work.pains.map(
    ({ id }): LedgerRecord => ({
      type: 'status',
      pain: id,
      status: 'resolved',
      at,
      reason: `Ticket #${work.ticket.number}`,
      rule: ruleDigest(ruleSentence(fix.rule)),
    }),
  );
  // The passing run is recorded first, since it is true whether or not the installation succeeds.
  if (fix.tree)
    recordRun(
      project,
      { skill: fix.name, content: contentId(fix.tree), result: 'pass', by: 'eval', evidence: `It ${score}.` },
      now,
    );
  await setTicketStatus(library, work, 'DONE', { steps, records: resolved, logging });
}
