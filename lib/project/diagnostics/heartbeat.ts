// Records when a hook last ran, so that `status` and `doctor` can tell hooks that never fire from silent ones.
import { writeFileSync } from 'node:fs';
import { statOf } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import type { Project } from '../project.ts';

function heartbeatFile(project: Project, host?: string): string {
  return project.local(host ? `last-hook-${host}` : 'last-hook');
}

/** With `host`, that host's own heartbeat, which is kept beside the one of all hooks. */
export function recordHeartbeat(project: Project, host?: string): void {
  ignoreErrors(() => writeFileSync(heartbeatFile(project, host), ''));
}

export function lastHeartbeat(project: Project, host?: string): Date | undefined {
  return statOf(heartbeatFile(project, host))?.mtime;
}
