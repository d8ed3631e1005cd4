// Made-up data for the work log of a discovery candidate, complete enough to pass the log's checks.
const NONE = { hits: 0, n: 0 };

export function originOf(iteration, topic) {
  const evidence = { sessions: 5, of: 5, count: 5, examples: [] };
  const id = `${iteration}`.padStart(10, '0');
  return { gap: { id, kind: 'need', topic, confidence: 0.8, evidence, pains: [] }, tier: 'admin' };
}

/** The data that each step logs, in the order of the steps. */
export function madeBy(area) {
  const one = { id: 'task-1', prompt: `Get the ${area} area ready.`, checks: [{ uses: 'Bash', with: 'make' }] };
  const draft = {
    name: `auto-${area}-routine`,
    description: `Gets the ${area} area ready. Use when asked for that.`,
    instructions: `Run \`make ${area}-build && make ${area}-check\`.`,
  };
  const counts = { invocations: 50, errors: 0, offered: 9, recurrence: { shown: NONE, withheld: NONE } };
  return {
    draft: { draft, development: [one], heldOut: [{ ...one, id: 'task-2' }], checksFrom: 'evidence' },
    branch: undefined,
    adversary: { verdict: 'pass', reason: 'survived 8 of 8 attacks', survived: 8, attacks: [] },
    canary: { state: 'passed', reason: '50 of 50 invocations finished', ...counts },
    regression: { verdict: 'pass', reason: 'It passed.', score: 'passed 30 of 30', uncovered: [], collisions: [] },
    pull: { branch: `draft/${draft.name}`, number: null, url: null, state: 'open', head: 'f'.repeat(40) },
    merge: { commit: 'f'.repeat(40), by: 'reviewer' },
    survive: { outcome: 'survived', reason: 'It went 30 days without a rollback.' },
  };
}
