import { type ApprovalPrompt, grantApproval } from '../project/approvals.ts';
import type { Project } from '../project/project.ts';
import { withoutEscapes } from '../util/text.ts';
import { askYesNo, isUsersTerminal, print } from './terminal.ts';

/** Returns a function that asks for an approval at the terminal. Undefined when this is not the user's terminal. */
export function approvalPromptFor(project: Project): ApprovalPrompt | undefined {
  if (!isUsersTerminal()) return undefined;
  return async (request) => {
    print(withoutEscapes(request.summary));
    const isGranted = await askYesNo('Approve?', false);
    if (isGranted) grantApproval(project, request, 'terminal', new Date());
    return isGranted;
  };
}
