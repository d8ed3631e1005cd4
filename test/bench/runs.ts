import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { caseFile, readCases } from '../../lib/evals/cases/case.ts';
import { NO_SKILL_ARM, plannedRunsOf } from '../../lib/evals/compare-arms.ts';
import { ClaudeRunner } from '../../lib/evals/runners/claude-runner.ts';
import { HOST_PROGRAM } from '../../lib/hosts/claude-code/headless.ts';
import { readTree } from '../../lib/library/files/tree.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { shell } from '../support/claude.ts';
import { agentEnvironment } from '../support/real-agent.ts';
import { outputOf, Sandbox } from '../support/sandbox.ts';
import { reactiveModel } from '../support/scripted-model.ts';
import { skillText } from '../support/skills.ts';
import { row } from './report.ts';
import { code } from './workload.ts';

const FILES = 5000;
const CASES = 6;
const PAIRS = 5;
const RUNS = 2 * CASES * PAIRS;
/** A run is two of these: a command that changes a file, and the answer. */
const TURN_MS = 2500;
const SKILL = '.atlas/skills/notes';
const { agent } = defaultConfig();

function repository() {
  const files = Array.from({ length: FILES }, (_, n) => [`src/part${n % 250}/file${n}.ts`, code(60, n)]);
  const box = new Sandbox(Object.fromEntries(files)).init();
  box.write(`${SKILL}/SKILL.md`, skillText('notes'));
  for (let n = 0; n < CASES; n++)
    box.write(`${SKILL}/evals/${n}.md`, caseFile({ prompt: `Task ${n}.`, checks: [{ answer: 'Done' }] }));
  return box;
}

/** For each worker, a clone and what to start in it, with the runner's own flags and settings. None of this is timed. */
function directRuns(box, env) {
  const skills = [{ name: 'notes', tree: readTree(box.path(SKILL)).tree }];
  const cases = readCases(box.path(SKILL), SKILL);
  const slots = plannedRunsOf(undefined, {
    scope: '',
    cases,
    candidate: { skills },
    baseline: NO_SKILL_ARM,
    pairs: PAIRS,
  });
  const ownEnvironment = process.env;
  process.env = { ...box.env, ...env };
  try {
    const runner = new ClaudeRunner(projectAround(box.root), agent, true);
    const direct = box.folder('../direct');
    return Array.from({ length: agent.parallel }, (_, worker) => {
      const cwd = join(direct, `clone${worker}`);
      box.git('clone', '-q', '.', cwd);
      return slots.flatMap(({ job: { task } }, n) =>
        n % agent.parallel === worker
          ? {
              cwd,
              task,
              ...runner.prepare(task, {
                folder: cwd,
                scratch: join(direct, String(n)),
                temporary: box.folder(`../t/${n}`),
              }),
            }
          : [],
      );
    });
  } finally {
    process.env = ownEnvironment;
  }
}

async function oneAfterAnother(runs) {
  for (const { args, cwd, env, task } of runs) await outputOf(spawn(HOST_PROGRAM, args, { cwd, env }), task.prompt);
}

export async function benchRuns() {
  const box = repository();
  const model = await reactiveModel(({ turn }) =>
    setTimeout(TURN_MS, turn === 0 ? shell('echo // >> src/part0/file0.ts && echo changed') : 'Done.'),
  );
  const seconds = async (work) => {
    const start = performance.now();
    await work();
    const finished = model.requests.splice(0).filter(({ result }) => result.startsWith('changed')).length;
    if (finished !== RUNS) throw new Error(`${finished} runs were made in place of ${RUNS}`);
    return (performance.now() - start) / 1000;
  };
  try {
    const env = agentEnvironment(box, model);
    const workers = directRuns(box, env);
    const direct = await seconds(() => Promise.all(workers.map(oneAfterAnother)));
    const ours = await seconds(() => box.run(['eval', 'notes', '--yes'], { env }));
    console.log('\nAn evaluation of five-second runs on 5,000 files, over the same `claude` runs started directly');
    row(`${RUNS} runs, ${agent.parallel} at once`, ours, direct, 's', 1.2);
  } finally {
    model.close();
    box.remove();
  }
}
