// Seeded property tests of our parsers and editors. Shell commands, stale tags and the reading of frontmatter have
// theirs beside their other tests.

import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withDescription, withOwnField } from '../../lib/library/files/edit-skill.ts';
import { parseFrontmatter } from '../../lib/library/files/frontmatter.ts';
import { replaySession } from '../../lib/observe/replay.ts';
import { detect } from '../../lib/pain/detect.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { planSection } from '../../lib/remedies/map/edit-sections.ts';
import { parseSections } from '../../lib/remedies/map/sections.ts';
import { parseMethodology, withoutRule, withRule } from '../../lib/remedies/rules/rules-file.ts';
import {
  nextTicketNumber,
  parseTickets,
  withCount,
  withTicket,
  withTicketStatus,
} from '../../lib/remedies/tickets/overnight-plan.ts';
import { UserError } from '../../lib/util/errors.ts';
import { bash, bashFails, edit, prompt, read, readMissing, tool, transcriptLines } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const MANY = { numRuns: 1000 };
const PROSE = ['', '', 'Ünïcode prose', '- a bullet', '### Notes', '---', '> quoted', '```\n## fenced\n```'];
const some = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 10 });

/** Lines as editors save them: either line ending, with or without a BOM and a last line break. */
const saved = (lines) =>
  fc
    .tuple(lines, fc.constantFrom('', '\ufeff'), fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\n'))
    .map(([all, bom, eol, last]) => bom + (all.flat().join('\n') + last).replaceAll('\n', eol));

const filledLines = (text) =>
  String(text)
    .split(/\r?\n/)
    .filter((line) => line.replace('\ufeff', '') !== '');

/** An edit may be refused, but only with an explanation. */
const unlessRefused = (editing) =>
  editing.catch((error) => {
    if (!(error instanceof UserError)) throw error;
    fc.pre(false);
  });

describe('a transcript', () => {
  const lines = transcriptLines([
    prompt('No, that is wrong. Redo it.'),
    bash('grep -rn login src', 'src/a.ts:1:login'),
    bashFails('gh pr diff --stat', 'unknown flag: --stat'),
    readMissing('/project/lib/a.ts'),
    read('/project/ARCHITECTURE_MAP.md', '## A [STALE]'),
    edit('/project/src/a.ts'),
    tool('Grep', { pattern: 'x', path: 'src' }, { mode: 'content', numLines: 0, content: '' }),
    tool('Glob', { pattern: '*.ts' }, { filenames: ['a.ts'], numFiles: 1 }),
    tool('Skill', { skill: 'notes' }, { success: true }),
  ]).map((line) => JSON.stringify(line));

  function replay(box, parts) {
    writeFileSync(box.path('t.jsonl'), Buffer.concat(parts.flatMap((part) => [Buffer.from(part), Buffer.from('\n')])));
    const files = [{ host: 'claude-code', path: box.path('t.jsonl'), agent: 'main' }];
    return replaySession({ id: 's', files }, '/project', { isOwn: () => true }).agents;
  }

  test('with any value in any field is read, and its other calls are kept', () => {
    const box = sandbox();
    const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(undefined, '', [null], '__proto__', '\0'));
    const idsIn = (agents) => agents.flat().map(({ id }) => id);
    const whole = idsIn(replay(box, lines));
    fc.assert(
      fc.property(fc.nat(lines.length - 1), fc.integer({ min: 1, max: 24 }), odd, (at, field, value) => {
        let seen = 0;
        const changed = JSON.stringify(JSON.parse(lines[at]), (key, old) => (key && ++seen === field ? value : old));
        const agents = replay(box, lines.with(at, changed));
        for (const events of agents) detect(events, defaultConfig().detect);
        expect(idsIn(agents)).toEqual(expect.arrayContaining(whole.filter((id) => !lines[at].includes(`"${id}"`))));
      }),
      MANY,
    );
  });

  test('gives the same events with a line of noise or a cut-off line anywhere', () => {
    const box = sandbox();
    const whole = replay(box, lines);
    const cut = fc.tuple(fc.constantFrom(...lines), fc.nat(400)).map(([line, end]) => line.slice(0, end % line.length));
    fc.assert(
      fc.property(fc.nat(lines.length), fc.oneof(fc.uint8Array(), fc.json(), cut), (at, noise) => {
        expect(replay(box, lines.toSpliced(at, 0, noise))).toEqual(whole);
      }),
      MANY,
    );
  });
});

describe('the plan', () => {
  const COUNT = '3 episodes in 2 sessions';
  const ticket = (number, topic) => {
    const words = { painPoint: '`é`', count: COUNT, artifact: 'Skill', constraints: 'None.' };
    return { number, pain: topic, topic, ...words };
  };
  const filed = (number, topic) => String(withTicket(Buffer.from('\n\n'), ticket(number, topic))).trim();
  const notes = some(
    ...PROSE,
    '## Evolution Ticket #9\n* status: done',
    `- **Cumulative count**: 1 episode in 1 session`,
  );
  const plans = saved(
    fc.tuple(notes, fc.constant(['', filed(1, 'aaaa')]), notes, fc.constant(['', filed(2, 'bbbb')]), notes),
  );
  const changedLines = (before, after) => {
    const [old, edited] = [before, after].map((text) => String(text).split('\n'));
    expect(edited).toHaveLength(old.length);
    return edited.flatMap((line, at) => (line === old[at] ? [] : [[at, line.trimEnd()]]));
  };

  test('changes in one line for a status or a count', () => {
    fc.assert(
      fc.property(plans, fc.constantFrom('aaaa', 'bbbb'), (text, topic) => {
        const plan = Buffer.from(text);
        const target = parseTickets(plan).find((one) => one.topic === topic);
        expect(changedLines(plan, withTicketStatus(plan, target, 'DONE'))).toEqual([
          [target.line + 8, '- **Status**: DONE'],
        ]);
        expect(changedLines(plan, withCount(plan, topic, '9 episodes in 4 sessions'))).toEqual([
          [target.line + 4, '- **Cumulative count**: 9 episodes in 4 sessions'],
        ]);
      }),
    );
  });

  test('gains a ticket after whatever it holds, under a number of its own', () => {
    const wild = some(
      ...PROSE,
      '```',
      '~~~~',
      '<!-- pain: ab -->',
      '# evolution ticket 7',
      'Evolution Ticket #8\n===',
      'Status:',
    );
    fc.assert(
      fc.property(saved(wild), (text) => {
        const plan = Buffer.from(text);
        const number = nextTicketNumber(plan);
        const after = withTicket(plan, ticket(number, 'cccc'));
        expect(String(after).startsWith(text)).toBe(true);
        expect(parseTickets(plan).map((one) => one.number)).not.toContain(number);
        expect(parseTickets(after)).toEqual([
          ...parseTickets(plan),
          expect.objectContaining({ number, topic: 'cccc', status: 'PENDING' }),
        ]);
      }),
      MANY,
    );
  });
});

describe('the rules', () => {
  const OLD = 'Rule 1: When searching a, use b, never c. Source: L2 2026-01-01 <!-- pain: aaaa -->';
  const others = some(
    ...PROSE,
    '## Rules',
    '- **Rule 4:** When running x, use y, never z',
    'Rule 5: When searching d,\nuse e, never f. Source: L3 2026-01-02\n<!-- pain: bbbb -->',
    'Rule 6: nonsense',
  );
  const rule = { verb: 'running', domain: 'tests', use: '`make unit`', never: 'é', level: 'L2', date: '2026-02-02' };
  const gist = (text) => parseMethodology(String(text)).rules.map(({ line, end, ...rest }) => rest);

  test('gain a rule and lose it again, and every other line and rule stays', () => {
    fc.assert(
      fc.property(saved(others), (text) => {
        const { content, number } = withRule(Buffer.from(text), { ...rule, id: 'cccc' });
        expect(gist(content)).toEqual([...gist(text), { ...rule, id: 'cccc', number }]);
        expect(filledLines(withoutRule(content, 'cccc'))).toEqual(filledLines(text));
      }),
      MANY,
    );
  });

  test('have a rule replaced where it stands', () => {
    fc.assert(
      fc.property(saved(fc.tuple(others, fc.constant(['', OLD, '']), others)), (text) => {
        const line = 'Rule 1: When running tests, use `make unit`, never é. Source: L2 2026-02-02 <!-- pain: aaaa -->';
        const { content } = withRule(Buffer.from(text), { ...rule, id: 'aaaa' });
        expect(String(content)).toBe(text.replace(OLD, line));
      }),
    );
  });
});

test('rewriting a section of the map changes no byte outside it', async () => {
  const box = sandbox();
  const around = some(...PROSE, '## Other [STALE]', 'Underlined\n===', '<!-- sources: b.ts -->');
  const heading = fc.constantFrom('## Login', '# Login [STALE] #', 'Login\n---', '## Login <!-- sources: x -->');
  const body = some('', 'Old text', '<!-- sources: a.ts,\n b.ts -->', '<!-- sources-hash: 12 -->', '```\n# code\n```');
  const maps = saved(
    fc.tuple(around, fc.constant(['', '<!-- above -->', '']), heading, body, fc.constant(['', '## Below']), around),
  );
  const typed = some('New text', '', 'é', '```', '# Heading', '===', '<!-- sources: x -->', '<!--', '-->');
  await fc.assert(
    fc.asyncProperty(maps, typed, async (map, lines) => {
      box.write('ARCHITECTURE_MAP.md', map);
      const change = { title: 'Login', text: ['First', '', ...lines].join('\n'), sources: 'src/auth.ts' };
      const { changes } = await unlessRefused(planSection(projectAround(box.root), change));
      const after = String(changes[0].after);
      const outside = (text) => [text.slice(0, text.indexOf('<!-- above')), text.slice(text.indexOf('## Below'))];
      expect(outside(after)).toEqual(outside(map));
      expect(parseSections(after).map(({ key }) => key)).toEqual(parseSections(map).map(({ key }) => key));
      expect(parseSections(after).find(({ key }) => key === 'Login')).toMatchObject({
        sources: ['src/auth.ts'],
        tagged: false,
      });
    }),
  );
});

test('setting a field of frontmatter changes no other field, comment or text', async () => {
  const entries = fc.tuple(
    fc.constantFrom('name: a # naïve', '"name": \'a\''),
    fc.constantFrom(
      '',
      'description: é',
      'description: a: b',
      'description: >-\n  one\n  two',
      'description:',
      'description: one\n  two',
      'description: # why',
    ),
    fc.constantFrom(
      '',
      'metadata:',
      'metadata: {}',
      'metadata: { x: é }',
      'metadata:\n    x: |\n      a',
      'metadata:\n  status: draft # why\n  x: 1.10',
      'metadata:\n  status:\n  x: y',
      'metadata:\n  x:\n    - a',
    ),
    fc.constantFrom('', '# a comment', 'tools:\n- Read\n- Bash', 'tools: [Read,\n  Bash]'),
  );
  const shuffled = entries.chain((all) => fc.shuffledSubarray(all, { minLength: all.length }));
  const files = saved(shuffled.map((all) => ['---', ...all, '---', '', 'status: 本文']));
  await fc.assert(
    fc.asyncProperty(files, fc.string({ unit: 'grapheme', minLength: 1 }), async (text, description) => {
      const { fields, body } = parseFrontmatter(text);
      const withStatusSet = await withOwnField(Buffer.from(text), 'status', 'verified');
      const after = String(await withDescription(withStatusSet, description));
      const expected = { ...fields, description, metadata: { ...fields.metadata, status: 'verified' } };
      expect(parseFrontmatter(after)).toMatchObject({ body });
      expect(parseFrontmatter(after).fields).toEqual(expected);
      for (const comment of text.match(/# [\wï ]+/g) ?? []) expect(after).toContain(comment);
    }),
    MANY,
  );
});
