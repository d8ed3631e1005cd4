import { join } from 'node:path';
import { Sandbox } from '../support/sandbox.ts';
import { simulateWeeks } from '../support/year.ts';
import { median, row } from './report.ts';

const ROUNDS = 7;
const USUAL_WEEKS = 5;
const FACTOR = 10;

function elapsedMs(box, args) {
  const began = performance.now();
  const { status, stderr } = box.atlas(args);
  if (status !== 0) throw new Error(`atlas ${args[0]} failed: ${stderr}`);
  return performance.now() - began;
}

export async function benchGrowth() {
  const sizes = [0, USUAL_WEEKS, FACTOR * USUAL_WEEKS];
  const boxes = sizes.map(() => new Sandbox().init());
  try {
    for (const [at, box] of boxes.entries()) {
      process.env.ATLAS_HOME = join(box.home, '.atlas');
      await simulateWeeks(box, sizes[at]);
    }
    const hasReport = /^ {2}report /m.test(boxes[0].atlas(['--help']).stdout);
    console.log(
      `\n${sizes[2]} weeks of heavy use over ${sizes[1]}, each less the time with none (median of ${ROUNDS})`,
    );
    for (const args of [['status'], ...(hasReport ? [['report', '--out', '../report.html']] : [])]) {
      const rounds = Array.from({ length: ROUNDS }, () => boxes.map((box) => elapsedMs(box, args)));
      const [none, usual, large] = boxes.map((_, at) => median(rounds.map((round) => round[at])));
      row(`atlas ${args[0]}`, large - none, usual - none, 'ms', FACTOR);
    }
  } finally {
    delete process.env.ATLAS_HOME;
    for (const box of boxes) box.remove();
  }
}
