// A playbook is a skill that the session's own agent drafts from a gap's evidence. The user's approval is its only gate.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { changeLibrary, type LibraryContext, type LibraryPlan } from '../../../library/change-library.ts';
import { mainFile, type Tree } from '../../../library/files/tree.ts';
import { withSkillStatus } from '../../../library/lifecycle.ts';
import { SKILL_FILE } from '../../../library/lint-finding.ts';
import { scopeGate } from '../../../library/promotion-gates.ts';
import { requireFreeName } from '../../../library/proposals.ts';
import { checkedName, skillOfTree } from '../../../library/skill.ts';
import {
  type ApprovalRequest,
  findRequest,
  isApproved,
  requestId,
  revokeApproval,
} from '../../../project/approvals.ts';
import type { Project } from '../../../project/project.ts';
import { type PlaybookRecord, playbookLog, totalsOfTurns } from '../../../remedies/habits/playbook-log.ts';
import { diffOf } from '../../../util/diff.ts';
import { UserError } from '../../../util/errors.ts';
import { parseJson } from '../../../util/json.ts';
import { packageRoot } from '../../../util/package.ts';
import { quoted } from '../../../util/quoted.ts';
import { withoutBom } from '../../../util/text.ts';
import { treeOfDraft } from '../../drafts/draft.ts';
import { DiscoveryCandidate } from '../candidate.ts';
import type { Gap } from '../gap.ts';
import { findGaps } from '../gaps/find-gaps.ts';
import { localGaps } from '../gaps/local-gaps.ts';
import { isSameGap } from '../propose-gap.ts';

const REQUESTS_KEPT = 20;
const SHORTEST_ID = 4;

const playbookSchema = z.object({ gap: z.string(), name: z.string(), text: z.string() });

/** A skill that waits for approval. `text` is its whole SKILL.md, as it will be written. */
export type Playbook = z.output<typeof playbookSchema>;

export interface PlaybookDraft {
  name: string;
  description: string;
  instructions: string;
}

/** The gaps that the discovery loop is not working on, best first. */
export async function playbookGaps({ project, config, now }: LibraryContext): Promise<Gap[]> {
  const inHand = DiscoveryCandidate.all(project, () => now).filter(({ isInHand }) => isInHand);
  const gaps = await findGaps(project, config, now);
  return gaps.filter((gap) => !inHand.some(({ origin }) => isSameGap(gap, origin.gap)));
}

/** Finds an open gap by its id, or by the start of it. */
export async function playbookGap(library: LibraryContext, typed: string): Promise<Gap> {
  const start = typed.trim().toLowerCase();
  const [gap, second] = (await playbookGaps(library)).filter(({ id }) => id.startsWith(start));
  if (!gap || second || start.length < SHORTEST_ID)
    throw new UserError(`No open gap has the id ${quoted(typed)}. \`atlas playbook\` lists them.`);
  return gap;
}

/** Checks a draft, and builds the skill. It writes nothing. */
export async function draftPlaybook(
  { project, now }: LibraryContext,
  gap: Gap,
  draft: PlaybookDraft,
): Promise<Playbook> {
  const { name, description } = draft;
  const instructions = withoutBom(draft.instructions).replaceAll('\r\n', '\n').trim();
  requireFreeName(project, name);
  if (existsSync(join(packageRoot(), 'skills', name)))
    throw new UserError(`${name} would hide a skill of spiral-atlas. Choose another name.`);
  if (instructions === '')
    throw new UserError('Give the steps as Markdown: on standard input, with --text-file or with --text.');
  if (/^---\n/.test(instructions))
    throw new UserError('Leave out the frontmatter. It is written from --name and --description.');
  if (/[^\P{Cc}\n\t]/u.test(instructions))
    throw new UserError('The steps hold a control character, which the diff could not show. Take it out.');
  const tree = treeOfDraft({ name, description, instructions }, { niche: `gap-${gap.id}` });
  const skill = skillOfTree(name, tree);
  const scope = scopeGate(skill);
  if (!scope.passed) throw new UserError(scope.detail);
  const entry = {
    problem: gap.topic.replaceAll('`', ''),
    cause: 'No skill gave the procedure.',
    change: 'Drafted as a playbook, from past sessions.',
    validationPrompt: (gap.kind === 'request' && gap.evidence.examples[0]) || description,
    result: 'Not evaluated yet.',
  };
  const text = mainFile(await withSkillStatus(skill, tree, 'experimental', entry, now)).toString();
  return { gap: gap.id, name, text };
}

export function playbookDiff(project: Project, { name, text }: Playbook): string {
  return diffOf(`${project.skillStore()}/${name}/${SKILL_FILE}`, undefined, text);
}

export function playbookRequest(project: Project, playbook: Playbook): ApprovalRequest {
  const { gap, name, text } = playbook;
  const summary = `Add ${name} as an experimental skill, with its mirrors:\n${playbookDiff(project, playbook)}`;
  return { kind: 'playbook', summary, content: JSON.stringify({ gap, name, text }) };
}

/** The playbook that was saved for approval under this id. */
export function savedPlaybook(project: Project, id: string): Playbook {
  const request = findRequest(project, id);
  const playbook = request?.kind === 'playbook' && playbookSchema.safeParse(parseJson(request.content)).data;
  if (!playbook)
    throw new UserError(
      `No drafted playbook has the id ${quoted(id)}. Give the id that \`atlas playbook draft\` printed.`,
    );
  return playbook;
}

/** Installs a playbook whose exact text the user has approved. The approval is then used up. */
export async function installPlaybook(
  library: LibraryContext,
  playbook: Playbook,
  dryRun = false,
): Promise<LibraryPlan> {
  const { project, now } = library;
  const [name, request] = [checkedName(playbook.name), playbookRequest(project, playbook)];
  requireFreeName(project, name);
  if (!dryRun && !isApproved(project, request)) throw new UserError(`You have not approved ${requestId(request)}.`);
  const gap = await playbookGap(library, playbook.gap);
  const record = dryRun ? undefined : await recordOf(library, gap, name);
  const tree: Tree = new Map([[SKILL_FILE, { content: Buffer.from(playbook.text) }]]);
  const reason = `A playbook for the gap ${playbook.gap}, approved by the user.`;
  const steps = () => {
    requireFreeName(project, name);
    return [{ decision: { skill: name, action: 'promote' as const, reason }, tree }];
  };
  const plan = await changeLibrary(library, steps, dryRun);
  if (!record) return plan;
  playbookLog(project).append([record]);
  revokeApproval(project, request, now);
  return plan;
}

async function recordOf({ project, config, now }: LibraryContext, gap: Gap, skill: string): Promise<PlaybookRecord> {
  const lead = (await localGaps(project, config, now)).leads.find(({ id }) => id === gap.id);
  const turns = new Set(lead?.sightings.flatMap(({ turn }) => turn ?? []));
  const { sessions, of, examples } = gap.evidence;
  return {
    skill,
    at: now.toISOString(),
    gap: gap.id,
    kind: gap.kind,
    requests: lead?.requests?.slice(0, REQUESTS_KEPT) ?? [],
    commands: (gap.kind === 'sequence' && lead?.commands) || [],
    pains: gap.pains,
    lookups: gap.kind === 'need' ? examples : [],
    before: { ...totalsOfTurns([...turns]), sessions, of },
  };
}
