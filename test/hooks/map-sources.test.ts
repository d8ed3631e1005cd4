import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { describe, expect, test } from 'vitest';
import { projectAround } from '../../lib/project/find-project.ts';
import { splitSources } from '../../lib/remedies/map/sections.ts';
import { SourceHasher } from '../../lib/remedies/map/source-hashes.ts';
import { swallowedSections } from '../../lib/remedies/map/swallowed-sections.ts';
import { WorkBudget } from '../../lib/remedies/map/work-budget.ts';
import { boundedMatcher } from '../../lib/util/bounded-regexp.ts';
import { globMatcher } from '../../lib/util/glob.ts';
import { bash, bashFails } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const PATH = 'ARCHITECTURE_MAP.md';
const mapOf = (...sources) =>
  sources.map((source, n) => `## S${n}\n<!-- sources: ${source} -->\nText ${n}.\n`).join('\n');
const states = async (box) => (await box.json(['map', 'check'])).sections.map(({ state }) => state);
const numbered = (count, name) => Object.fromEntries(Array.from({ length: count }, (_, n) => [name(n), '']));

describe('sources as people type them', () => {
  const NAMES = ['a.ts', 'b.ts', 'my file.ts', 'a.ts (copy)', 'c:1', 'c', 'app/(shop)/[id].ts'];
  const FILES = Object.fromEntries(NAMES.map((name) => [name, name]));

  test('mean the files that they name, and a real name wins', async () => {
    const box = sandbox(FILES);
    const hashOf = async (sources) => {
      const { hash, missing } = await new SourceHasher(box.root).hashOf(sources);
      return { hash, missing };
    };
    const meanings = [
      [
        ['a.ts', 'b.ts'],
        [
          'a.ts b.ts',
          '`a.ts` `b.ts`',
          'a.ts and b.ts',
          'a.ts:3 ./b.ts#L4',
          'a.ts (x, y) b.ts',
          'a.ts b.*',
          'a.ts:1-2, b.ts',
        ],
      ],
      [
        ['a.ts'],
        [
          'a.ts:1-20',
          'a.ts:1-20,30-40',
          'a.ts:3:7',
          'a.ts#L3',
          'a.ts#L3-L9',
          'a.ts::login',
          'a.ts (login only)',
          '`a.ts` (login)',
        ],
      ],
      [
        ['a.ts'],
        ['a.ts - the login', 'a.ts: the login', 'a.ts [login]', 'a.ts lines 1-20', '[auth](a.ts)', 'a.ts.', '@a.ts'],
      ],
      [
        ['my file.ts', 'b.ts'],
        ['my file.ts b.ts', 'my file.ts:12 b.ts', '"my file.ts" "b.ts"'],
      ],
      [['app/(shop)/[id].ts'], ['app/(shop)/[id].ts:4', 'app/(shop)/[id].ts (the page)']],
    ];
    for (const [files, spellings] of meanings)
      for (const typed of spellings) expect(await hashOf(splitSources(typed)), typed).toEqual(await hashOf(files));
    expect(await hashOf(['a.ts (copy)'])).not.toEqual(await hashOf(['a.ts']));
    expect(await hashOf(['c:1'])).not.toEqual(await hashOf(['c']));
  });

  test('are tagged on a change, and one that matches nothing is never fresh', async () => {
    const box = await sandbox({
      ...FILES,
      [PATH]: mapOf('b.ts a.ts', 'a.ts:1-20', 'b.ts typo.ts', 'nowhere/*.ts'),
    }).init();
    expect(await states(box)).toEqual(['fresh', 'fresh', 'unknown', 'unknown']);
    expect(await box.atlas(['map', 'check'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('S2: nothing matches typo.ts'),
    });
    box.write('a.ts', 'changed');
    await box.deliver([bash('./anything')]);
    expect(box.read(PATH).match(/S\d \[STALE\]/g)).toEqual(['S0 [STALE]', 'S1 [STALE]']);
  });

  test('do not turn stale merely because version 0.1.0 could not read them', async () => {
    const box = await sandbox({ ...FILES, [PATH]: mapOf('a.ts:1-20') }).init();
    const project = projectAround(box.root);
    const file = project.local('map', `${project.checkoutKey}.json`);
    const [[key, { sources, textHash }]] = JSON.parse(box.read(file)).sections;
    const baseline = (await new SourceHasher(box.root).hashOf([])).hash;
    box.write(file, JSON.stringify({ v: 1, sections: [[key, { baseline, sources, textHash }]] }));
    expect(await states(box)).toEqual(['fresh']);
  });
});

describe('globs', () => {
  test('match as picomatch has them, without its backtracking', () => {
    const joined = (...pieces) =>
      fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((all) => all.join(''));
    const globs = joined(
      'a',
      'b',
      '/',
      '.',
      '*',
      '*',
      '**',
      '**/',
      '?',
      '[ab]',
      '[^a]',
      '{a,{b,*}}',
      '+(a|b)',
      '!(a)',
      '*(a*)',
      '?(b)',
      '(a)',
    );
    const paths = fc.array(joined('a', 'a', 'b', '/', '.'), { minLength: 10 });
    fc.assert(
      fc.property(globs, paths, (glob, texts) => {
        const pattern = picomatch.makeRe(glob, { dot: true });
        const matches = boundedMatcher(pattern.source);
        fc.pre(matches !== undefined);
        expect(texts.map(matches)).toEqual(texts.map((text) => pattern.test(text)));
      }),
      { numRuns: 1000, seed: 1 },
    );
  });

  test.each([
    `${'*a'.repeat(14)}b`,
    `${'**/a*'.repeat(14)}b`,
    `${'{a,{a,aa}}'.repeat(30)}*b`,
    '+(+(+(a|aa)|a*))b',
    '*(*(!(b)))c*b',
  ])('%s ends, on a path made to hang it', (glob) => {
    const path = glob.includes('/') ? `${'a/'.repeat(60)}a` : 'a'.repeat(100);
    expect(globMatcher(glob)(path)).toBe(false);
  });

  test('that take too much work are given up', () => {
    const matches = globMatcher(`${'*(*a*a)'.repeat(60)}b`);
    expect(matches('a'.repeat(250))).toBeUndefined();
  });

  test('with 14 stars still match, and an endless one is refused', async () => {
    const name = `${'a'.repeat(60)}b`;
    const box = await sandbox({
      [name]: '',
      [`${'a'.repeat(60)}c`]: '',
      [PATH]: mapOf(`${'*a'.repeat(14)}b`, '*a'.repeat(300)),
    }).init();
    expect((await box.json(['map', 'check'])).sections).toMatchObject([
      { state: 'fresh' },
      { state: 'unknown', problem: expect.stringContaining('over 500 characters') },
    ]);
  });
});

describe('a large checkout', () => {
  test('is limited by what matches, and a refusal is remembered', async () => {
    const box = sandbox({ 'p/package.json': '{}' });
    for (const path of Object.keys(numbered(20_001, (n) => `p/${n % 20}/${n}.ts`))) box.write(path, '');
    const hasher = new SourceHasher(box.root);
    expect((await hasher.hashOf(['**/package.json'])).hash).toBe((await hasher.hashOf(['p/package.json'])).hash);
    await expect(hasher.hashOf(['**/*.ts'])).rejects.toThrow('more than 20,000 files');
    // This budget would not last through another walk.
    const next = new SourceHasher(box.root, hasher.cache, undefined, new WorkBudget(true));
    await expect(next.hashOf(['**/*.ts'])).rejects.toThrow('more than 20,000 files');
  });

  test('is left to the async hooks, though a failed call still clears a tag', async () => {
    const box = await sandbox(numbered(2000, (n) => `src/${n}.ts`)).init();
    box.write(`.atlas/${PATH}`, mapOf('src/'));
    box.commit();
    const seen = async () => (await box.json(['map', 'check', '--dry-run'])).sections[0].state;
    await box.deliver(['SessionStart', bashFails('make')]);
    expect(await seen()).toBe('unknown');
    await box.runHook(box.payload('SessionStart'), { args: ['catch-up'] });
    expect(await seen()).toBe('fresh');

    box.write('src/1.ts', 'changed');
    await box.deliver([bash('./anything')]);
    expect(box.read(`.atlas/${PATH}`)).toContain('[STALE]');
    box.git('commit', '-qm', 'x', 'src');
    await box.deliver([bashFails('git commit -qm x src && make')]);
    expect([box.git('status', '--porcelain'), await seen()]).toEqual(['', 'stale']);
  });
});

describe('links', () => {
  function withLinks(links, files) {
    const box = sandbox({ 'a.ts': 'a', 'lib/b.ts': 'b', ...files });
    box.write('../outside/secret.md', mapOf('secret.ts'));
    for (const [link, target] of Object.entries(links)) symlinkSync(target, box.path(link));
    box.commit();
    return box;
  }

  test('that git tracks are not followed outside, and spoil no other section', async () => {
    const links = {
      out: '../outside',
      'one.md': '../outside/secret.md',
      git: '.git',
      'lib/in.md': '../../outside/secret.md',
      'lib/loop': 'loop',
      'alias.ts': 'a.ts',
    };
    const box = await withLinks(links, {
      [PATH]: mapOf('out', 'out/*.md', 'one.md', 'git/HEAD', 'lib', 'alias.ts'),
    }).init();
    box.write('../outside/secret.md', 'changed');
    box.write('a.ts', 'changed');
    await box.deliver([bash('./anything')]);
    expect(box.read(PATH).match(/S\d \[STALE\]/g)).toEqual(['S5 [STALE]']);
    const refused = { state: 'unknown', problem: expect.stringContaining('link') };
    expect((await box.json(['map', 'check'])).sections).toMatchObject([
      ...Array(4).fill(refused),
      { state: 'fresh' },
      { state: 'stale' },
    ]);
  });

  test('in the place of the map are not read, and hide no other map', async () => {
    const box = withLinks({ [PATH]: '../outside/secret.md' });
    expect(await box.atlas(['map', 'show'])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('link'),
    });
    box.write(`.claude/${PATH}`, mapOf('a.ts'));
    expect((await box.atlas(['map', 'show'])).stdout).toBe('S0: a.ts\n');
  });
});

describe('a fence that lost its end', () => {
  test.each(['```sh', '```', '~~~'])(
    'in a union merge of two %s blocks fails the check, and nothing is rewritten',
    async (opening) => {
      const box = sandbox({ 'a.ts': '', [PATH]: mapOf('a.ts'), '.gitattributes': `${PATH} merge=union\n` });
      const add = (title) => {
        const text = [`About ${title}.`, opening, `run ${title}`, opening.slice(0, 3)].join('\n');
        box.write(PATH, `${box.read(PATH)}\n## ${title}\n<!-- sources: a.ts -->\n${text}\n`);
        box.commit();
      };
      box.git('switch', '-qc', 'side');
      add('Second');
      box.git('switch', '-q', 'main');
      add('First');
      box.git('merge', '-q', 'side');
      await box.init();
      const damaged = box.read(PATH);
      const line = damaged.split('\n').indexOf('## Second') + 1;
      expect(await box.atlas(['map', 'check'])).toMatchObject({
        status: 1,
        stdout: expect.stringContaining(`${PATH}:${line}: Second: the code fence that opens on line 8`),
      });
      for (const title of ['First', 'Second'])
        expect(await box.atlas(['map', 'refresh', title], { input: 'New.' })).toMatchObject({
          status: 2,
          stderr: expect.stringContaining(`line ${line}`),
        });
      expect(box.read(PATH)).toBe(damaged);
    },
  );

  const SECTION = '## B\n<!-- sources: b.ts -->\n';
  const STAMPED = `${SECTION}<!-- sources-hash: 0123456789abc -->\n`;
  test.each([
    [1, 'runs to the end', `~~~\nrun\n${SECTION}`],
    [1, 'swallows a section with no sources', '~~~sh\nrun\n## B\n~~~sh\nrun\n~~~\n'],
    [1, 'pairs up with a second loss', `~~~\nrun\n${STAMPED}~~~\nrun\n## C\n~~~\nrun\n~~~\n`],
    [1, 'has CRLF', `~~~\nrun\n${SECTION}~~~\nrun\n~~~\n`.replaceAll('\n', '\r\n')],
    [0, 'is a closed example', `~~~\n${STAMPED}~~~\n`],
    [0, 'is an example after prose', `~~~markdown\nProse.\n${STAMPED}~~~\n`],
    [0, 'is an example with a block of its own', `~~~~\n${SECTION}~~~sh\nrun\n~~~\n~~~~\n`],
    [0, 'holds comments of a script', '~~~sh\n# build\n## then\nmake\n~~~\n'],
  ])('is found %i times where the fence %s', (count, _, text) => {
    expect(swallowedSections(`## A\n${text}`)).toHaveLength(count);
  });
});

test('a pattern that matches nothing yet fails no section that has another source, and line ranges name no file', async () => {
  const sources = ['a.ts, dist/*.js', 'a.ts:1-20, 30-40', 'dist/*.js'];
  const map = sources.map((list, at) => `## S${at}\n<!-- sources: ${list} -->\nText.\n`).join('\n');
  const box = await sandbox({ 'a.ts': 'a', 'ARCHITECTURE_MAP.md': map }).init();
  expect((await box.json(['map', 'check'])).sections.map(({ state }) => state)).toEqual(['fresh', 'fresh', 'unknown']);
});
