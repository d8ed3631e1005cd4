// The folders that a command keeps its copies and its runs' files in, and their removal, also after a kill.
import { lstatSync, mkdirSync, mkdtempSync, readlinkSync, realpathSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { basename, join, sep } from 'node:path';
import { isShortEnoughForHost } from '../hosts/claude-code/headless.ts';
import { savedOutputBelow } from '../hosts/claude-code/saved-output.ts';
import { listFolder, statOf } from '../storage/files.ts';
import { isRunning } from '../storage/lock.ts';
import { ignoreErrors, UserError } from '../util/errors.ts';
import { shortHash } from '../util/hash.ts';
import { DAY_MS } from '../util/time.ts';
import { tryRemove } from './checkout-copy.ts';

const SCRATCH_NAME = /^atlas-run-([1-9]\d*)-(?:([\da-f]{4})-)?/;

/** Marks where process ids mean the same. A container or a sandbox may share our temporary folder, and not our ids. */
function processSpace(): string {
  return shortHash(`${hostname()} ${ignoreErrors(() => readlinkSync('/proc/self/ns/pid'))}`, 4);
}

/** Whether a folder was left by a killed process. Where its process cannot be looked up, only its age tells. */
function isAbandoned(name: string): boolean {
  const [, pid, space = processSpace()] = SCRATCH_NAME.exec(name) ?? [];
  if (!pid) return false;
  if (space === processSpace()) return !isRunning(Number(pid));
  return Date.now() - (statOf(join(tmpdir(), name))?.mtimeMs ?? Date.now()) > DAY_MS;
}

/** Makes this process's temporary folder, after deleting any that killed processes left behind. */
export function makeScratchFolder(): string {
  for (const name of listFolder(tmpdir()).filter(isAbandoned)) removeScratchFolder(join(realpathSync(tmpdir()), name));
  return realpathSync(mkdtempSync(join(tmpdir(), `atlas-run-${process.pid}-${processSpace()}-`)));
}

/** Deletes a scratch folder, and what its runs left elsewhere. */
export function removeScratchFolder(scratch: string): void {
  for (const folder of [...savedOutputBelow(scratch), temporaryParentOf(scratch), scratch]) tryRemove(folder);
}

/** Holds the runs' temporary folders. It lies outside the scratch folder, whose path is too long for the host. */
function temporaryParentOf(scratch: string): string {
  const name = `atr-${shortHash(basename(scratch), 6)}`;
  return join(isShortEnoughForHost(join(tmpdir(), name, 'XXXXXX')) ? tmpdir() : '/tmp', name);
}

/** Makes a temporary folder for one run or check. The caller deletes it. */
export function makeTemporaryFolder(scratch: string): string {
  const parent = temporaryParentOf(scratch);
  ignoreErrors(() => mkdirSync(parent, { mode: 0o700 }));
  // Another user could have made it first.
  const stats = ignoreErrors(() => lstatSync(parent));
  if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid))
    throw new UserError(
      `The runs' temporary folder ${parent} cannot be made. Set TMPDIR to a folder that you can write in, with a path of about 12 characters.`,
    );
  return mkdtempSync(parent + sep);
}

/** The variables that make programs put their temporary files in this folder. */
export function temporaryVariables(folder: string): NodeJS.ProcessEnv {
  return { TMPDIR: folder, TEMP: folder, TMP: folder };
}
