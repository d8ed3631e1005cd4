// Projects with instruction files, and past sessions in which an agent followed them.
import { bash, bashFails, writeTranscript } from './calls.ts';
import { sandbox } from './in-sandbox.ts';

const HOUR_MS = 3_600_000;
let count = 0;

export const SHOP = {
  'package.json': JSON.stringify({ scripts: { unit: 'vitest' } }),
  'src/auth.ts': '',
  'src/cart.ts': '',
};

export const wrongScript = () => [
  bashFails('npm run test:unit', 'npm error Missing script: "test:unit"'),
  bash('npm run unit', '3 passed'),
];

/** Writes transcripts where the host keeps this project's. They start an hour ago, unless `inHours` says otherwise. */
export function pastSessions(box, sessions, steps, inHours = -1) {
  for (let at = 0; at < sessions; at++) {
    const session = `past-${++count}`;
    const start = Date.now() + inHours * HOUR_MS + at * 60_000;
    writeTranscript(box.transcriptPath(session), steps(box), { session, cwd: box.root, start });
  }
  return box;
}

export const misled = (files, steps, sessions = 2) => pastSessions(sandbox({ ...SHOP, ...files }), sessions, steps);

export const block = (...lines) =>
  ['<!-- spiral-atlas:start -->', '## Rules and lessons', '', ...lines, '<!-- spiral-atlas:end -->', ''].join('\n');
