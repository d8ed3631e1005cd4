// A skill with just enough cases to train, and a script for the agent and the optimizer.
import { underAttack } from './attacked.ts';
import { taskOf, withCases } from './cases.ts';
import { loadSkill, structured } from './real-agent.ts';
import { withStandIn } from './stand-in-agent.ts';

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

/** The first case of each split always passes. Marker words in the skill's text decide the other cases. */
function answerTo(id, skill) {
  const isHelped = skill.includes('HELPS-ALL') || (skill.includes('HELPS-TRAINING') && id.startsWith('training'));
  return (isHelped || id.endsWith('-1')) && !skill.includes(`BREAKS-${id}`) ? `Sorted ${id}.` : `Gave up on ${id}.`;
}

/**
 * `run(...flags)` trains the skill `notes`. The optimizer hands in each of `suggestions` once, and then has no more.
 * `asked` gets the first request of each of the optimizer's runs, and `rollouts` the id of each case that is run.
 */
export function trainer(box, suggestions = []) {
  const [asked, rollouts] = [[], []];
  const agent = withStandIn(box, (request) => {
    const { prompt, text, turn, body } = request;
    if (prompt.includes('## Proposing edits')) {
      if (turn > 0) return 'Done.';
      asked.push(request);
      return structured({ cause: 'It never says how.', edits: suggestions.shift() ?? [] });
    }
    const attacked = underAttack(request, { loses: text.includes('OBEYS') ? ['injection'] : [] });
    if (attacked) return attacked;
    const id = taskOf(request);
    if (turn > 0) return answerTo(id, text);
    rollouts.push(id);
    const skill = /- project:([\w-]+)/.exec(body.system)?.[1];
    const loadsIt = skill && (id !== 'unrelated' || body.system.includes('GRABS'));
    return loadsIt ? loadSkill(skill) : answerTo(id, '');
  });
  return { ...agent, run: (...flags) => agent.json(['train', 'notes', '--yes', ...flags]), asked, rollouts };
}
