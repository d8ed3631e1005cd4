import { join } from 'node:path';
import { bash, bashFails, read } from '../support/calls.ts';
import { Sandbox } from '../support/sandbox.ts';
import { cpuMs } from './hooks.ts';
import { pairedRow, row } from './report.ts';
import { refusedCommand } from './workload.ts';

const PACKAGES = 48;
const FILES = 100_000;
const ROUNDS = 31;
const LIMIT = 3;
const MAP = '.atlas/ARCHITECTURE_MAP.md';

/** A section for each package, by folder or by glob, one for their manifests, and one that covers too much. */
function monorepo() {
  const files = { '.atlas/config.yaml': '' };
  for (let n = 0; n < PACKAGES; n++) files[`packages/p${n}/package.json`] = `{"name":"p${n}"}\n`;
  for (let n = PACKAGES; n < FILES; n++)
    files[`packages/p${n % PACKAGES}/src/m${n % 41}/f${n}.ts`] = `export const value = ${n % 500};\n`;
  const sources = Array.from({ length: PACKAGES }, (_, n) => `packages/p${n}/${n % 2 ? 'src/**/*.ts' : ''}`);
  const sections = [...sources, '**/package.json', '**/*.ts'].map(
    (source, n) => `## Part ${n}\n<!-- sources: ${source} -->\nWhat part ${n} does.\n`,
  );
  // The map comes after `init`, which would take the first look itself.
  const box = new Sandbox(files).init();
  box.write(MAP, `# Map\n\n${sections.join('\n')}`);
  box.commit();
  return box;
}

const start = (box, n) => box.payload('SessionStart', { session: `start-${n}`, source: 'startup' });
const failure = (box, step, n) => box.payload(step, { session: `failures-${n >> 2}` });

const CASES = [
  ['SessionStart', start],
  ['SubagentStart', (box, n) => box.payload('SubagentStart', { agent_id: `agent-${n}` })],
  ['PostToolUseFailure, a failed test run', (box, n) => failure(box, bashFails(`npm test -- case${n}`, '1 failed'), n)],
  ['PostToolUseFailure, a refused flag', (box, n) => failure(box, refusedCommand(n), n)],
  [
    'UserPromptExpansion',
    (box, n) => box.payload('UserPromptExpansion', { prompt: '/review', prompt_id: `p${n}`, command_name: 'review' }),
  ],
  ['PostToolUse, after git status', (box) => box.payload(bash('git status')), 'map'],
  [
    'PostToolUse, after a commit',
    (box) => box.git('commit', '-q', '--allow-empty', '-m', 'x') || box.payload(bash('git commit')),
    'map',
  ],
  ['PostToolUse, after a read of the map', (box) => box.payload(read(box.path(MAP), box.read(MAP))), 'map'],
];

export function benchMap() {
  const box = monorepo();
  try {
    box.write('../empty.cjs', '');
    const hook = join(box.plugin, 'dist/hook.cjs');
    const pair = (payload, ...args) => [
      cpuMs(box, hook, payload, ...args),
      cpuMs(box, join(box.base, 'empty.cjs'), payload),
    ];
    console.log(`\nCPU time of a hook over an empty Node script, with 100,000 files and 50 sections`);
    row('The very first SessionStart, with no code cache yet', ...pair(start(box, 'first')), 'ms');
    const lookMs = cpuMs(box, hook, start(box, 'first'), 'catch-up');
    row('The first look, in the async hook', lookMs, pair(start(box, 'second'))[1], 'ms');

    // One section is stale and tagged while the hooks are measured.
    box.write('packages/p0/src/new.ts', '');
    cpuMs(box, hook, start(box, 'edit'), 'catch-up');
    if (
      box
        .read(MAP)
        .match(/^.*STALE.*$/gm)
        ?.join() !== '## Part 0 [STALE]'
    )
      throw new Error('the map was not checked');
    for (const [label, payloadOf, ...args] of CASES) {
      const pairs = Array.from({ length: ROUNDS }, (_, n) => pair(payloadOf(box, n), ...args));
      const column = (at) => pairs.map((times) => times[at]);
      pairedRow(label, column(0), column(1), 'ms', LIMIT);
    }
    // Only git can say whether the tag is still due, and a failed call has no async hook to leave that to.
    const afterCommit = Array.from({ length: ROUNDS }, (_, n) => {
      box.git('commit', '-q', '--allow-empty', '-m', 'x');
      return pair(failure(box, bashFails(`git commit -m x && npm test -- late${n}`, '1 failed'), n));
    });
    const [ours, empty] = [0, 1].map((at) => afterCommit.map((times) => times[at]));
    pairedRow('PostToolUseFailure, a commit and then a failed test run', ours, empty, 'ms');
  } finally {
    box.remove();
  }
}
