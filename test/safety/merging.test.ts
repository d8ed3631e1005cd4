import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMethodology, withoutRule, withRule } from '../../lib/remedies/rules/rules-file.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { brief, METHODOLOGY } from '../support/sessions.ts';

const MAP = '.atlas/ARCHITECTURE_MAP.md';
const UNION = {
  '.atlas/config.yaml': '',
  '.atlas/.gitattributes': 'ARCHITECTURE_MAP.md merge=union\n',
  '.atlas/skills/retrieval-methodology/.gitattributes': 'SKILL.md merge=union\n',
};

/** The file after merging two edits of it, or undefined for a conflict. */
function merged(box, path, base, ours, theirs) {
  const commit = (text) => {
    box.write(path, text);
    box.commit();
    return box.git('rev-parse', 'HEAD').trim();
  };
  const start = commit(base);
  const other = commit(theirs);
  box.git('reset', '-q', '--hard', start);
  commit(ours);
  try {
    box.git('merge', '-q', '--no-edit', other);
    return box.read(path);
  } catch {
    expect(box.read(path)).toContain('<<<<<<< ');
    box.git('merge', '--abort');
    return undefined;
  }
}

const section = (title, lines) => `\n## ${title}\n<!-- sources: src/auth.ts -->\n${lines.join('\n')}\n`;
const CODE = ['```sh', 'npm test', '```'];

test('two branches that each add a section merge with both whole, however alike they are', async () => {
  const box = await sandbox().init();
  const piece = fc.constantFrom(CODE, ['```', 'make', '```'], ['Text.'], [''], ['- item']);
  const body = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.flat());
  const property = fc.property(body, body, body, (first, ours, theirs) => {
    const [base, a, b] = [`# Map\n${section('First', first)}`, section('A', ours), section('B', theirs)];
    expect(merged(box, MAP, base, base + a, base + b)).toBe(base + a + b);
  });
  fc.assert(property, { numRuns: 25, examples: [[CODE, CODE, CODE]] });
});

test('a section that both branches rewrote conflicts', async () => {
  const [base, ours, theirs] = ['Old.', 'Ours.', 'Theirs.'].map((text) => section('A', [text]));
  expect(merged(await sandbox().init(), MAP, base, ours, theirs)).toBeUndefined();
});

test('a retired rule does not come back when the other branch adds one beside it', async () => {
  const box = await sandbox().init();
  const rule = (id) => ({ id, verb: 'running', domain: id, use: 'a', never: 'b', level: 'L2', date: '2026-01-01' });
  const base = withRule(Buffer.from(box.read(METHODOLOGY)), rule('aa')).content;
  const text = merged(box, METHODOLOGY, base, withoutRule(base, 'aa'), withRule(base, rule('bb')).content);
  expect(parseMethodology(text ?? '').rules.map(({ id }) => id)).not.toContain('aa');
});

test('a clone that still says merge=union conflicts, and merges whole once init has run', async () => {
  const box = sandbox(UNION);
  await brief(box);
  const merge = () => merged(box, MAP, '# Map\n', `# Map\n${section('A', CODE)}`, `# Map\n${section('B', CODE)}`);
  expect(merge()).toBeUndefined();
  await box.init();
  expect(box.git('grep', '--untracked', '-h', 'md merge=')).not.toContain('union');
  expect(merge()).toBe(`# Map\n${section('A', CODE)}${section('B', CODE)}`);
});
