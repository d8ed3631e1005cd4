import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { PACKAGE, Sandbox } from '../support/sandbox.ts';
import { median, row } from './report.ts';
import { code } from './workload.ts';

const ROUNDS = 9;
const SIZES = [0, 1000, 10_000];
const WORDS = 'release notes schema migration deploy review cache query build docs trace login queue report'.split(' ');

const READ_AND_PARSE = `
const fs = require('node:fs');
const matter = require(${JSON.stringify(createRequire(import.meta.url).resolve('gray-matter'))});
for (const name of fs.readdirSync('.atlas/skills')) matter(fs.readFileSync('.atlas/skills/' + name + '/SKILL.md', 'utf8'));`;

const COMMANDS = {
  list: ['list'],
  resolve: ['resolve', 'schema', 'migration', '--offline'],
  'sync, with no change': ['sync'],
};

function skill(n) {
  const word = (step) => WORDS[(n * step + Math.floor(n / step)) % WORDS.length];
  return `---
name: skill-${n}
description: Handles the ${word(3)} ${word(5)} of service${n}. Use when its ${word(7)} or ${word(11)} changes, or before a ${word(13)}.
metadata:
  status: ${n % 3 === 0 ? 'verified' : 'experimental'}
  version: "1.${n}"
---

# Skill ${n}

${code(40, n)}
`;
}

function library(size) {
  const box = new Sandbox().init();
  for (let n = 0; n < size; n++) box.write(`.atlas/skills/skill-${n}/SKILL.md`, skill(n));
  box.write('../baseline.cjs', READ_AND_PARSE);
  if (box.json(['skills', 'sync']).differences.length !== 3 * size) throw new Error('the mirrors were not written');
  return box;
}

function wallMs(box, args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: box.root, env: box.env, maxBuffer: 2 ** 28 });
  if (status === 2 || String(stderr) !== '') throw new Error(`the measured command failed: ${stderr}`);
  return performance.now() - start;
}

export function benchLibrary() {
  const boxes = SIZES.map(library);
  try {
    const scripts = (box) => [
      [join(box.base, 'baseline.cjs')],
      ...Object.values(COMMANDS).map((args) => [join(PACKAGE, 'dist/atlas.cjs'), 'skills', ...args]),
    ];
    const rounds = Array.from({ length: ROUNDS }, () =>
      boxes.map((box) => scripts(box).map((args) => wallMs(box, args))),
    );
    const time = (size, script) => median(rounds.map((round) => round[size][script]));
    const names = Object.keys(COMMANDS);
    console.log(
      `\n1,000 skills in three mirrors, over reading and parsing the store with gray-matter (median of ${ROUNDS})`,
    );
    for (const [at, name] of names.entries()) row(name, time(1, at + 1), time(1, 0), 'ms', 3);
    console.log('\n10,000 skills over 1,000, each less the time with none');
    for (const [at, name] of names.entries())
      row(name, time(2, at + 1) - time(0, at + 1), time(1, at + 1) - time(0, at + 1), 'ms', 12);
  } finally {
    for (const box of boxes) box.remove();
  }
}
