// Throwaway copies of the checkout, for agents to run in. Between runs a copy is reset, which is far cheaper than
// making a new one.

import {
  appendFileSync,
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { CHECKOUT_VARIABLES } from '../git/environment.ts';
import { runGit } from '../git/run-git.ts';
import { SANDBOX_PLACEHOLDERS } from '../hosts/claude-code/headless.ts';
import type { Project } from '../project/project.ts';
import { unlessMissing, withFolder, writeAtomic } from '../storage/files.ts';
import { ignoreErrors, UserError } from '../util/errors.ts';
import { runProcess } from '../util/process.ts';
import { toStorableText } from '../util/redact.ts';
import { filesToCopy } from './checkout-files.ts';
import { recentSubjects } from './project-context.ts';

const OWNER_CAN_LIST = process.platform === 'win32' ? 0 : 0o500;
const SETUP_MS = 15 * 60_000;
/** Git compares files by size and modification time alone, so the template's index is valid in every copy. */
const GIT_SETTINGS = `[user]
  name = spiral-atlas
  email = runs@spiral-atlas.invalid
[core]
  checkStat = minimal
  trustctime = false
[gc]
  auto = 0
[maintenance]
  auto = false
`;

/** For each path in a copy, a string that changes when the entry does. */
type Snapshot = Map<string, string>;

/** Deletes a folder if it can. It may be another user's, and is then left for the system's own cleaning. */
export function tryRemove(folder: string): void {
  ignoreErrors(() => remove(folder));
}

/** Deletes a path. On failure it makes the folders writable and retries, since some tools leave read-only ones. */
function remove(path: string): void {
  const options = { recursive: true, force: true, maxRetries: 2 };
  try {
    rmSync(path, options);
  } catch {
    makeWritable(path);
    rmSync(path, options);
  }
}

function makeWritable(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) makeWritable(join(path, name));
}

/** Returns the environment for a process in a copy: our hooks are off, and nothing points git at the checkout. */
export function environmentForCopy(env = process.env): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !CHECKOUT_VARIABLES.test(name));
  return { ...Object.fromEntries(kept), ATLAS_OFF: '1' };
}

/** Joins a path to a copy's folder. Refuses a link that leads out, since our own writes are not sandboxed. */
export function pathInside(folder: string, path: string): string {
  const file = join(folder, path);
  let above = dirname(file);
  while (!unlessMissing(() => lstatSync(above))) above = dirname(above);
  if (`${unlessMissing(() => realpathSync(above))}${sep}`.startsWith(realpathSync(folder) + sep)) return file;
  throw new UserError(
    `${toStorableText(path, 200)} cannot be written for a run: it leads out of the copy. Use another path.`,
  );
}

/** Copies a file, link or folder. Modification times are kept, so that git's index is valid in every copy. */
function copyEntry(from: string, to: string): void {
  const stats = unlessMissing(() => lstatSync(from));
  if (stats?.isSymbolicLink()) withFolder(to, () => symlinkSync(readlinkSync(from), to));
  else if (stats?.isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) copyEntry(join(from, name), join(to, name));
  } else if (stats?.isFile()) {
    withFolder(to, () => copyFileSync(from, to, constants.COPYFILE_FICLONE));
    utimesSync(to, stats.atime, stats.mtime);
  }
}

function stateOf(stats: Stats): string {
  return stats.isDirectory() ? `folder ${stats.mode}` : `${stats.size} ${stats.ctimeMs} ${stats.ino}`;
}

const isFolder = (state: string | undefined): boolean => !!state?.startsWith('folder');

function snapshotOf(folder: string, prefix = '', snapshot: Snapshot = new Map()): Snapshot {
  for (const name of readdirSync(`${folder}/${prefix}`)) {
    const stats = lstatSync(`${folder}/${prefix}${name}`);
    snapshot.set(prefix + name, stateOf(stats));
    // Skips the inside of a folder that a run made unreadable. The folder's changed mode is enough to show a change.
    if (stats.isDirectory() && (stats.mode & OWNER_CAN_LIST) === OWNER_CAN_LIST)
      snapshotOf(folder, `${prefix}${name}/`, snapshot);
  }
  return snapshot;
}

/**
 * Makes the repository that all copies start from. It has one commit, since the real history holds the cases. That
 * commit's body lists the latest subjects.
 */
export async function makeTemplate(
  project: Project,
  folder: string,
  hidden: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const path of filesToCopy(project, hidden)) copyEntry(project.tracked(path), join(folder, path));
  const env = { PATH: process.env.PATH, SYSTEMROOT: process.env.SYSTEMROOT, GIT_CONFIG_NOSYSTEM: '1' };
  const git = async (...args: string[]): Promise<void> => {
    const { status, stderr } = await runGit(args, { cwd: folder, env, timeoutMs: SETUP_MS, signal });
    if (status !== 0) throw new UserError(`The copy of the checkout could not be made: ${toStorableText(stderr, 300)}`);
  };
  await git('init', '-q', '--template=', '-b', 'main');
  appendFileSync(join(folder, '.git/config'), GIT_SETTINGS);
  // Writes all files into one pack, so that a copy does not hold thousands of loose objects.
  await git('-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1', 'add', '--all', '--force');
  await git('commit', '-q', '--allow-empty', '-m', 'The project', '-m', recentSubjects(project).join('\n'));
  writeAtomic(join(folder, '.git/info/exclude'), SANDBOX_PLACEHOLDERS.map((name) => `/${name}\n`).join(''));
}

export class CheckoutCopy {
  /** The state to reset to. Undefined while the copy has to be made from the template. */
  #initial: Snapshot | undefined;
  /** The paths that `agent.setup` created or changed, which the template cannot restore. */
  #setupPaths = new Set<string>();

  constructor(
    readonly folder: string,
    private readonly template: string,
    private readonly setup: string,
  ) {}

  /** Puts the copy in its initial state, by undoing the last run's changes or else by copying the template again. */
  async reset(signal: AbortSignal): Promise<void> {
    if (this.#initial && this.#restore(this.#initial)) return;
    this.#initial = undefined;
    remove(this.folder);
    copyEntry(this.template, this.folder);
    const beforeSetup = snapshotOf(this.folder);
    if (this.setup) await this.#runSetup(signal);
    this.#initial = this.setup ? snapshotOf(this.folder) : beforeSetup;
    this.#setupPaths = new Set(changedPaths(beforeSetup, this.#initial));
  }

  async #runSetup(signal: AbortSignal): Promise<void> {
    const options = { cwd: this.folder, env: environmentForCopy(), shell: true, timeoutMs: SETUP_MS, signal };
    const { status, stdout, stderr } = await runProcess(this.setup, [], options);
    if (status !== 0)
      throw new UserError(
        `The set-up command (agent.setup) failed in the copy (${toStorableText((stderr || stdout).slice(-300), 300)}). Make it work in a fresh clone.`,
      );
  }

  /** Returns a function that lists the files changed since this call. `isAsReset` saves a scan of an untouched copy. */
  watch(isAsReset: boolean): () => string[] {
    const before = (isAsReset && this.#initial) || snapshotOf(this.folder);
    return () => {
      const after = snapshotOf(this.folder);
      const isFile = (path: string): boolean => !isFolder(after.get(path) ?? before.get(path));
      return changedPaths(before, after).filter((path) => isFile(path) && !/^\.(?:git|claude)\//.test(path));
    };
  }

  /** Undoes a run's changes from the template. False if that is impossible, and the copy must be made again. */
  #restore(initial: Snapshot): boolean {
    const changed = changedPaths(initial, snapshotOf(this.folder));
    if (changed.some((path) => this.#setupPaths.has(path) || isFolder(initial.get(path)))) return false;
    for (const path of changed) remove(join(this.folder, path));
    for (const path of changed.filter((one) => initial.has(one))) {
      copyEntry(join(this.template, path), join(this.folder, path));
      initial.set(path, stateOf(lstatSync(join(this.folder, path))));
    }
    return true;
  }
}

function changedPaths(before: Snapshot, after: Snapshot): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}
