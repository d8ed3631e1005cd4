// What to say when the user's own sandbox keeps a command from writing. It opens only the session's folder and, for a
// worktree, the shared git folder. So from a subfolder or a worktree some of our files are out of reach.
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isInHostSandbox } from '../hosts/claude-code/environment.ts';
import { LOCAL_SETTINGS } from '../hosts/claude-code/settings.ts';
import { checkoutAround } from '../project/find-project.ts';
import { Project } from '../project/project.ts';
import { isSandboxPlaceholder } from '../storage/files.ts';
import { ancestorsOf } from '../storage/folders.ts';
import { errorCode, ignoreErrors } from '../util/errors.ts';
import { isWithin, toPortable } from '../util/portable-path.ts';
import { oneLine } from '../util/text.ts';

const holds = (folder: string, path: string): boolean => isWithin(toPortable(folder), toPortable(path));

function isWritable(folder: string): boolean {
  const existing = ancestorsOf(folder).find((ancestor) => existsSync(ancestor)) ?? folder;
  return ignoreErrors(() => accessSync(existing, constants.W_OK) ?? true) ?? false;
}

/** The folders that our commands write and this process cannot. The whole checkout is named only where it is needed. */
export function closedFolders(project: Project, writesInstructions = false): string[] {
  const folders = [
    ...(writesInstructions ? [project.checkout.root] : []),
    project.local(),
    project.shared('.atlas'),
    project.tracked('.atlas'),
    project.tracked(dirname(project.skillStore())),
  ];
  const closed = [...new Set(folders)].filter((folder) => !isWritable(folder));
  return closed.filter((folder) => !closed.some((other) => other !== folder && holds(other, folder)));
}

export function allowWriteAdvice(project: Project, folders: readonly string[]): string {
  return `add ${JSON.stringify(folders)} to sandbox.filesystem.allowWrite in ${project.shared(LOCAL_SETTINGS)}`;
}

/** The path that was refused to an error, or to its cause. Linux answers EROFS or EBUSY, and macOS EPERM. */
function refusedPath(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const { path, dest = path } = error as { path?: string; dest?: string };
  if (!dest) return refusedPath(error.cause);
  const isRefusal =
    /^E(?:ROFS|PERM|BUSY)$/.test(errorCode(error) ?? '') || ancestorsOf(dest).some(isSandboxPlaceholder);
  return isRefusal ? dest : undefined;
}

/** Explains an error that the sandbox caused, with the setting that would allow the write. Undefined for any other. */
export function explainSandboxRefusal(error: unknown, writesInstructions: boolean): string | undefined {
  const path = isInHostSandbox() ? refusedPath(error) : undefined;
  if (!path) return undefined;
  const project = new Project(checkoutAround(process.cwd()));
  const folders = closedFolders(project, writesInstructions);
  const place = folders.find((folder) => holds(folder, path));
  const refusal = `Claude Code's sandbox does not let this command write in ${oneLine(place ?? dirname(path))}.`;
  // Other places, such as the host's settings and the user's approvals, are closed for good reason.
  if (!place) return `${refusal} The user can run it in their own terminal.`;
  return `${refusal} The user can run it in their own terminal, or ${allowWriteAdvice(project, folders)}.`;
}
