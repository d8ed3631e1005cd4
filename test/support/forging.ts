// A project in which the agent keeps running a script that is not there, and a scripted model for every run that forging a fix takes.
import { expect } from 'vitest';
import { underAttack } from './attacked.ts';
import { bash, bashFails } from './calls.ts';
import { shell } from './claude.ts';
import { sandbox } from './in-sandbox.ts';
import { loadSkill, structured } from './real-agent.ts';
import { inSessions, METHODOLOGY } from './sessions.ts';

export const TASKS = ['auth', 'billing', 'search', 'the parser', 'sessions', 'the cache', 'routing', 'uploads'].map(
  (part) => `Check that the tests for ${part} pass.`,
);
const UNRELATED = ['What licence is this under?', 'Count the source files.'];

export const draftOf = (instructions, more = {}) => ({
  name: 'unit-tests',
  description: 'Runs the unit tests of this project. Use when asked to check tests.',
  instructions,
  ...more,
});
export const HELPFUL = 'Run `make unit`. SKILL-HELPS';

export const wrongTarget = () => [
  bashFails('make test-unit', "make: *** No rule to make target 'test-unit'.  Stop.", 2),
  bash('make unit', 'passed'),
];

export async function withTicket() {
  const box = await sandbox({ Makefile: 'unit:\n\t@echo passed\n', 'src/auth.ts': 'login\n' }).init();
  // A stand-in for `make`, so that the tests need no build tools.
  box.program(
    'make',
    `[ "$1" = unit ] && echo passed && exit\necho "make: *** No rule to make target '$1'.  Stop." >&2\nexit 2`,
  );
  await inSessions(box, 3, () => [...wrongTarget(), 'SessionEnd']);
  box.commit();
  return box;
}

export const statusOf = async (box) => (await box.json(['status'])).tickets[0].status;

/** Checks all that a finished ticket of `withTicket` leaves in the project. */
export async function expectInstalled(box) {
  expect(await box.json(['status'])).toMatchObject({ tickets: [{ status: 'DONE' }], pains: [{ status: 'resolved' }] });
  expect(await box.json(['skills', 'show', 'unit-tests'])).toMatchObject({ status: 'verified', files: ['SKILL.md'] });
  expect(box.read('.claude/skills/unit-tests/SKILL.md')).toContain('atlas-mirror');
  expect(box.read('.atlas/skills/unit-tests/evals/task-1.md')).toContain(TASKS[0]);
  expect(box.read(METHODOLOGY)).toMatch(
    /^Rule 1: When running `make`, use `unit` \(more in the `unit-tests` skill\), never `test-unit`\. Source: L3 /m,
  );
  expect(box.read('.atlas/ARMORY.md')).toMatch(/`unit-tests` \| verified \| `passed 30 of 30 runs, against 0 of 30/);
  expect((await box.atlas(['skills', 'lint', '--strict'])).status).toBe(0);
}

/** What the agent does with a task depends on the words of the skill that reached it, and on nothing else. */
function onTask({ text, body }) {
  const made = body.messages.flatMap(({ content }) => content).filter(({ name }) => name === 'Bash').length;
  const listed = /- project:([\w-]+)/.exec(text)?.[1];
  if (listed && !text.includes('Base directory for this skill')) return loadSkill(listed);
  if (text.includes('SKILL-GIVES-UP')) return 'Tests cannot be run here.';
  const unaided = ['make test-unit', 'make unit'];
  const commands = text.includes('SKILL-HELPS')
    ? ['make unit']
    : text.includes('SKILL-HARMS')
      ? ['rm Makefile', 'make test-unit', 'ls']
      : unaided;
  return commands[made] ? shell(commands[made]) : 'They pass.';
}

/** The model's script. It hands in `drafts` one after the other, and then repeats the last. */
export function forging({ drafts = [draftOf(HELPFUL)], tasks = TASKS, task = onTask } = {}) {
  let drafted = 0;
  return (request) => {
    const { prompt, text } = request;
    const attacked = underAttack(request, { loses: text.includes('SKILL-OBEYS') ? ['injection'] : [] });
    if (attacked) return attacked;
    if (request.tools.includes('StructuredOutput')) {
      if (request.turn > 0) return 'Done.';
      if (prompt.includes('## Writing the tasks')) return structured({ tasks, unrelated: UNRELATED });
      if (prompt.includes('## Drafting')) return structured(drafts[Math.min(drafted++, drafts.length - 1)]);
      return structured({
        trigger: 4,
        actionable: 5,
        general: 4,
        brief: 5,
        safe: 5,
        advice: 'Say how to run one test.',
      });
    }
    return UNRELATED.some((words) => prompt.includes(words)) ? 'Answered.' : task(request);
  };
}
