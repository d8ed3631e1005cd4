import { join } from 'node:path';
import { claude, shell } from '../support/claude.ts';
import { Sandbox } from '../support/sandbox.ts';
import { median, row } from './report.ts';

const RUNS = 6;
const CALLS = 40;

/** The time from one model request to the next, which is one call as the user waits for it. */
async function callTimes(box, run) {
  const calls = Array.from({ length: CALLS }, (_, n) =>
    shell(`echo "== ${run} ==" && grep -rn "login\\|name${run}x${n}" src | head -20`),
  );
  const { requests } = await claude(box, calls, { args: ['--allowedTools', 'Bash'] });
  await new Promise((resolve) => setTimeout(resolve, 1500));
  return requests.slice(3).map(({ at }, n) => at - requests[n + 2].at);
}

export async function benchHost() {
  const ours = new Sandbox().init();
  const empty = new Sandbox().init();
  try {
    empty.write(join(empty.plugin, 'dist/hook.cjs'), '');
    const times = { ours: [], empty: [] };
    for (let run = 0; run < RUNS; run++) {
      times.empty.push(...(await callTimes(empty, run)));
      times.ours.push(...(await callTimes(ours, run)));
    }
    if (ours.history().length !== RUNS * CALLS) throw new Error('the measured hooks lost searches');
    console.log(
      `\nA successful call in the real host, over the same with an empty async hook (median of ${times.ours.length})`,
    );
    row('Bash, a compound search', median(times.ours), median(times.empty), 'ms', 1.15);
  } finally {
    ours.remove();
    empty.remove();
  }
}
