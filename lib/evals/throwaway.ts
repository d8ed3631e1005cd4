// Throwaway copies of the checkout. A copy is put back to its first state between runs, which is far cheaper than a new one.

import {
  appendFileSync,
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { CHECKOUT_VARIABLES } from '../git/environment.ts';
import { runGit } from '../git/run-git.ts';
import { SANDBOX_PLACEHOLDERS } from '../hosts/claude-code/headless.ts';
import type { Project } from '../project/project.ts';
import { listFolder, unlessMissing, withFolder, writeWhole } from '../storage/files.ts';
import { isRunning } from '../storage/lock.ts';
import { UserError } from '../util/errors.ts';
import { runProcess } from '../util/process.ts';
import { capture } from '../util/redact.ts';
import { filesToCopy } from './checkout-files.ts';

const SCRATCH_PREFIX = 'atlas-run-';
const OWNER_LISTS = process.platform === 'win32' ? 0 : 0o500;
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

/** By path: a folder, or what changes when a file does. */
type States = Map<string, string>;

/** What a killed command left behind goes first. */
export function newScratch(): string {
  for (const name of listFolder(tmpdir())) {
    const pid = name.startsWith(SCRATCH_PREFIX) ? Number.parseInt(name.slice(SCRATCH_PREFIX.length), 10) : 0;
    if (pid > 0 && !isRunning(pid)) removeAll(join(tmpdir(), name));
  }
  return realpathSync(mkdtempSync(join(tmpdir(), `${SCRATCH_PREFIX}${process.pid}-`)));
}

export function removeAll(folder: string): void {
  try {
    remove(folder);
  } catch {
    // Another user's. The system clears its temporary folder.
  }
}

/** Some tools leave read-only folders, whose entries cannot be removed. */
function remove(path: string): void {
  const options = { recursive: true, force: true, maxRetries: 2 };
  try {
    rmSync(path, options);
  } catch {
    unlock(path);
    rmSync(path, options);
  }
}

function unlock(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) unlock(join(path, name));
}

/** The environment of whatever runs in a copy. */
export function forCopy(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !CHECKOUT_VARIABLES.test(name))),
    ATLAS_OFF: '1',
  };
}

/** Where to write a file of a copy. We write outside the sandbox, so a link must not lead us out of it. */
export function pathInside(folder: string, path: string): string {
  const file = join(folder, path);
  let above = dirname(file);
  while (!unlessMissing(() => lstatSync(above))) above = dirname(above);
  if (`${unlessMissing(() => realpathSync(above))}${sep}`.startsWith(realpathSync(folder) + sep)) return file;
  throw new UserError(`${capture(path, 200)} cannot be written for a run: it leads out of the copy. Use another path.`);
}

/** Keeps the time, so that git's index holds in every copy. */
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

function statesOf(folder: string, prefix = '', states: States = new Map()): States {
  for (const name of readdirSync(`${folder}/${prefix}`)) {
    const stats = lstatSync(`${folder}/${prefix}${name}`);
    states.set(prefix + name, stateOf(stats));
    // One that a run made unreadable has changed, whatever it holds.
    if (stats.isDirectory() && (stats.mode & OWNER_LISTS) === OWNER_LISTS)
      statesOf(folder, `${prefix}${name}/`, states);
  }
  return states;
}

/** One commit and no remote. The user's history would hold the cases. */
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
    if (status !== 0) throw new UserError(`The copy of the checkout could not be made: ${capture(stderr, 300)}`);
  };
  await git('init', '-q', '--template=', '-b', 'main');
  appendFileSync(join(folder, '.git/config'), GIT_SETTINGS);
  // Writes all files into one pack, so that a copy does not hold thousands of loose objects.
  await git('-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1', 'add', '--all', '--force');
  await git('commit', '-q', '--allow-empty', '-m', 'The project');
  writeWhole(join(folder, '.git/info/exclude'), SANDBOX_PLACEHOLDERS.map((name) => `/${name}\n`).join(''));
}

export class Copy {
  readonly folder: string;
  readonly #template: string;
  readonly #setup: string;
  /** Undefined until it is made, and when it has to be made again. */
  #first: States | undefined;
  /** What the set-up made or changed, which the template cannot restore. */
  #prepared = new Set<string>();

  constructor(folder: string, template: string, setup: string) {
    this.folder = folder;
    this.#template = template;
    this.#setup = setup;
  }

  /** Makes it as it was before any run. */
  async reset(signal: AbortSignal): Promise<void> {
    if (this.#first && this.#restore(this.#first)) return;
    this.#first = undefined;
    remove(this.folder);
    copyEntry(this.#template, this.folder);
    const plain = statesOf(this.folder);
    if (this.#setup) await this.#runSetup(signal);
    this.#first = this.#setup ? statesOf(this.folder) : plain;
    this.#prepared = new Set(differing(plain, this.#first));
  }

  async #runSetup(signal: AbortSignal): Promise<void> {
    const options = { cwd: this.folder, env: forCopy(process.env), shell: true, timeoutMs: SETUP_MS, signal };
    const { status, stdout, stderr } = await runProcess(this.#setup, [], options);
    if (status !== 0)
      throw new UserError(
        `The set-up command (agent.setup) failed in the copy (${capture((stderr || stdout).slice(-300), 300)}). Make it work in a fresh clone.`,
      );
  }

  /** Gives a function that lists the files which have been made, changed or removed since. */
  watch(isAsReset: boolean): () => string[] {
    const before = (isAsReset && this.#first) || statesOf(this.folder);
    return () => {
      const after = statesOf(this.folder);
      const isFile = (path: string): boolean => !(after.get(path) ?? before.get(path))?.startsWith('folder');
      return differing(before, after).filter((path) => isFile(path) && !/^\.(?:git|claude)\//.test(path));
    };
  }

  #restore(first: States): boolean {
    const changed = differing(first, statesOf(this.folder));
    if (changed.some((path) => this.#prepared.has(path) || first.get(path)?.startsWith('folder'))) return false;
    for (const path of changed) remove(join(this.folder, path));
    for (const path of changed.filter((one) => first.has(one))) {
      copyEntry(join(this.#template, path), join(this.folder, path));
      first.set(path, stateOf(lstatSync(join(this.folder, path))));
    }
    return true;
  }
}

function differing(before: States, after: States): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}
