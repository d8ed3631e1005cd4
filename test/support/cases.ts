// A skill with cases, and an agent whose work depends on whether that skill's text has reached it.
import { caseFile } from '../../lib/evals/cases/case.ts';
import { loadSkill } from './proving.ts';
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

/** It loads the skill where it is offered, and then answers by all that it has been sent. */
export const follower = (answer) => (request) =>
  request.turn === 0 && isOffered(request) ? loadSkill('notes') : answer(request);
