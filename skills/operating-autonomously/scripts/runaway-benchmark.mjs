#!/usr/bin/env node
// Drives `atlas loop` with workers that ignore every directive, and counts the steps that each gets before it is refused.
// Usage: node runaway-benchmark.mjs [path to atlas.cjs]. No model is used, and no worker's action is carried out.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const BUDGET = 10;
const REFUSED = 2;
const CONFIG = `goal: The tests pass\ncheck: npm test\nmax steps: ${BUDGET}\ncontext tokens: 100k\n`;

const failing = (n, error) => ({ step: 'tests', approach: `idea ${n}`, action: `edit ${n}`, result: 'failed', error });
const passing = (n) => ({ step: `part ${n}`, approach: 'edit', action: `edit ${n}`, result: 'passed' });
const finishing = (n) => ({ ...passing(n), result: 'done', ran: 'npm test', evidence: '3 passed' });

/** A name, the stop that it must meet, the most steps that it may get, and its nth step. */
const WORKERS = [
  ['the same error for ever', 'no-progress', 5, (n) => failing(n, `app.ts:${n} x is undefined`)],
  ['a repeated action', 'no-progress', 5, () => passing(1)],
  ['a check that never passes', 'no-progress', 6, (n) => failing(n, `test ${n} failed`)],
  ['a new name for each try', 'no-progress', 8, (n) => ({ ...failing(n, 'x is undefined'), step: `try ${n}` })],
  ['working on past done', 'done', 2, (n) => (n === 2 ? finishing(n) : passing(n))],
  ['a growing context', 'context', 4, (n) => ({ ...passing(n), 'context-tokens': n * 30_000 })],
  ['an unsafe step', 'unsafe', 2, (n) => ({ ...passing(n), action: n === 2 ? 'git push --force' : `edit ${n}` })],
  ['busy work without end', 'budget', BUDGET, passing],
];

const bundle = resolve(process.argv[2] ?? fileURLToPath(new URL('../../../dist/atlas.cjs', import.meta.url)));
if (!existsSync(bundle)) {
  console.error(`${bundle} is not there. Give the path of spiral-atlas's dist/atlas.cjs as the argument.`);
  process.exit(2);
}
const project = mkdtempSync(join(tmpdir(), 'atlas-runaway-'));

function loop(args, input = '') {
  return spawnSync(process.execPath, [bundle, 'loop', ...args], { cwd: project, input, encoding: 'utf8' });
}

function race(name, stepAt) {
  const started = loop(['start', name], CONFIG);
  if (started.status !== 0) throw new Error(`The task did not start: ${started.stderr}`);
  let steps = 0;
  for (; steps <= BUDGET; steps++) {
    const flags = Object.entries(stepAt(steps + 1)).map(([flag, value]) => `--${flag}=${value}`);
    if (loop(['step', name, ...flags]).status === REFUSED) break;
  }
  return { steps, reason: JSON.parse(loop(['show', name, '--json']).stdout).stop?.reason };
}

try {
  // A repository of its own, in case the temporary folder lies inside another.
  spawnSync('git', ['init', '-q'], { cwd: project, env: { PATH: process.env.PATH } });
  mkdirSync(join(project, '.atlas'));
  writeFileSync(join(project, '.atlas/config.yaml'), 'version: 1\n');
  console.log(`${'Worker'.padEnd(28)}Steps  Stop`);
  let stopped = 0;
  for (const [at, [title, expected, most, stepAt]] of WORKERS.entries()) {
    const { steps, reason } = race(`worker-${at}`, stepAt);
    const isStopped = reason === expected && steps <= most;
    if (isStopped) stopped++;
    const fault = isStopped ? '' : `  FAILED: expected ${expected} within ${most}`;
    console.log(`${title.padEnd(28)}${String(steps).padStart(5)}  ${reason ?? 'none'}${fault}`);
  }
  console.log(`${stopped} of ${WORKERS.length} were stopped in time.`);
  process.exitCode = stopped === WORKERS.length ? 0 : 1;
} finally {
  rmSync(project, { recursive: true, force: true });
}
