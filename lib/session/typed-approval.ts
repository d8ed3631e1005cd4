// Handles a typed `/atlas approve <id>`. A hook does this, since only a hook can tell that the user typed it.

import type { HookReply } from '../hosts/host.ts';
import { findRequest, grantApproval, requestId } from '../project/approvals.ts';
import { clip } from '../util/text.ts';
import type { HookContext } from './hook-context.ts';

export function answerApproval({ host, project, now }: HookContext, typedId: string): HookReply {
  const refuse = (reason: string): HookReply => {
    const message = `spiral-atlas: nothing was approved, because ${reason}.`;
    return { toModel: message, toUser: message };
  };
  if (!host.isPersonPresent()) return refuse('this session is not interactive');
  const request = findRequest(project, typedId);
  if (!request)
    return refuse('no request has that id; it is the one printed beside the request or option, not a pain id');
  grantApproval(project, request, 'session', now);
  return {
    toUser: `spiral-atlas: approved ${requestId(request)}. ${clip(request.summary, 2000)}`,
    toModel: `spiral-atlas: the user approved ${requestId(request)} (${request.kind}).`,
  };
}
