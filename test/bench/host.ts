import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { claude, settled, shell } from '../support/claude.ts';
import { Sandbox } from '../support/sandbox.ts';
import { median, pairedRow } from './report.ts';

/** One session differs from the next by more than the limit allows, so it takes this many pairs to tell. */
const RUNS = 31;
const CALLS = 40;
/** With no pause, each hook competes with the next call for the processor. A real model takes far longer than either. */
const MODEL_PAUSES_MS = [0, 100];
/** The figure with no pause is only reported. */
const LIMIT = 1.15;

/** The time from the model's answer to its next request, which is one call as the user waits for it. */
async function callTimes(box, run, pauseMs) {
  const answered = [];
  const calls = Array.from({ length: CALLS }, (_, n) => async () => {
    if (pauseMs > 0) await setTimeout(pauseMs);
    answered.push(performance.now());
    return shell(`echo "== ${run} ==" && grep -rn "login\\|name${run}x${n}" src | head -20`);
  });
  const { requests } = await claude(box, calls, { args: ['--allowedTools', 'Bash'] });
  await settled(box);
  await setTimeout(500);
  return requests.slice(3).map(({ at }, n) => at - answered[n + 2]);
}

export async function benchHost() {
  const ours = new Sandbox().init();
  const empty = new Sandbox().init();
  try {
    empty.write(join(empty.plugin, 'dist/hook.cjs'), '');
    console.log(`\nA successful call in the real host, over the same with an empty async hook (${RUNS} sessions each)`);
    for (const pauseMs of MODEL_PAUSES_MS) {
      const times = { ours: [], empty: [] };
      for (let run = 0; run < RUNS; run++) {
        times.empty.push(median(await callTimes(empty, run, pauseMs)));
        times.ours.push(median(await callTimes(ours, run, pauseMs)));
      }
      const limit = pauseMs > 0 ? LIMIT : undefined;
      pairedRow(`Bash, a compound search; the model takes ${pauseMs} ms`, times.ours, times.empty, 'ms', limit);
    }
    if (ours.history().length !== MODEL_PAUSES_MS.length * RUNS * CALLS)
      throw new Error('the measured hooks lost searches');
  } finally {
    ours.remove();
    empty.remove();
  }
}
