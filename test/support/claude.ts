// Runs the real Claude Code binary in a sandbox, against the scripted model, with a dummy key.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE } from './sandbox.ts';
import { scriptedModel } from './scripted-model.ts';

export const shell = (command) => ({ name: 'Bash', input: { command } });

export const readFile = (path) => ({ name: 'Read', input: { file_path: path } });

export const hostEnvironment = (box) => ({
  ANTHROPIC_API_KEY: 'dummy',
  CLAUDE_CODE_TMPDIR: join(box.base, 'tmp'),
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_MAX_RETRIES: '0',
  DISABLE_AUTOUPDATER: '1',
});

export function runHost(box, args, { cwd = box.root, env = {}, timeout = 100_000 } = {}) {
  const running = promisify(execFile)(join(PACKAGE, 'node_modules/.bin/claude'), args, {
    cwd,
    timeout,
    env: { ...box.env, ...hostEnvironment(box), ...env },
  });
  running.child.stdin.end();
  return running;
}

/** Resolves to the requests that the model was sent, and the host's JSON result. */
export async function claude(
  box,
  turns,
  {
    prompt = 'Go ahead.',
    args = ['--allowedTools', 'Bash,Read,Edit,Agent'],
    subagents = {},
    cwd = box.root,
    env = {},
  } = {},
) {
  const model = await scriptedModel(turns, subagents);
  try {
    const { stdout } = await runHost(box, ['-p', prompt, '--output-format', 'json', ...args], {
      cwd,
      env: { ANTHROPIC_BASE_URL: model.url, ...env },
    });
    return { requests: model.requests, result: JSON.parse(stdout) };
  } finally {
    model.close();
  }
}

/** Waits for a condition, such as the work of an async hook, and throws after 30 seconds. */
export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 600) throw new Error(`still false after 30 seconds: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** Waits until every session's catch-up has run. */
export function settled(box, root = box.root) {
  const sessions = join(root, '.git/spiral-atlas/sessions');
  return until(() => !existsSync(sessions) || readdirSync(sessions).length === 0);
}

/** Turns that keep the session going until an async hook's words have reached the model, and then go on. */
export function waitFor(text, then = []) {
  const rest = [...then];
  const turn = (request) => {
    const next = request.text.includes(text) ? (rest.shift() ?? 'Done.') : shell('sleep 0.2');
    return typeof next === 'function' ? next(request) : next;
  };
  return Array(60).fill(turn);
}
