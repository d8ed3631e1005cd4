// A temporary home and git repository, in which the built command and the registered hooks run with no inherited environment.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { payloadOf } from './calls.ts';
import { bareEnvironment, IS_WINDOWS, pathList, pathsBelow, SH, TEMPORARY, withSystemNames } from './system.ts';

export const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

/** Node runs this file on every system, unlike the script in `node_modules/.bin`. */
export const TSX = join(PACKAGE, 'node_modules/tsx/dist/cli.mjs');

export function outputOf(child, input = '') {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (data) => (output[name] += data));
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  return new Promise((done) => child.on('close', (status) => done({ status, ...output })));
}

export class Sandbox {
  constructor(files = { 'src/auth.ts': 'export function login() {}\n' }, name = 'my (répo)') {
    this.base = mkdtempSync(join(TEMPORARY, 'atlas-test-'));
    this.home = join(this.base, 'home');
    this.root = join(this.base, name);
    this.plugin = join(this.home, '.claude/skills/spiral-atlas');
    this.env = bareEnvironment(this.home);
    mkdirSync(this.home);
    mkdirSync(this.root);
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    this.git('init', '-q', '-b', 'main');
    if (IS_WINDOWS) for (const name of ['symlinks', 'longpaths']) this.git('config', `core.${name}`, 'true');
    this.commit();
  }

  /** A hook that outlives its session may still add a file. `maxRetries` does not list a folder again, so this does. */
  remove(triesLeft = 3) {
    try {
      rmSync(this.base, { recursive: true, force: true, maxRetries: 2 });
    } catch (error) {
      if (triesLeft === 0) throw error;
      this.remove(triesLeft - 1);
    }
  }

  path(path) {
    return resolve(this.root, path);
  }

  folder(path) {
    mkdirSync(this.path(path), { recursive: true });
    return this.path(path);
  }

  write(path, content, mode = undefined) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content, { mode });
  }

  /** Puts a stand-in for a program, written in `sh`, first on the PATH. */
  program(name, script) {
    this.write(`../bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
    if (IS_WINDOWS) this.write(`../bin/${name}.cmd`, `@"${SH}" "%~dp0${name}" %*\r\n`);
    this.env.PATH = pathList(this.path('../bin'), this.env.PATH);
  }

  read(path) {
    return existsSync(this.path(path)) ? readFileSync(this.path(path), 'utf8') : '';
  }

  records(path) {
    return this.read(path)
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  history() {
    return this.records('.claude/.search_history');
  }

  plan() {
    return this.read('.atlas/overnight-plan.md');
  }

  /** Every file below a folder, with its content. */
  snapshot(folder = this.base) {
    const paths = pathsBelow(folder).filter(
      (path) => !/(^|\/)\.git\/(?!info\/(exclude|attributes)|config$|spiral-atlas)/.test(path),
    );
    const contentOf = (path) =>
      statSync(join(folder, path)).isFile() ? readFileSync(join(folder, path), 'latin1') : 'folder';
    return Object.fromEntries(paths.map((path) => [path, contentOf(path)]));
  }

  git(...args) {
    // Without the last setting, each commit would start a second process.
    const settings = [
      'core.symlinks=true',
      'user.name=test',
      'user.email=test@example.invalid',
      'maintenance.auto=false',
    ];
    return execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.root,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  commit() {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'change');
  }

  atlas(args, options = {}) {
    return this.built(args, options);
  }

  /** Starts the built command, and waits for it. For a test that kills it, or is about the bundle. */
  built(args, { cwd = this.root, env = {}, input = '', ...options } = {}) {
    const run = spawnSync(process.execPath, [join(PACKAGE, 'dist/atlas.cjs'), ...args], {
      cwd,
      input,
      env: withSystemNames({ ...this.env, ...env }),
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      ...options,
    });
    return { status: run.status, stdout: run.stdout, stderr: run.stderr };
  }

  /** Starts the built command without blocking, so that two can race, or one can talk to a server in this process. */
  run(args, { cwd = this.root, env = {}, input = '' } = {}) {
    const options = { cwd, env: withSystemNames({ ...this.env, ...env }) };
    return outputOf(spawn(process.execPath, [join(PACKAGE, 'dist/atlas.cjs'), ...args], options), input);
  }

  json(args, options = {}) {
    const { stdout, stderr } = this.atlas([...args, '--json'], options);
    if (stdout === '') throw new Error(stderr);
    return JSON.parse(stdout);
  }

  init(...flags) {
    const { status, stderr } = this.atlas(['init', '--yes', ...flags]);
    if (status !== 0) throw new Error(stderr);
    return this;
  }

  /** Where the host would keep a session that started in `cwd`. */
  transcriptPath(session, cwd = this.root) {
    return join(this.home, '.claude/projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${session}.jsonl`);
  }

  payload(step, { session = 'session-1', cwd = this.root, ...fields } = {}) {
    const common = { session_id: session, cwd, transcript_path: this.transcriptPath(session), ...fields };
    return typeof step === 'string' ? { ...common, hook_event_name: step } : payloadOf(step, common);
  }

  runHook(input, options = {}) {
    return this.builtHook(input, options);
  }

  /** Starts the built launcher. For a test that kills it, races it, or is about the bundle. */
  builtHook(input, { args = [], env = {}, cwd = this.root, from = PACKAGE, ...options } = {}) {
    const child = spawn(process.execPath, [join(from, 'dist/hook.cjs'), ...args], {
      cwd,
      env: withSystemNames({ ...this.env, CLAUDE_PROJECT_DIR: cwd, ...env }),
      ...options,
    });
    return outputOf(child, typeof input === 'string' ? input : JSON.stringify(input));
  }

  /** Delivers steps, or event names such as 'SessionStart', in order. Returns the replies that were not empty. */
  async deliver(steps, fields = {}) {
    const replies = [];
    for (const step of steps.flat()) {
      const { status, stdout, stderr } = await this.runHook(this.payload(step, fields), { cwd: fields.cwd });
      if (status !== 0 || stderr !== '') throw new Error(`the hook exited with ${status}: ${stderr}`);
      if (stdout !== '') replies.push(JSON.parse(stdout));
    }
    return replies;
  }

  /** What the model is told. */
  async told(steps, fields = {}) {
    return (await this.deliver(steps, fields)).flatMap((reply) => reply.hookSpecificOutput?.additionalContext ?? []);
  }
}

/** A sandbox whose `atlas`, `json` and `init` return promises, so that servers in the test process can answer them. */
export class AsyncSandbox extends Sandbox {
  atlas(args, options = {}) {
    return this.run(args, options);
  }

  async json(args, options = {}) {
    const { stdout, stderr } = await this.atlas([...args, '--json'], options);
    if (stdout === '') throw new Error(stderr);
    return JSON.parse(stdout);
  }

  async init(...flags) {
    const { status, stderr } = await this.atlas(['init', '--yes', ...flags]);
    if (status !== 0) throw new Error(stderr);
    return this;
  }
}
