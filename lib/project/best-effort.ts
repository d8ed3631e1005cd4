// Runs a step that the rest of a hook can do without. If it fails, a fault is logged and the result is undefined.
import { errorMessage } from '../util/errors.ts';
import { recordFault } from './faults.ts';
import type { Project } from './project.ts';

interface Occasion {
  project: Project;
  now: Date;
}

export function bestEffort<T>({ project, now }: Occasion, step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    recordFault(project, 'hook-error', errorMessage(error), now);
    return undefined;
  }
}

export async function bestEffortAsync<T>({ project, now }: Occasion, step: () => Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    recordFault(project, 'hook-error', errorMessage(error), now);
    return undefined;
  }
}
