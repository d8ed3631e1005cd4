// Records what the user has approved. A request is identified by its hash, so a changed one needs a new approval.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { defineLog } from '../storage/define-log.ts';
import { readCache, writeCache } from '../storage/files.ts';
import { contentHash } from '../util/hash.ts';
import { fieldsOf } from '../util/json.ts';
import { isSamePath } from '../util/portable-path.ts';
import { atlasHome } from './paths.ts';
import type { Project } from './project.ts';

const REQUEST_ID = /^[0-9a-f]{10}$/;

export interface ApprovalRequest {
  kind: string;
  /** What the user is shown. */
  summary: string;
  /** Everything else that the approval is bound to. */
  content: string;
}

/** Shows a request to the user, and records their approval if they give it. */
export type ApprovalPrompt = (request: ApprovalRequest) => Promise<boolean>;

function hashOf({ kind, summary, content }: ApprovalRequest): string {
  return contentHash(JSON.stringify([kind, summary, content]));
}

export function requestId(request: ApprovalRequest): string {
  return hashOf(request).slice(0, 10);
}

/** The log of approvals. It is outside the project, so that neither a clone nor an agent's ordinary edits can add one. */
const approvalLog = defineLog({
  file: () => join(atlasHome(), 'approvals.jsonl'),
  schema: () =>
    z.looseObject({ project: z.string(), hash: z.string(), at: z.string(), revoked: z.optional(z.boolean()) }),
});

/** Stores a request so that the user can approve it by its id, and returns the id. */
export function saveRequest(project: Project, request: ApprovalRequest): string {
  const id = requestId(request);
  writeCache(project.local('requests', `${id}.json`), { v: 1, ...request });
  return id;
}

export function findRequest(project: Project, typed: string): ApprovalRequest | undefined {
  const id = typed.trim().toLowerCase();
  const { kind, summary, content } =
    (REQUEST_ID.test(id) && fieldsOf(readCache(project.local('requests', `${id}.json`)))) || {};
  if (typeof kind !== 'string' || typeof summary !== 'string' || typeof content !== 'string') return undefined;
  return requestId({ kind, summary, content }) === id ? { kind, summary, content } : undefined;
}

function appendDecision(project: Project, request: ApprovalRequest, decision: object, now: Date): void {
  const approval = { project: project.checkout.mainRoot, hash: hashOf(request), kind: request.kind };
  approvalLog().append([{ ...approval, ...decision, at: now.toISOString() }]);
}

export function grantApproval(
  project: Project,
  request: ApprovalRequest,
  via: 'terminal' | 'session',
  now: Date,
): void {
  appendDecision(project, request, { via }, now);
}

export function revokeApproval(project: Project, request: ApprovalRequest, now: Date): void {
  appendDecision(project, request, { revoked: true }, now);
}

/** When the user last approved exactly this request in this project. Undefined if never, or if it was revoked since. */
export function approvedAt(project: Project, request: ApprovalRequest): string | undefined {
  const hash = hashOf(request);
  const latest = approvalLog()
    .read()
    .findLast((entry) => entry.hash === hash && isSamePath(entry.project, project.checkout.mainRoot));
  return latest?.revoked ? undefined : latest?.at;
}

export function isApproved(project: Project, request: ApprovalRequest): boolean {
  return approvedAt(project, request) !== undefined;
}
