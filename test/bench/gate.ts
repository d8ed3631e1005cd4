// How often the gate is right, from the simulation that test/simulation checks. Seeded: nothing here is timed.
import { admitted, DO_NOTHING, endingIn, evenCases, LIFTS } from '../support/simulated-gate.ts';
import { heading, line, percent } from './report.ts';

const TIMES = 10_000;
/** Cases, and pairs for each. */
const SIZES = [
  [6, 5],
  [8, 5],
  [6, 10],
  [12, 10],
];
const SIZE_COLUMNS = SIZES.map(([cases, pairs]) => `${2 * cases * pairs} runs`);

function bySize(changes, share) {
  for (const [without, withIt] of changes) {
    const cells = SIZES.map(([cases, pairs]) =>
      share(evenCases(without / 100, withIt / 100, cases), { times: TIMES, pairs }),
    );
    line(`${without}% to ${withIt}%`, ...cells.map(percent));
  }
}

export function benchGate() {
  const attempts = [1, 3, 10];
  heading(`A do-nothing skill is admitted, 5 pairs a case, ${TIMES} skills, by attempts allowed`, attempts.map(String));
  for (const [name, world] of Object.entries(DO_NOTHING))
    line(name, ...attempts.map((most) => percent(admitted(world, { times: TIMES, attempts: most }))));

  heading(`A skill that helps is admitted at the first attempt, 6 cases of 5 pairs, ${TIMES} skills`, ['60 runs']);
  for (const [name, world] of Object.entries(LIFTS)) line(name, percent(admitted(world, { times: TIMES })));

  heading(`The same by cases x pairs: ${SIZES.map((size) => size.join('x')).join(', ')}`, SIZE_COLUMNS);
  bySize(
    [80, 70, 60, 50].map((rate) => [30, rate]),
    admitted,
  );

  heading('`atlas eval` says better or no worse', SIZE_COLUMNS);
  const changes = [100, 90, 50].map((rate) => [rate, rate]).concat([65, 50].map((rate) => [80, rate]));
  bySize(changes, (world, options) => endingIn(['better', 'no-worse'], world, options));

  heading('`atlas eval` says worse', SIZE_COLUMNS);
  bySize(
    [80, 50, 30].map((rate) => [80, rate]),
    (world, options) => endingIn(['worse'], world, options),
  );
}
