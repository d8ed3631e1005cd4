// Records when a hook last ran, so that `status` and `doctor` can tell hooks that never fire from silent ones.
import { writeFileSync } from 'node:fs';
import { statOf } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import type { Project } from '../project.ts';

export function recordHeartbeat(project: Project): void {
  ignoreErrors(() => writeFileSync(project.local('last-hook'), ''));
}

export function lastHeartbeat(project: Project): Date | undefined {
  return statOf(project.local('last-hook'))?.mtime;
}
