// `/atlas approve <id>`, which only a hook can tell from something that the agent made up.
import type { Project } from '../base/project.ts';
import { clip } from '../base/text.ts';
import { isPersonPresent } from '../host/environment.ts';
import type { Reply } from '../host/hook-reply.ts';
import { findRequest, grant, requestId } from './consent.ts';

export function answerApproval(project: Project, typedId: string, now: Date): Reply {
  const refuse = (reason: string): Reply => {
    const message = `spiral-atlas: nothing was approved, because ${reason}.`;
    return { toModel: message, toUser: message };
  };
  if (!isPersonPresent()) return refuse('this session is not interactive');
  const request = findRequest(project, typedId);
  if (!request)
    return refuse('no request has that id; it is the one printed beside the request or option, not a pain id');
  grant(project, request, 'session', now);
  return {
    toUser: `spiral-atlas: approved ${requestId(request)}. ${clip(request.summary, 2000)}`,
    toModel: `spiral-atlas: the user approved ${requestId(request)} (${request.kind}).`,
  };
}
