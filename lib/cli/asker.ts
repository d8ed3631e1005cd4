import type { Project } from '../base/project.ts';
import { withoutEscapes } from '../base/text.ts';
import { type Asker, grant } from '../heal/consent.ts';
import { currentSession } from '../host/environment.ts';
import { ask, canAsk, print } from './terminal.ts';

/** Undefined with nobody to ask. An agent can come by a terminal too, but not outside its session's environment. */
export function askerFor(project: Project): Asker | undefined {
  if (!canAsk() || currentSession() !== undefined) return undefined;
  return async (request) => {
    print(withoutEscapes(request.summary));
    const isGranted = await ask('Approve?', false);
    if (isGranted) grant(project, request, 'terminal', new Date());
    return isGranted;
  };
}
