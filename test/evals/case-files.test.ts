import { expect, test } from 'vitest';
import { caseFile, parseCase, readCases } from '../../lib/evals/cases/case.ts';
import { CASE_TEMPLATE } from '../../lib/evals/cases/draft.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { seededRandom } from '../support/random.ts';

const PLAIN = `---
checks:
  - answer: 1.10
  - command: npm test
    exit: 2
  - wasted-calls: 0
trigger: true
files:
  Notes.md: |
    one
    two
  empty.txt:
---

Tidy the notes.
Keep it short.
`;

test.each([
  ['plain', PLAIN],
  ['with CRLF', PLAIN.replaceAll('\n', '\r\n')],
  ['with a BOM', `\ufeff${PLAIN}`],
  ['in other letter case', PLAIN.replace(/checks|answer|exit|true/g, (word) => word.toUpperCase())],
  ['with yes and an underscore', PLAIN.replace('true', 'yes').replace('wasted-calls', 'wasted_calls')],
  ['with no last line break', PLAIN.trimEnd()],
])('a case is read %s', (_, text) => {
  expect(parseCase('a', text, 'a.md')).toEqual({
    id: 'a',
    prompt: 'Tidy the notes.\nKeep it short.',
    checks: [{ answer: '1.10' }, { command: 'npm test', exit: 2 }, { 'wasted-calls': 0 }],
    trigger: true,
    files: { 'Notes.md': 'one\ntwo\n', 'empty.txt': '' },
  });
});

const head = (yaml) => `---\n${yaml}\n---\nGo.\n`;
const second = (check) => head(`checks:\n  - answer: a\n  - ${check}`);

test.each([
  ['Go.\n', '1: A case starts with `---`'],
  ['---\ntrigger: true\nGo.\n', '1: The frontmatter has no closing'],
  ['---\ntrigger: true\n---\n', '1: The case has no prompt'],
  [head('description: x'), '1: The case checks nothing'],
  [head('trigger: true\nCheck_List: x'), '3: The case has the unknown key `check-list`'],
  [head('description: x\ntrigger: maybe'), '3: The case has an unusable trigger: give true or false'],
  [head('checks: answer'), '2: The case has an unusable checks: give a list'],
  [head('trigger: true\nfiles:\n  ../out.txt: x'), '3: The case has an unusable files ../out.txt: give a path inside'],
  [head('checks: [{answer: a}, {anser: b}]'), '2: Check 2 is none of'],
  [second('anser: b'), '4: Check 2 is none of answer,'],
  [second('just words'), '4: Check 2 is none of'],
  [second('answer:'), '4: Check 2 (answer) has an unusable answer: give some text'],
  [second('answer: "open'), '4: The frontmatter is not valid YAML'],
  [second('answer-matches: (a'), '4: Check 2 (answer-matches) has an unusable answer-matches: give a JavaScript'],
  [second('file: a\n    holds: b'), '4: Check 2 (file) has the unknown key `holds`'],
  ...['/etc/hosts', '../a', 'a/../../b', '.git/config', 'C:\\a', '~/a'].map((path) => [
    second(`file: ${path}`),
    '4: Check 2 (file) has an unusable file: give a path inside',
  ]),
  [second('wasted-calls:'), '4: Check 2 (wasted-calls) has an unusable wasted-calls: give a whole number'],
  [second('avoids: Bsh'), '4: Check 2 (avoids) has an unusable avoids: give one of any, Bash'],
  [second('uses: skill'), '4: Check 2 could never pass without the skill'],
  [head('checks:\n  - judge: It is good.'), '2: It needs a check, other than a judge,'],
  [head('checks:\n  - judge: It is good.\n  - avoids: Bash\n  - wasted-calls: 0'), '2: It needs a check, other than'],
])('the mistake in %j is named with its line', (text, message) => {
  for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`])
    expect(() => parseCase('a', saved, 'evals/a.md')).toThrow(`evals/a.md:${message}`);
});

test('whatever is written as a case is read back the same', () => {
  const random = seededRandom('cases');
  const pick = (items) => items[Math.floor(random.next() * items.length)];
  const pieces = [
    ...'"\'\\#:-[]{}&*!|>%@`$é日\t\n\u0085\u2028\u007f',
    '😀',
    ': ',
    ' #',
    '\n---\n',
    'null',
    '1.10',
    '~',
  ];
  const text = () => Array.from({ length: 1 + 6 * random.next() }, () => pick(pieces)).join('');
  const kinds = [
    () => ({ 'answer-lacks': text() }),
    () => ({ file: `a/x${text().replace(/[\\.]/g, '')}`, contains: text(), changed: random.chance(0.5) }),
    () => ({ command: text(), exit: pick([0, 1, 127]) }),
    () => ({ avoids: 'any', with: text() }),
    () => ({ 'changes-files': random.chance(0.5) }),
    () => ({ judge: text() }),
  ];
  for (let round = 0; round < 1000; round++) {
    const one = {
      id: 'a',
      prompt: `${text()}.`.trim(),
      checks: [{ answer: text() }, pick(kinds)(), pick(kinds)()],
      trigger: pick([true, false, undefined]),
      files: pick([undefined, { 'a b.txt': text(), empty: '' }]),
    };
    expect(parseCase('a', caseFile(one), 'a.md')).toEqual(one);
  }
});

test('the template is a case, and so is every line that it offers', () => {
  const whole = parseCase('a', CASE_TEMPLATE.replace(/^( *)# (?![A-Z])/gm, '$1'), 'a.md');
  expect(parseCase('a', CASE_TEMPLATE, 'a.md').checks).toHaveLength(1);
  expect([whole.checks.length, whole.trigger, Object.keys(whole.files)]).toEqual([10, true, ['notes/2.1.md']]);
});

test('a folder is read in order, less what is no case, and UTF-16 is named', () => {
  const others = { 's/evals/README.md': 'About', 's/evals/._a.md': '\0', 's/evals/data.json': '{}' };
  const box = sandbox({ 's/evals/b.md': PLAIN, 's/evals/A.MD': PLAIN, ...others });
  expect(readCases(box.path('s'), 's').map(({ id }) => id)).toEqual(['A', 'b']);
  box.write('s/evals/c.md', Buffer.from(`\ufeff${PLAIN}`, 'utf16le'));
  expect(() => readCases(box.path('s'), 's')).toThrow('s/evals/c.md is not UTF-8 text');
});
