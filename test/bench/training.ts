// How often training proposes something, from the simulation that test/simulation checks. Seeded: nothing here is timed.
import { DO_NOTHING, evenCases, LIFTS } from '../support/simulated-gate.ts';
import { BESIDE_NOISE, BREAKS_ONE, proposals } from '../support/simulated-training.ts';
import { heading, line, percent } from './report.ts';

const TIMES = 10_000;

async function table(title, worlds, edits = undefined) {
  heading(`${title}, ${TIMES} runs`, ['our gate', 'greater']);
  for (const [name, world] of Object.entries(worlds)) {
    const { gate, greater } = await proposals(world, { times: TIMES, edits });
    line(name, percent(gate), percent(greater));
  }
}

export async function benchTraining() {
  await table('Three useless edits end in a proposal', { ...DO_NOTHING, '20 cases at 50%': evenCases(0.5, 0.5, 20) });
  const edits = {
    ...LIFTS,
    '30% to 60%': evenCases(0.3, 0.6),
    '30% to 80%, beside 6 cases that stay at 70%': BESIDE_NOISE,
    '30% to 80%, and it breaks a seventh case': BREAKS_ONE,
  };
  await table('One edit is kept', edits, 1);
}
