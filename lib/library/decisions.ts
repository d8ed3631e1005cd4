// The log of every promotion, rejection and rollback, with its reason. It is committed, and git merges it by line.

import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { defineLog } from '../storage/define-log.ts';
import { readBytes } from '../storage/files.ts';
import { toStorableText } from '../util/redact.ts';
import { compareText } from '../util/text.ts';
import { MAX_ENTRY_FIELD } from './files/edit-skill.ts';

export const DECISIONS_PATH = '.atlas/decisions.jsonl';

type DecisionAction =
  | 'add'
  | 'adopt'
  | 'unadopt'
  | 'propose'
  | 'patch'
  | 'promote'
  | 'reject'
  | 'deprecate'
  | 'rollback'
  | 'graduate'
  | 'note';

const decisionSchema = z.looseObject({
  v: z.literal(1),
  at: z.string(),
  skill: z.string(),
  action: z.string(),
  reason: z.string(),
  /** The skill's status before and after the decision. */
  from: z.optional(z.string()),
  to: z.optional(z.string()),
  /** The skill's `contentId` after the decision. */
  content: z.optional(z.string()),
  /** The measured result in words, with the number of runs, as in "passed 3 of 4 recorded runs". */
  score: z.optional(z.string()),
  /** Set when a section of the map, and not a skill, becomes the best tool for `niche`. */
  section: z.optional(z.string()),
  niche: z.optional(z.string()),
});

export type Decision = z.output<typeof decisionSchema>;
export type NewDecision = Pick<
  Decision,
  'skill' | 'reason' | 'from' | 'to' | 'content' | 'score' | 'section' | 'niche'
> & { action: DecisionAction };

const decisionLog = defineLog({
  file: (project: Project) => project.tracked(DECISIONS_PATH),
  schema: () => decisionSchema,
});

/** Returns the decisions oldest first. They are sorted here, because a git merge can leave the lines out of order. */
export function readDecisions(project: Project): Decision[] {
  return decisionLog(project)
    .read()
    .sort((a, b) => compareText(a.at, b.at));
}

export function stampDecision(decision: NewDecision, now: Date): Decision {
  return { v: 1, at: now.toISOString(), ...decision, reason: toStorableText(decision.reason, MAX_ENTRY_FIELD) };
}

export function planDecisions(project: Project, decisions: readonly Decision[]): FileChange[] {
  const { file } = decisionLog(project);
  const before = readBytes(file) ?? Buffer.alloc(0);
  const gap = before.length === 0 || before.at(-1) === 0x0a ? '' : '\n';
  const lines = decisions.map((decision) => `${JSON.stringify(decision)}\n`).join('');
  return changeTo(file, Buffer.concat([before, Buffer.from(gap + lines)]));
}
