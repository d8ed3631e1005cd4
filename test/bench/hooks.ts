import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { detect } from '../../lib/pain/detect.ts';
import { Ledger } from '../../lib/pain/ledger/ledger.ts';
import { appendSearchHistory, historyLines } from '../../lib/pain/search-history.ts';
import { SessionLog } from '../../lib/pain/session-log.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { Claims } from '../../lib/storage/claims.ts';
import { prompt, read, readMissing } from '../support/calls.ts';
import { eventOf } from '../support/observed.ts';
import { Sandbox } from '../support/sandbox.ts';
import { pairedRow } from './report.ts';
import { code, compoundSearch, editOf, refusedCommand } from './workload.ts';

const ROUNDS = 61;
/** Long enough for each source of the map to have been edited once, so that its tag is set. */
const WARM_UP = 18;
const EVENTS = 1_000_000;
const PAINS = 10_000;
const LIMIT = 1.75;
const LARGE_LIMIT = 2.25;

function project(sections) {
  const files = Object.fromEntries(
    Array.from({ length: 2 * sections }, (_, n) => [`src/m${n % 9}/f${n}.ts`, code(40, n)]),
  );
  const paths = Object.keys(files);
  const map = Array.from(
    { length: sections },
    (_, n) => `## Part ${n}\n<!-- sources: ${paths[2 * n]}, ${paths[2 * n + 1]} -->\nWhat part ${n} does, and where.\n`,
  );
  return new Sandbox({ ...files, '.atlas/ARCHITECTURE_MAP.md': `# Map\n\n${map.join('\n')}` }).init();
}

/** A million events in the very log that the measured hooks append to, written through the product's own stores. */
function addEvents(box) {
  const where = projectAround(box.root);
  const config = defaultConfig();
  const claims = new Claims(where.local('claims')).inBulk(new Date());
  const log = SessionLog.of(where, 'session-1');
  const search = eventOf(compoundSearch(0));
  const lines = Array(1000).fill(historyLines([search], search, 1)[0]);
  for (let n = 0; n < EVENTS; n++) {
    log.append({ ...search, id: `old-${n}` });
    claims.take(`old-${n}`, 'session-1');
    if (n % 1000 === 0) appendSearchHistory(where, lines, config.history.rotateKb);
  }
  claims.save();
}

/** Each recurs, so that every session has a ticket to file and more lessons than fit. */
async function addPains(box) {
  const config = defaultConfig();
  await new Ledger(projectAround(box.root), config.tickets).transact(1000, ({ add }) => {
    for (let n = 0; n < 3 * PAINS; n++) {
      const [pain, file] = [n % PAINS, (n % PAINS) % 18];
      const steps = [readMissing(`/project/old/p${pain}/f${file}.ts`), read(`/project/src/m${file % 9}/f${file}.ts`)];
      const events = steps.map((step) => ({
        ...eventOf(step),
        session: `old-${Math.floor(n / 6)}`,
        at: new Date().toISOString(),
      }));
      for (const episode of detect(events, config.detect)) add({ type: 'episode', ...episode });
    }
  });
}

/** User and system time of the whole process, as the shell's `time` reports it. */
export function cpuMs(box, script, payload, ...args) {
  const run = spawnSync('bash', ['-c', 'TIMEFORMAT="%3U %3S"; time "$0" "$@"', process.execPath, script, ...args], {
    input: JSON.stringify(payload),
    cwd: box.root,
    env: { ...box.env, CLAUDE_PROJECT_DIR: box.root },
    encoding: 'utf8',
  });
  return run.stderr
    .trim()
    .split(' ')
    .reduce((sum, seconds) => sum + 1000 * Number(seconds), 0);
}

function editSource(box, n) {
  const step = editOf(box.root, n % 18);
  box.write(step.input.file_path, code(260, n));
  return box.payload(step, { session: 'edits' });
}

const CASES = [
  ['PostToolUse, a compound search', (box, n) => box.payload(compoundSearch(n))],
  ['PostToolUse, an edit to a source of the map', editSource],
  [
    'PostToolUseFailure, writing an episode',

    (box, n) => box.payload(refusedCommand(n), { session: `failures-${n >> 2}` }),
  ],
  ['UserPromptSubmit', (box) => box.payload(prompt('Now add a logout button, and run the tests.'))],
  ['SubagentStart', (box, n) => box.payload('SubagentStart', { agent_id: `agent-${n}` })],
  ['SessionStart', (box, n) => box.payload('SessionStart', { session: `start-${n}`, source: 'startup' })],
];

function measure(title, box, cases, limit) {
  box.write('../empty.cjs', '');
  const empty = cases.map(() => []);
  const times = cases.map(() => []);
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    for (const [at, [, payloadOf]] of cases.entries()) {
      const payload = payloadOf(box, round + WARM_UP);
      const pair = [
        cpuMs(box, join(box.base, 'empty.cjs'), payload),
        cpuMs(box, join(box.plugin, 'dist/hook.cjs'), payload),
      ];
      if (round < 0) continue;
      empty[at].push(pair[0]);
      times[at].push(pair[1]);
    }
  }
  const { faults, searches } = box.json(['status']);
  if (faults > 0 || searches === 0) throw new Error(`the measured hooks did not work: ${box.atlas(['doctor']).stdout}`);
  console.log(`\nCPU time of a hook over an empty Node script, ${title} (median of ${ROUNDS} pairs)`);
  for (const [at, [label]] of cases.entries()) pairedRow(label, times[at], empty[at], 'ms', limit);
}

export async function benchHooks() {
  const box = project(10);
  const large = project(200);
  try {
    measure('in a new project', box, CASES, LIMIT);
    addEvents(box);
    const later = CASES.map(([label, payload]) => [label, (at, n) => payload(at, n + 100)]);
    measure('after a million events', box, later, LIMIT);
    addEvents(large);
    await addPains(large);
    measure('with 10,000 pains and a map of 200 sections too', large, CASES, LARGE_LIMIT);
  } finally {
    box.remove();
    large.remove();
  }
}
