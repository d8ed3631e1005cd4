// A pool inside the test's own process, for trying the runner with a few jobs in place of a whole evaluation.

import { execFileSync } from 'node:child_process';
import { onTestFinished, vi } from 'vitest';
import { RunPool } from '../../lib/evals/run-pool.ts';
import { ClaudeRunner } from '../../lib/evals/runners/claude-runner.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { systemClock } from '../../lib/util/time.ts';
import { IS_WINDOWS, withSystemNames } from './system.ts';

/** Until the test ends, this process has the sandbox's variables and no others. */
export function enter(box, env = {}) {
  const wanted = withSystemNames({ ...box.env, TMPDIR: box.folder('../tmp'), ...env });
  // On Windows, `Path` and `PATH` are one variable.
  const present = Object.keys(process.env).map((name) => (IS_WINDOWS ? name.toUpperCase() : name));
  for (const name of new Set([...present, ...Object.keys(wanted)]))
    if (!name.startsWith('VITEST')) vi.stubEnv(name, wanted[name]);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function currentOf(box, agent = {}) {
  const config = defaultConfig();
  return { project: projectAround(box.root), config: { ...config, agent: { ...config.agent, ...agent } } };
}

/** Makes a pool that closes when the test ends. `agent` overrides those settings, and `runner` makes a runner from them. */
export function poolIn(box, { env = {}, agent = {}, runner = undefined, ...options } = {}) {
  enter(box, env);
  const { project, config } = currentOf(box, agent);
  const pool = new RunPool({
    project,
    config,
    runner: runner?.(config.agent) ?? new ClaudeRunner(project, config.agent, true),
    clock: systemClock,
    isUnattended: false,
    ...options,
  });
  onTestFinished(() => pool.close());
  return pool;
}

/** A job whose result is the whole run, with the files that it changed. */
export const job = (prompt, task = {}, rest = {}) => ({
  key: [],
  task: { prompt, tools: ['Bash', 'Read', 'Write', 'Skill'], ...task },
  grade: ({ run, changed }) => ({ ...run, changed: changed.toSorted() }),
  ...rest,
});

export const offered = (name, text) => ({ name, tree: new Map([['SKILL.md', { content: Buffer.from(text) }]]) });

/** A model that takes these turns in every run, and then answers. */
export const inTurn =
  (...turns) =>
  ({ turn }) =>
    turns[turn] ?? 'Done.';

/** A command that outlasts the test, and a way to tell whether it still runs, in whatever namespace. */
export function sleeper() {
  const command = `sleep 170.${process.pid}${process.hrtime.bigint() % 1_000_000n}`;
  const processes = () => execFileSync('ps', ['-eww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return {
    command,
    isAsleep: () => processes().includes(command),
    isGone: () => !processes().some((line) => line.includes(command)),
    mentioning: (text) => processes().filter((line) => line.includes(text)),
  };
}
