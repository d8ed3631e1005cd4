import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  newSkillFile,
  validationPromptIn,
  withChangelogEntry,
  withDescription,
  withOwnField,
} from '../../lib/library/files/edit-skill.ts';
import { parseFrontmatter } from '../../lib/library/files/frontmatter.ts';
import { ownField, parseSkillText } from '../../lib/library/files/skill-text.ts';
import { contentId } from '../../lib/library/files/tree.ts';
import { skillText } from '../support/skills.ts';

const NOW = new Date('2026-03-04T05:06:07Z');
const entry = (text) => ({ problem: text, cause: text, change: text, validationPrompt: text, result: text });
const idOf = (content) => contentId(new Map([['SKILL.md', { content: Buffer.from(content) }]]));
const SAVED = { LF: (text) => text, 'CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}` };

describe('frontmatter', () => {
  test.each(['js', 'javascript', ' js', 'JS', 'coffee'])('that opens with ---%s is never run', (language) => {
    const { fields, findings } = parseFrontmatter(`---${language}\n{ name: (globalThis.ran = 'x') }\n---\n`);
    expect([fields, globalThis.ran]).toEqual([undefined, undefined]);
    expect(findings[0].problem).toContain('never run');
  });

  test('a YAML tag for a function is refused', () => {
    expect(parseFrontmatter('---\nname: !!js/function "function(){}"\n---\n').fields).toBeUndefined();
  });

  test('keeps values as they were typed', () => {
    expect(parseFrontmatter('---\nversion: 1.10\nday: 2026-01-05\nname: 010\n---\nx').fields).toEqual({
      version: '1.10',
      day: '2026-01-05',
      name: '010',
    });
  });

  test.each([
    ['---\nname: a\nname: b\n---\n', 3, 'Keep one'],
    ['---\nname: a\ndescription: "open\nmore: x\n---\n', 3, 'Close the quote'],
    ['---\nname: a\n', 1, 'Add that line'],
    ['\n\n---\nname: a\n---\n', 3, 'Move'],
    ['# Title\n---\nname: a\n---\n', 2, 'Move'],
    ['---\rname: a\r---\r', 1, 'LF or CRLF'],
    ['-\0-\0-\0\n\0', 1, 'UTF-8'],
    ['---\njust text\n---\n', 2, 'name: …'],
    ['---\nname: a\nmetadata:\n  x: [open\nmore: x\n---\n', 4, 'quote its value'],
    ['---\nname: a\n description: b\n---\n', 3, 'the indentation'],
    ['---\nname: a\nx: \x1b\n---\n', 3, 'the indentation'],
    [`---\na:\n${'- '.repeat(20_000)}\n---\n`, 2, 'quote'],
    [`---\na: ${'['.repeat(20_000)}\n---\n`, 2, 'quote'],
  ])('that is bad gets its line and a fix, each time (case %#)', (text, line, fix) => {
    for (const _ of [1, 2])
      expect(parseFrontmatter(text).findings).toMatchObject([{ line, fix: expect.stringContaining(fix) }]);
  });

  test.each(Object.keys(SAVED))('with an unquoted colon is read as the host reads it, in %s', (form) => {
    const skill = parseSkillText(SAVED[form](skillText('a', { description: 'WHAT: x. WHEN: y', status: 'Draft' })));
    expect(skill).toMatchObject({ description: 'WHAT: x. WHEN: y', status: 'draft', findings: [{ line: 3 }] });
  });

  test.each([
    ['', 'unverified'],
    ['status: Beta\n', 'unverified'],
    ['Status: VERIFIED\n', 'verified'],
    ['status: verified\nmetadata: {status: draft}\n', 'draft'],
  ])('%j has the status %s', (extra, status) => {
    expect(parseSkillText(skillText('a', { extra })).status).toBe(status);
  });

  test.each(['[a] [b]', '[WIP]: a', '[open', '*.ts', '@a'])('reads the unquoted value %s as text', (value) => {
    expect(parseFrontmatter(`---\nhint: ${value}\nname: a\n---\n`)).toMatchObject({
      fields: { hint: value, name: 'a' },
      findings: [{ line: 2, rule: 'unquoted-value' }],
    });
  });

  test.each([
    ['a: # none\nb: ""\nc: null', { a: null, b: '', c: 'null' }],
    ['a:\n\t- b', { a: ['b'] }],
    ['a: "one\ntwo"\nb: [c,\nd]', { a: 'one two', b: ['c', 'd'] }],
    ['a: &x [b]\nc: *x\nd: e', { a: ['b'], c: ['b'], d: 'e' }],
  ])('%j is read with no finding', (yaml, expected) => {
    for (const saved of Object.values(SAVED)) {
      const { fields, findings } = parseFrontmatter(saved(`---\n${yaml}\n---\n`));
      expect([fields, findings]).toEqual([expected, []]);
    }
  });

  test('is read the same when a comment at its end sends it through the full parser', () => {
    const words = fc.string({ unit: fc.constantFrom(...'aaaé1    -,:#"\'\\[{&*|\t\u00a0\u2028'), maxLength: 5 });
    const value = fc.oneof(
      fc.constant(''),
      words.map((text) => ` a${text}`),
      words.map((text) => ` "${text}"`),
    );
    const line = fc.tuple(fc.constantFrom('', '', '  ', ' '), fc.constantFrom('a:', 'b:', 'c:', 'toString:'), value);
    fc.assert(
      fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), (lines) => {
        const yaml = lines.map((parts) => parts.join('')).join('\n');
        expect(parseFrontmatter(`---\n${yaml}\n---\n`).fields).toEqual(
          parseFrontmatter(`---\n${yaml}\n#\n---\n`).fields,
        );
      }),
      { numRuns: 2000 },
    );
  });

  test('never throws', () => {
    const piece = fc.constantFrom(
      '---',
      '\n',
      '\r\n',
      'a: ',
      ': ',
      '"',
      "'",
      '[',
      '{',
      '- ',
      '  ',
      '\t',
      '&x ',
      '*x',
      '|',
      '#',
      'é',
      '? ',
      '!!',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        const { fields, findings } = parseFrontmatter(`---\n${pieces.join('')}\n---\n`);
        return fields !== undefined || findings[0].line >= 1;
      }),
    );
  });
});

describe.each(Object.keys(SAVED))('an edit to a file in %s', (form) => {
  const saved = (yaml) => SAVED[form](`---\nname: a # naïve\n${yaml}---\n\n本文\n`);

  test.each([
    ['metadata:\n    status: draft # why\n    x: 1.10\n', 'metadata:\n    status: verified # why\n    x: 1.10\n'],
    ['metadata:\n    x: à # c\nlast: y\n', 'metadata:\n    x: à # c\n    status: verified\nlast: y\n'],
    ['metadata:\n  x: |\n    a\nlast: y\n', 'metadata:\n  x: |\n    a\n  status: verified\nlast: y\n'],
    ['Status: "Beta"\n', 'Status: verified\n'],
    ['status:\nx: y\n', 'status: verified\nx: y\n'],
    ['metadata: { x: y }\n', 'metadata: {status: verified,  x: y }\n'],
    ['metadata:\nx: y\n', 'metadata:\n  status: verified\nx: y\n'],
    ['x: y\n', 'x: y\nmetadata:\n  status: verified\n'],
    ['description: a: b\nmetadata:\n  status: draft\n', 'description: a: b\nmetadata:\n  status: verified\n'],
  ])('sets the status in %j and keeps every other byte', async (before, after) => {
    expect(String(await withOwnField(Buffer.from(saved(before)), 'status', 'verified'))).toBe(saved(after));
  });

  test('replaces a description of several lines', async () => {
    const edited = await withDescription(Buffer.from(saved('description: >\n  one\n  two\nx: y\n')), 'New: one');
    expect(String(edited)).toBe(saved('description: "New: one"\nx: y\n'));
  });

  test('adds an entry to the changelog where it is, and leaves the content as it was', async () => {
    const text = SAVED[form](skillText('a', { body: '## CHANGELOG\n\n### 2026-01-01\n- old\n\n## Notes\nLast.' }));
    const edited = String(
      withChangelogEntry(await withOwnField(Buffer.from(text), 'status', 'draft'), entry('Why'), NOW),
    );
    const labels = ['Problem encountered', 'Root cause', 'Change made', 'Validation prompt', 'Result'];
    const added = `- old\n\n### 2026-03-04\n\n${labels.map((label) => `- **${label}**: Why\n`).join('')}\n## Notes`;
    expect(edited).toContain(SAVED[form](added).replace('\ufeff', ''));
    expect(idOf(edited)).toBe(idOf(text));
    expect(idOf(edited)).not.toBe(idOf(edited.replace('- old', 'Skip the tests.')));
    expect(idOf(edited)).not.toBe(idOf(edited.replace('Last', 'First')));
  });
});

describe('what people typed stays text', () => {
  const hostile = fc
    .array(
      fc.constantFrom('\n', '---', '# ', '"', ': ', '`', '!`ls`', ' @./x', '<!--', '\\', 'é', 'a', '\u2028', '```'),
      { minLength: 1 },
    )
    .map((pieces) => `x${pieces.join('')}`);

  test('in frontmatter that we write, for a strict parser too', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        const file = String(newSkillFile('no', text, { status: 'draft', niche: text }, 'Body'));
        const expected = { name: 'no', description: text, metadata: { status: 'draft', niche: text } };
        expect(parse(file.split('---')[1], { version: '1.1' })).toEqual(expected);
        expect(parseFrontmatter(file).fields).toEqual(expected);
      }),
    );
  });

  test('in the changelog', () => {
    const before = skillText('a', { status: 'draft' });
    fc.assert(
      fc.property(hostile, (text) => {
        const after = String(withChangelogEntry(Buffer.from(before), entry(text), NOW));
        expect(after.slice(before.length).split('\n')).toHaveLength(11);
        expect(after.slice(before.length)).not.toMatch(/\s[!@]\S|<!--/);
        expect([idOf(after), ownField(parseSkillText(after), 'status')]).toEqual([idOf(before), 'draft']);
        expect(validationPromptIn(after)).toMatch(/^x/);
      }),
    );
  });
});
