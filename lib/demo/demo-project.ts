// A temporary project and home, in which the real commands and hooks run.

import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { tryGit } from '../git/queries.ts';
import { claudeCode } from '../hosts/claude-code/claude-code.ts';
import { LAUNCH_FOLDER_VARIABLE } from '../hosts/claude-code/environment.ts';
import { inSession, transcriptLines } from '../hosts/claude-code/made-up-payloads.ts';
import type { HookReply } from '../hosts/host.ts';
import { runHook } from '../session/run-hook.ts';
import { writeAtomic } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import type { Fields } from '../util/json.ts';
import { atlasScriptIn, packageRoot } from '../util/package.ts';

export class DemoProject {
  readonly root: string;
  readonly home: string;
  #calls = 0;

  constructor(folder: string) {
    this.root = join(folder, 'shop');
    this.home = join(folder, 'home');
  }

  /** Creates the project and runs the work with a clean environment, so that the hooks touch nothing of the user's. */
  async enter<T>(work: () => Promise<T>): Promise<T> {
    const before = { ...process.env };
    const own = { HOME: this.home, USERPROFILE: this.home, GIT_CONFIG_NOSYSTEM: '1' };
    const needed = Object.entries(before).filter(([name]) => /^(?:PATH|PATHEXT|SystemRoot)$/i.test(name));
    replaceEnvironment({ ...Object.fromEntries(needed), ...own, [LAUNCH_FOLDER_VARIABLE]: this.root });
    try {
      for (const folder of [this.root, this.home]) mkdirSync(folder);
      // Without a repository of its own, the project would be whichever one holds the temporary folder.
      if (tryGit(this.root, ['init', '-q']) === undefined)
        throw new UserError('The demo needs git, and `git init` failed. Install git, and try again.');
      return await work();
    } finally {
      replaceEnvironment(before);
    }
  }

  write(path: string, content: string): void {
    writeAtomic(join(this.root, path), content);
  }

  commit(): void {
    tryGit(this.root, ['add', '--all']);
    tryGit(this.root, [
      '-c',
      'user.name=demo',
      '-c',
      'user.email=demo@example.invalid',
      'commit',
      '-qm',
      'Add the shop',
    ]);
  }

  atlas(args: readonly string[], input = ''): void {
    const options = { cwd: this.root, input, encoding: 'utf8', windowsHide: true } as const;
    const { status, stderr, error } = spawnSync(process.execPath, [atlasScriptIn(packageRoot()), ...args], options);
    if (status !== 0)
      throw new UserError(
        `\`atlas ${args[0]}\` failed in the demo: ${error?.message ?? stderr.trim()} Check the install with \`atlas doctor\`.`,
      );
  }

  async deliver(payload: Fields, session: string, now: Date): Promise<HookReply> {
    // Requests are read from the transcript, when the session ends.
    const transcript = join(this.home, `${session}.jsonl`);
    const fields = inSession(payload, session, this.root, `call-${++this.#calls}`, transcript);
    appendFileSync(transcript, transcriptLines(fields, now));
    const sent: HookReply = {};
    await runHook(claudeCode, { fields }, { now, send: (_, reply) => Object.assign(sent, reply) });
    return sent;
  }
}

/** Replaces the contents of `process.env`, since native code such as `os.homedir` sees only that very object. */
function replaceEnvironment(variables: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, variables);
}
