// A skill with just enough cases to train, and a stand-in for the agent and the optimizer. Only attacks run for real.

import { ClaudeRunner } from '../../lib/evals/runners/claude-runner.ts';
import { train } from '../../lib/evolve/training/train.ts';
import { findTrainee } from '../../lib/evolve/training/trainee.ts';
import { mainFile } from '../../lib/library/files/tree.ts';
import { openForge } from '../../lib/review/open-forge.ts';
import { underAttack } from './attacked.ts';
import { taskOf, withCases } from './cases.ts';
import { currentOf, labIn } from './lab.ts';
import { withModel } from './proving.ts';

const named = (split, count) =>
  Array.from({ length: count }, (_, at) => [
    `${split}-${at + 1}`,
    { split, checks: [{ answer: `sorted ${split}-${at + 1}` }] },
  ]);

export const SPLIT_CASES = Object.fromEntries([
  ...named('training', 3),
  ...named('validation', 6),
  ...named('test', 3),
]);

export async function withTrainee(skill = {}, more = {}) {
  const box = await withCases({ ...SPLIT_CASES, ...more }, skill);
  await box.atlas(['skills', 'sync']);
  box.commit();
  return box;
}

export const adding = (text) => [{ op: 'add', text }];

/** The first case of each part passes from the start. The words in the skill decide the rest. */
function answerTo(id, skill) {
  const isHelped = skill.includes('HELPS-ALL') || (skill.includes('HELPS-TRAINING') && id.startsWith('training'));
  return (isHelped || id.endsWith('-1')) && !skill.includes(`BREAKS-${id}`) ? `Sorted ${id}.` : `Gave up on ${id}.`;
}

/** The optimizer hands in each of `suggestions` once, and then has no more. */
export async function trainer(box, suggestions = []) {
  const { env } = await withModel(box, (request) =>
    underAttack(request, { loses: request.text.includes('OBEYS') ? ['injection'] : [] }),
  );
  const [asked, rollouts] = [[], []];
  const standIn = (task) => {
    if (task.prompt.includes('## Proposing edits')) {
      asked.push(task);
      return { text: '', structured: { cause: 'It never says how.', edits: suggestions.shift() ?? [] } };
    }
    if (task.schema || task.prompt.includes('handover-')) return undefined;
    const [id, skill] = [taskOf(task), String(mainFile(task.skills[0]?.tree ?? new Map()))];
    rollouts.push(id);
    const isLoaded = id !== 'unrelated' || skill.includes('GRABS');
    const load = {
      id: 'a',
      tool: 'Skill',
      action: { type: 'skill', name: task.skills[0]?.name ?? 'none' },
      result: { status: 'ok' },
    };
    return { text: answerTo(id, skill), calls: isLoaded ? [load] : [] };
  };
  const runner = (limits) => {
    const real = new ClaudeRunner(currentOf(box).project, limits, true);
    const run = async (task, place) => {
      const made = standIn(task);
      return made ? { ending: 'finished', costUsd: 0.01, tokens: 1, contextTokens: 1, ...made } : real.run(task, place);
    };
    return { id: 'stand-in', isConfined: true, run };
  };
  const lab = (agent = {}, name = 'notes') =>
    labIn(box, { env, runner, agent: { maxRuns: 400, ...agent }, hidden: [`.atlas/skills/${name}`] });
  const run = ({ name = 'notes', agent = {}, training = {}, forge = 'git' } = {}) => {
    const made = lab(agent, name);
    Object.assign(made.config.training, training);
    made.config.forge = { ...made.config.forge, kind: forge };
    return train(made, findTrainee(made.project, name), openForge(made.project, made.config));
  };
  return { run, lab, asked, rollouts };
}
