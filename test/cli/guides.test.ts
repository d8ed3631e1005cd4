// Replays the README and each guide in a made-up project, and compares what they show with what is printed.
//
// In a `console` block, a line that starts with `$ ` is run at a terminal, and every question is answered with yes.
// `<!-- scene: name -->` plays one of SCENES, and a `text` block right below it holds what the agent was told.
// A line of `…` stands for lines that were cut. ATLAS_TEST_REWRITE=1 rewrites the blocks, and keeps the cuts.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { diffArrays } from 'diff';
import { expect, test } from 'vitest';
import { needsPosix } from '../support/needs-posix.ts';
import { PACKAGE } from '../support/sandbox.ts';
import { SCENES, shop } from '../support/shop.ts';
import { SH } from '../support/system.ts';
import { typing } from '../support/typing.ts';

const CUT = '…';
const STEP = /^<!-- scene: (.+) -->\n(?:```text\n([\s\S]*?)^```$)?|^```console\n([\s\S]*?)^```$/gm;
const COMMAND = /^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm;

const GUIDES = readdirSync(join(PACKAGE, 'docs')).filter((name) => name.endsWith('.md'));

const linesOf = (text) => (text.trim() ? text.trimEnd().split('\n') : []).map((line) => line.trimEnd());

/** Replaces what differs from one run to the next. */
function stable(box, text) {
  return stripVTControlCharacters(text)
    .replaceAll('\r', '')
    .replaceAll(box.root, '/home/you/shop')
    .replaceAll(box.home, '/home/you')
    .replace(/\(\d+ files\)/g, `(${CUT} files)`)
    .replace(/\d{4}-\d\d-\d\d/g, '2026-03-02')
    .replace(/\d\d:\d\d UTC/g, '09:00 UTC');
}

async function outputOf(box, command) {
  const shell = (line) => execFileSync(SH, ['-c', line], { cwd: box.root, env: box.env, encoding: 'utf8' });
  if (!command.startsWith('atlas ')) return shell(command);
  const args = shell(`printf '%s\\0' ${command.slice('atlas '.length)}`).split('\0');
  const { status, stdout, stderr } = await typing(box, args.slice(0, -1), { question: '? [', answer: 'y' });
  expect(status, `${command}\n${stdout}${stderr}`).toBeLessThan(2);
  return stderr + stdout;
}

/** What the page should show: the printed lines, cut where it cuts them now. */
function withCuts(shown, printed) {
  const asPattern = (line) => (line === CUT ? '(?:.*\\n)+' : `${line.replace(/[^\w\s]/g, '\\$&')}\\n`);
  if (new RegExp(`^${shown.map(asPattern).join('')}$`).test(textOf(printed))) return shown;
  const hunks = [];
  for (const { added, removed, value } of diffArrays(shown, printed)) {
    const isSame = !added && !removed;
    if (isSame || !hunks.at(-1)?.isChange) hunks.push({ isChange: !isSame, before: [], after: [] });
    if (!added) hunks.at(-1).before.push(...value);
    if (!removed) hunks.at(-1).after.push(...value);
  }
  return hunks.flatMap(({ before, after }) => {
    const [head, tail] = [before.indexOf(CUT), before.length - 1 - before.lastIndexOf(CUT)];
    if (head < 0 || after.length <= head + tail) return after;
    return [...after.slice(0, head), CUT, ...after.slice(after.length - tail)];
  });
}

function textOf(lines) {
  return lines.map((line) => `${line}\n`).join('');
}

/** Like `replace`, with an async function that is called for one match at a time. */
async function replaceInOrder(text, pattern, replacement) {
  const made = [];
  for (const match of text.matchAll(pattern)) made.push(await replacement(...match));
  return text.replace(pattern, () => made.shift());
}

/** The page, with each block as it is printed today. */
function replayed(page) {
  const box = shop();
  box.env.NO_COLOR = '1';
  const updated = (shown, printed) => textOf(withCuts(linesOf(shown), linesOf(stable(box, printed))));
  return replaceInOrder(page, STEP, async (step, scene, shown, commands) => {
    if (scene) {
      const told = await SCENES[scene](box);
      return shown === undefined ? step : `<!-- scene: ${scene} -->\n\`\`\`text\n${updated(shown, told)}\`\`\``;
    }
    const run = async (_, command, output) => `$ ${command}\n${updated(output, await outputOf(box, command))}`;
    return `\`\`\`console\n${await replaceInOrder(commands, COMMAND, run)}\`\`\``;
  });
}

test('a cut stands for one line or more, and any other difference shows', () => {
  const printed = ['a', 'b', 'c', 'd'];
  expect(withCuts(['a', CUT, 'd'], printed)).toEqual(['a', CUT, 'd']);
  expect(withCuts(['old', CUT, 'd'], printed)).toEqual(['a', CUT, 'd']);
  expect(withCuts(['a', 'd'], printed)).toEqual(printed);
  expect(withCuts([...printed, CUT], printed)).toEqual(printed);
});

test.each(['README.md', ...GUIDES.map((name) => `docs/${name}`)])('%s shows what is printed', async (name) => {
  needsPosix('POSIX paths, which the pages show');
  const file = join(PACKAGE, name);
  const page = readFileSync(file, 'utf8');
  expect(page).toContain('```console\n$ ');
  const today = await replayed(page);
  if (process.env.ATLAS_TEST_REWRITE) writeFileSync(file, today);
  else expect(page, 'Rewrite the blocks with ATLAS_TEST_REWRITE=1, and reread the prose').toBe(today);
});
