// Runs the built command with the real `claude`, whose requests a scripted model answers on loopback.
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { hostEnvironment } from './claude.ts';
import { PACKAGE } from './sandbox.ts';
import { reactiveModel } from './scripted-model.ts';
import { pathList } from './system.ts';

export const loadSkill = (skill) => ({ name: 'Skill', input: { skill } });
export const structured = (input) => ({ name: 'StructuredOutput', input });

export function agentEnvironment(box, model) {
  const PATH = pathList(join(PACKAGE, 'node_modules/.bin'), box.env.PATH);
  return { ...hostEnvironment(box), PATH, TMPDIR: box.folder('../tmp'), ANTHROPIC_BASE_URL: model.url };
}

/** `atlas(args)` runs the built command, whose runs of the real `claude` are answered by `decide`. */
export async function withModel(box, decide) {
  const model = await reactiveModel(decide);
  onTestFinished(model.close);
  const env = agentEnvironment(box, model);
  const atlas = (args, options = {}) => box.run(args, { ...options, env: { ...env, ...options.env } });
  return { ...commandsOver(atlas, model), env };
}

/** Adds `json(args)`, which parses what `atlas` prints, and `runs()`, which lists the runs that `model` has answered. */
export function commandsOver(atlas, model) {
  const json = async (args, options = {}) => {
    const { stdout, stderr } = await atlas([...args, '--json'], options);
    if (stdout === '') throw new Error(stderr);
    return JSON.parse(stdout);
  };
  return { model, atlas, json, runs: () => runsIn(model.requests) };
}

/** The first request of each run. A run whose sandbox failed by chance is made again, and is counted once. */
function runsIn(requests) {
  const runs = [];
  for (const request of requests) {
    if (request.turn === 0) runs.push(request);
    if (!/^Exit code 1\nbwrap: Can't .*$/.test(request.result)) continue;
    runs.splice(
      runs.findLastIndex(({ cwd }) => cwd === request.cwd),
      1,
    );
  }
  return runs;
}
