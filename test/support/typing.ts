// A user at a terminal, who answers one question of a command.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { runAtlas } from '../../lib/cli/run.ts';
import { inProcess } from './in-process.ts';
import { outputOf, PACKAGE } from './sandbox.ts';

/** Runs the command in this process, on streams that pass for a terminal. Types `answer` once `question` is shown. */
export async function typing(box, args, { question, answer }) {
  let shown = '';
  const stdin = Object.assign(new PassThrough(), { isTTY: true });
  const write = (text, _, done) => {
    shown += text;
    if (text.includes(question)) stdin.write(`${answer}\n`);
    done();
  };
  const stdout = Object.assign(new Writable({ write }), { isTTY: true });
  const work = () => {
    // `inProcess` puts the real streams back.
    Object.defineProperties(process, { stdin: { value: stdin }, stdout: { value: stdout } });
    return runAtlas(args);
  };
  return { ...(await inProcess(work, { cwd: box.root, env: box.env })), stdout: shown };
}

/** The same with the built command, on a real terminal that `script` opens. No argument may need quoting. */
export function typingAtRealTerminal(box, args, { question, answer, env = {} }) {
  const all = { ...box.env, NODE: process.execPath, ATLAS: join(PACKAGE, 'dist/atlas.cjs'), ...env };
  const command = `"$NODE" "$ATLAS" ${args.join(' ')}`;
  const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: box.root, env: all });
  child.stdout.on('data', (text) => text.includes(question) && child.stdin.write(`${answer}\n`));
  return outputOf(child, null);
}
