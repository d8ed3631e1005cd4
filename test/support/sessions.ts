// Whole sessions, delivered to the hooks.
import { read, readMissing } from './calls.ts';

export const NO_TRIALS = 'trials:\n  withhold: 0\n';
export const METHODOLOGY = '.atlas/skills/retrieval-methodology/SKILL.md';

let count = 0;

/** What a new session is told as it starts. */
export async function brief(box, fields = {}) {
  return (await box.told(['SessionStart'], { session: `start-${++count}`, source: 'startup', ...fields })).join('\n');
}

/** Runs that many new sessions, each with the steps that `steps` makes. */
export async function inSessions(box, sessions, steps) {
  for (let at = 0; at < sessions; at++) await box.deliver(steps(), { session: `session-${++count}` });
}

export const wrongTurn = (box, dead = 'lib/auth.ts', good = 'src/auth.ts') => [
  readMissing(box.path(dead)),
  read(box.path(good)),
];

export const painOf = async (box, kind) => (await box.json(['status'])).pains.find((pain) => pain.kind === kind);

/** Types `/atlas approve <id>`, and gives what the model is told. */
export async function typeApproval(box, id, entrypoint = 'cli') {
  const payload = box.payload('UserPromptExpansion', {
    prompt_id: `typed-${++count}`,
    prompt: `/atlas approve ${id}`,
    command_name: 'atlas',
    command_args: `approve ${id}`,
  });
  const { stdout } = await box.runHook(payload, { env: { CLAUDE_CODE_ENTRYPOINT: entrypoint } });
  return JSON.parse(stdout).hookSpecificOutput.additionalContext;
}
