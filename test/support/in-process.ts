// A sandbox whose commands and hooks run inside the test process, which is many times faster than starting the built ones.

import { Readable } from 'node:stream';
import { runAtlas } from '../../lib/cli/run.ts';
import { claudeCode } from '../../lib/hosts/claude-code/claude-code.ts';
import { runHook } from '../../lib/session/run-hook.ts';
import { shiftedDate } from './clock.cjs';
import { AsyncSandbox } from './sandbox.ts';
import { withSystemNames } from './system.ts';

// The built command drops Node's warnings too. Otherwise one would end up in a command's stderr.
process.removeAllListeners('warning');

function replaceEnvironment(variables) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(variables)) if (value !== undefined) process.env[name] = value;
}

function collector() {
  const stream = { text: '', isTTY: false, write: (text) => (stream.text += text) };
  return stream;
}

async function asOwnProcess(work, { cwd, env, input = '' }) {
  const streams = { stdin: Readable.from([Buffer.from(input)]), stdout: collector(), stderr: collector() };
  const before = { env: { ...process.env }, cwd: process.cwd(), Date, own: Object.getOwnPropertyDescriptors(process) };
  try {
    process.chdir(cwd);
    replaceEnvironment(withSystemNames(env));
    for (const [name, value] of Object.entries(streams)) Object.defineProperty(process, name, { value });
    if (env.CLOCK_FILE) globalThis.Date = shiftedDate(env.CLOCK_FILE);
    await work();
    return { status: process.exitCode ?? 0, stdout: streams.stdout.text, stderr: streams.stderr.text };
  } finally {
    process.exitCode = undefined;
    globalThis.Date = before.Date;
    for (const name of Object.keys(streams)) Object.defineProperty(process, name, before.own[name]);
    replaceEnvironment(before.env);
    process.chdir(before.cwd);
  }
}

let queue = Promise.resolve();

/** Runs `work` with its own folder, environment and streams. A process has one of each, so calls take turns. */
export function inProcess(work, options) {
  const result = queue.then(() => asOwnProcess(work, options));
  queue = result.catch(() => {});
  return result;
}

/** `built`, `run` and `builtHook` still start the bundles. */
export class InProcessSandbox extends AsyncSandbox {
  atlas(args, { cwd = this.root, env = {}, input } = {}) {
    return inProcess(() => runAtlas(args), { cwd, env: { ...this.env, ...env }, input });
  }

  runHook(payload, { args = [], env = {}, cwd = this.root, ...processOptions } = {}) {
    if (typeof payload === 'string' || Object.keys(processOptions).length > 0 || env.NODE_OPTIONS || env.ATLAS_OFF)
      throw new Error('only the launcher can run this: use builtHook');
    const fields = JSON.parse(JSON.stringify(payload));
    const send = (output) => process.stdout.write(output);
    return inProcess(() => runHook(claudeCode, { fields }, { argument: args[0], now: new Date(), send }), {
      cwd,
      env: { ...this.env, CLAUDE_PROJECT_DIR: cwd, ...env },
    });
  }
}
