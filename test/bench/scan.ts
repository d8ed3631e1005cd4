import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prompt, transcriptLines } from '../support/calls.ts';
import { PACKAGE, Sandbox } from '../support/sandbox.ts';
import { pairedRow, row } from './report.ts';
import { callOf, code } from './workload.ts';

const BYTES = 2 ** 30;
const ROUNDS = 7;

const READ_AND_PARSE = `
const fs = require('node:fs');
for (const name of fs.readdirSync(process.argv[2])) {
  for (const line of fs.readFileSync(process.argv[2] + '/' + name, 'utf8').split('\\n')) if (line) JSON.parse(line);
}`;
const REPORT_MEMORY =
  "process.on('exit', () => require('node:fs').writeSync(3, String(process.resourceUsage().maxRSS)));";

/** Sessions of 20 to 2,000 calls, with the bookkeeping and prose that make a real call about 17 KB. */
function writeSessions(folder) {
  mkdirSync(folder);
  const usage = Object.fromEntries(Array.from({ length: 24 }, (_, n) => [`counter_of_tokens_${n}`, n]));
  let [bytes, calls] = [0, 0];
  for (let n = 0; bytes < BYTES; n++) {
    const length = n % 40 === 0 ? 2000 : 20 + ((n * 37) % 200);
    const steps = Array.from({ length }, (_, at) =>
      (at % 15 === 0 ? [prompt('Go on with the next part.')] : []).concat(callOf('/work-tree', 13 * calls++)),
    );
    const lines = transcriptLines(steps, {
      session: `s${n}`,
      cwd: '/work-tree',
      start: Date.UTC(2026, 0, 1 + n),
    }).flatMap((line, at) => {
      const full = {
        parentUuid: `uuid-${n}-${at}`,
        isSidechain: false,
        ...line,
        userType: 'external',
        version: '2.1.358',
        gitBranch: 'main',
      };
      if (line.type !== 'assistant') return [full];
      const prose = {
        ...full,
        message: {
          ...line.message,
          content: [{ type: 'thinking', thinking: code(10, at), signature: 'Ab1'.repeat(200) }],
          usage,
        },
      };
      return [
        { type: 'api-request', sessionId: `s${n}`, refs: Array(8).fill(`ref-${n}-${at}`) },
        prose,
        { ...full, message: { ...line.message, usage } },
      ];
    });
    const text = `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
    writeFileSync(join(folder, `s${n}.jsonl`), text);
    bytes += Buffer.byteLength(text);
  }
  return calls;
}

function timed(box, args) {
  const start = performance.now();
  const run = spawnSync(process.execPath, ['-r', join(box.base, 'memory.cjs'), ...args], {
    cwd: box.root,
    env: box.env,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    maxBuffer: 2 ** 28,
  });
  return {
    seconds: (performance.now() - start) / 1000,
    megabytes: Number(run.output[3]) / 1024,
    stdout: String(run.stdout),
  };
}

export function benchScan() {
  const box = new Sandbox();
  try {
    const folder = join(box.base, 'sessions');
    const calls = writeSessions(folder);
    box.write('../baseline.cjs', READ_AND_PARSE);
    box.write('../memory.cjs', REPORT_MEMORY);
    const rounds = Array.from({ length: ROUNDS }, () => ({
      baseline: timed(box, [join(box.base, 'baseline.cjs'), folder]),
      scan: timed(box, [join(PACKAGE, 'dist/atlas.cjs'), 'scan', folder, '--json']),
    }));
    if (JSON.parse(rounds[0].scan.stdout).calls !== calls) throw new Error('the measured scan missed calls');
    console.log(
      `\nA scan of 1 GB (${calls} calls), over reading each file as text and parsing every line (median of ${ROUNDS} pairs)`,
    );
    pairedRow(
      'Time',
      rounds.map(({ scan }) => scan.seconds),
      rounds.map(({ baseline }) => baseline.seconds),
      's ',
      1.3,
    );
    row('Peak memory, over its budget', Math.max(...rounds.map(({ scan }) => scan.megabytes)), 250, 'MB', 1);
  } finally {
    box.remove();
  }
}
