import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { codexSession, exec, typed } from '../support/codex.ts';
import { Sandbox } from '../support/sandbox.ts';
import { pairedRow } from './report.ts';
import { code } from './workload.ts';

const [OWN, OTHERS, PROJECTS, ROUNDS] = [50, 4950, 300, 7];

const OPEN_EACH = `
const fs = require('node:fs');
const start = performance.now();
for (const name of fs.readdirSync(process.argv[2], { recursive: true })) {
  if (!name.endsWith('.jsonl')) continue;
  const file = fs.openSync(process.argv[2] + '/' + name);
  fs.readSync(file, Buffer.allocUnsafe(4096));
  fs.closeSync(file);
}
console.log((performance.now() - start) / 1000);`;

function timedScan(box, home) {
  const start = performance.now();
  const { stdout } = box.built(['scan', '--json'], { env: { CODEX_HOME: join(box.home, home) } });
  if (JSON.parse(stdout).sessions !== OWN) throw new Error('the measured scan missed sessions');
  return (performance.now() - start) / 1000;
}

export function benchCodex() {
  const box = new Sandbox();
  try {
    const steps = (count) => [
      typed('Go on with the next part.'),
      ...Array.from({ length: count }, (_, n) => exec(`sed -n 1,40p src/file${n}.ts`, 0, code(40, n))),
    ];
    const dayOf = (n) => `sessions/2026/${1 + (n % 12)}/${1 + (n % 28)}`;
    for (let n = 0; n < OWN; n++)
      for (const home of ['own', 'all']) codexSession(box, steps(40), { folder: `${home}/${dayOf(n)}`, day: n });
    // Half of the other projects' folders are gone, so each might have been a worktree of this one.
    const projects = Array.from({ length: PROJECTS }, (_, n) => join(box.base, 'projects', `p${n}`));
    for (const folder of projects.slice(PROJECTS / 2)) box.write(join(folder, 'README.md'), '');
    for (let n = 0; n < OTHERS; n++)
      for (const home of ['others', 'all'])
        codexSession(box, steps(1), {
          folder: `${home}/${dayOf(n)}`,
          cwd: projects[n % PROJECTS],
          git: { branch: 'main' },
        });
    box.write('../open.cjs', OPEN_EACH);
    const opening = () =>
      Number(spawnSync(process.execPath, [box.path('../open.cjs'), join(box.home, 'others')]).stdout);
    const rounds = Array.from({ length: ROUNDS }, () => [timedScan(box, 'all'), timedScan(box, 'own') + opening()]);
    console.log(
      `\nA scan of ${OWN} among ${OWN + OTHERS} Codex sessions, over scanning those alone and opening the rest (median of ${ROUNDS} pairs)`,
    );
    pairedRow(
      'Time',
      rounds.map(([all]) => all),
      rounds.map(([, baseline]) => baseline),
      's ',
      2,
    );
  } finally {
    box.remove();
  }
}
