// A skill with cases, and an agent whose work depends on whether that skill's text has reached it.
import { caseFile } from '../../lib/evals/cases/case.ts';
import { loadSkill } from './real-agent.ts';
import { DESCRIPTION, withSkills } from './skills.ts';

export const CASES = '.atlas/skills/notes/evals';
export const SMOKE = ['--anyway', '--pairs', '1', '--yes'];

export function writeCases(box, cases, folder = CASES) {
  for (const [id, one] of Object.entries(cases))
    box.write(`${folder}/${id}.md`, caseFile({ prompt: `Task ${id}.`, checks: [], ...one }));
  return box;
}

/** The skill is named `notes`, and `skill` is the options of `skillText`. */
export const withCases = async (cases, skill = {}) => writeCases(await withSkills({ notes: skill }), cases);

export const tasks = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`t${at + 1}`, { checks: [{ answer: 'sorted' }] }]));

export const isOffered = ({ text }) => text.includes(DESCRIPTION);
export const taskOf = ({ prompt }) => /Task ([\w-]+)\./.exec(prompt)?.[1];

/** A script that loads the skill if it is offered, and leaves every other turn to `answer`. */
export const follower = (answer) => (request) =>
  request.turn === 0 && isOffered(request) ? loadSkill('notes') : answer(request);

/** The body that `skillText` gives a skill by default. */
export const RULE = 'Group the entries by kind.';
export const PROMOTE = ['skills', 'promote', 'notes', '--validation-prompt', 'Tidy 2.1'];
export const sortsIfTold = (words) => follower(({ text }) => (text.includes(words) ? 'Sorted.' : 'Left as it was.'));

/** Who recorded each run of a skill, and its result. */
export const recorded = (box) =>
  box.records('.git/spiral-atlas/skill-runs.jsonl').map(({ by, result }) => `${by} ${result}`);

/** Evaluates a skill once. Gives what it was compared with, and then each case's passes with it and without. */
export async function smokeOutcome({ json }, skill) {
  const { against, cases } = await json(['eval', skill, ...SMOKE]);
  return [against, ...cases.map(({ candidate, baseline }) => [candidate, baseline])];
}
