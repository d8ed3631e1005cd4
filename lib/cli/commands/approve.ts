import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { withoutEscapes } from '../../base/text.ts';
import { findRequest, grant, type Request, requestId } from '../../heal/consent.ts';
import { currentSession } from '../../host/environment.ts';
import { quoted } from '../../pain/describe.ts';
import { projectTakingPart } from '../current-project.ts';
import { define } from '../define.ts';
import { ask, canAsk, EXIT, print } from '../terminal.ts';

export function addApprove(program: Command): void {
  define(
    program,
    'approve <id>',
    'Give your word for something that needs it; asks at the terminal',
    'atlas approve 9c41d07e2b',
  ).action(async (id: string) => {
    const project = projectTakingPart();
    const request = findRequest(project, id);
    if (!request) throw new UserError(`No request has the id ${quoted(id)}. Type all ten characters.`);
    if (!canAskUser())
      throw new UserError(
        `Only you can approve this: run the command at a terminal of your own, or type /atlas approve ${requestId(request)} in Claude Code.`,
      );
    const isGranted = await askApproval(project, request);
    if (!isGranted) process.exitCode = EXIT.checkFailed;
    print(isGranted ? 'Approved.' : 'Not approved.');
  });
}

/** An agent can come by a terminal too, but not outside its session's environment. */
export function canAskUser(): boolean {
  return canAsk() && currentSession() === undefined;
}

export async function askApproval(project: Project, request: Request): Promise<boolean> {
  print(withoutEscapes(request.summary));
  const isGranted = await ask('Approve?', false);
  if (isGranted) grant(project, request, 'terminal', new Date());
  return isGranted;
}
