import { findRequest, requestId } from '../../project/approvals.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { approvalPromptFor } from '../approval-prompt.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { projectTakingPart } from '../current-project.ts';
import { EXIT, print } from '../terminal.ts';

export function addApprove(program: AtlasCommand): void {
  program
    .define('approve <id>', 'Give your word for something that needs it; asks at the terminal')
    .examples('atlas approve 9c41d07e2b')
    .action(async (id: string) => {
      const project = projectTakingPart();
      const request = findRequest(project, id);
      if (!request) throw new UserError(`No request has the id ${quoted(id)}. Type all ten characters.`);
      const ask = approvalPromptFor(project);
      if (!ask)
        throw new UserError(
          `Only you can approve this: run the command at a terminal of your own, or type /atlas approve ${requestId(request)} in Claude Code.`,
        );
      const isGranted = await ask(request);
      if (!isGranted) process.exitCode = EXIT.checkFailed;
      print(isGranted ? 'Approved.' : 'Not approved.');
    });
}
