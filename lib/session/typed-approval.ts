// `/atlas approve <id>`, which only a hook can tell from something that the agent made up.

import type { Reply } from '../hosts/host.ts';
import { findRequest, grant, requestId } from '../project/approvals.ts';
import { clip } from '../util/text.ts';
import type { HookContext } from './hook-context.ts';

export function answerApproval({ host, project, now }: HookContext, typedId: string): Reply {
  const refuse = (reason: string): Reply => {
    const message = `spiral-atlas: nothing was approved, because ${reason}.`;
    return { toModel: message, toUser: message };
  };
  if (!host.isPersonPresent()) return refuse('this session is not interactive');
  const request = findRequest(project, typedId);
  if (!request)
    return refuse('no request has that id; it is the one printed beside the request or option, not a pain id');
  grant(project, request, 'session', now);
  return {
    toUser: `spiral-atlas: approved ${requestId(request)}. ${clip(request.summary, 2000)}`,
    toModel: `spiral-atlas: the user approved ${requestId(request)} (${request.kind}).`,
  };
}
