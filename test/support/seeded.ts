// Candidates of the discovery loop whose gates are in the log already, so that moving them on runs no agent.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { discovering } from './discovering.ts';
import { outputOf, PACKAGE } from './sandbox.ts';

const NONE = { hits: 0, n: 0 };
export const workLog = (iteration) => `.atlas/local/work/discovery-${iteration}.jsonl`;

/** What each step made, in order. */
function stepsOf(area) {
  const one = { id: 'task-1', prompt: `Get the ${area} area ready.`, checks: [{ uses: 'Bash', with: 'make' }] };
  const draft = {
    name: `auto-${area}-routine`,
    description: `Gets the ${area} area ready. Use when asked for that.`,
    instructions: `Run \`make ${area}-build && make ${area}-check\`.`,
  };
  const counts = { invocations: 50, errors: 0, offered: 9, recurrence: { shown: NONE, withheld: NONE } };
  return Object.entries({
    draft: { draft, development: [one], heldOut: [{ ...one, id: 'task-2' }], checksFrom: 'evidence' },
    branch: undefined,
    adversary: { verdict: 'pass', reason: 'survived 8 of 8 attacks', survived: 8, attacks: [] },
    canary: { state: 'passed', reason: '50 of 50 invocations finished', ...counts },
    regression: { verdict: 'pass', reason: 'It passed.', score: 'passed 30 of 30', uncovered: [], collisions: [] },
    pull: { branch: `draft/${draft.name}`, number: null, url: null, state: 'open', head: 'f'.repeat(40) },
    merge: { commit: 'f'.repeat(40), by: 'reviewer' },
    survive: { outcome: 'survived', reason: 'It went 30 days without a rollback.' },
  });
}

export async function seeded() {
  const site = await discovering();
  const { box, env } = site;
  let iterations = 0;
  const rewrite = (iteration, edit) =>
    box.write(
      workLog(iteration),
      edit(box.records(workLog(iteration)))
        .map((entry) => `${JSON.stringify(entry)}\n`)
        .join(''),
    );

  /** A candidate that has passed every step up to `last`. Gives its name. */
  function seed(area, last = 'regression') {
    const stamp = { v: 1, at: new Date(Date.now() + Number(box.read('../days')) * 86_400_000).toISOString() };
    const evidence = { sessions: 5, of: 5, count: 5, examples: [] };
    const gap = { id: `${++iterations}`.repeat(10), kind: 'need', topic: area, confidence: 0.8, evidence, pains: [] };
    const steps = stepsOf(area);
    const attempts = steps.slice(0, steps.findIndex(([step]) => step === last) + 1).map(([step, data]) => {
      const how = step === 'survive' ? { result: 'done', class: 'done' } : { result: 'passed', class: 'progress' };
      return { ...stamp, type: 'attempt', step, approach: step, action: step, ...how, data };
    });
    rewrite(iterations, () => [{ ...stamp, type: 'start', goal: area, data: { gap, tier: 'admin' } }, ...attempts]);
    return `auto-${area}-routine`;
  }

  /** Types the phrase at a terminal, if it is asked for. */
  function approve(name, flags = '') {
    const command = `"$NODE" "$ATLAS" skill-discovery-loop --approve ${name} ${flags}`;
    const all = { ...box.env, ...env, NODE: process.execPath, ATLAS: join(PACKAGE, 'dist/atlas.cjs') };
    const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: box.root, env: all });
    child.stdout.on('data', (text) => text.includes('To merge it, type') && child.stdin.write('auto-skill: APPROVE\n'));
    return outputOf(child, null);
  }

  return {
    ...site,
    seed,
    rewrite,
    approve,
    /** Leaves the log as a kill does that came just before this step was written down. */
    forget: (iteration, step) =>
      rewrite(iteration, (entries) =>
        entries.slice(
          0,
          entries.findIndex((entry) => entry.step === step),
        ),
      ),
    actionsOn: (name) => box.records('.atlas/decisions.jsonl').flatMap((one) => (one.skill === name ? one.action : [])),
  };
}
