import type { Project } from '../base/project.ts';
import { withoutEscapes } from '../base/text.ts';
import { type Asker, grant } from '../heal/consent.ts';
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
