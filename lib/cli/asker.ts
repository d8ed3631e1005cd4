import { type Asker, grant } from '../project/approvals.ts';
import type { Project } from '../project/project.ts';
import { withoutEscapes } from '../util/text.ts';
import { ask, isUsersTerminal, print } from './terminal.ts';

/** Undefined with nobody to ask. */
export function askerFor(project: Project): Asker | undefined {
  if (!isUsersTerminal()) return undefined;
  return async (request) => {
    print(withoutEscapes(request.summary));
    const isGranted = await ask('Approve?', false);
    if (isGranted) grant(project, request, 'terminal', new Date());
    return isGranted;
  };
}
