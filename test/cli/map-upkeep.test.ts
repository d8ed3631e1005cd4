import { rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { projectAround } from '../../lib/project/find-project.ts';
import { planSection } from '../../lib/remedies/map/edit-sections.ts';
import { applyChanges } from '../../lib/storage/changes.ts';
import { bash, edit, read, write, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const filesOf = (...paths) => Object.fromEntries(paths.map((path) => [path, `${path}\n`]));
const add = (box, title, sources) => box.atlas(['map', 'add', title, '--sources', sources], { input: 'Notes.' });
const suggested = async (box) => (await box.json(['map', 'suggest'])).sections;

function pastSessions(box, count, steps) {
  for (let at = 0; at < count; at++)
    writeTranscript(box.transcriptPath(`s${at}`), steps(), { session: `s${at}`, cwd: box.root });
}

describe('map suggest', () => {
  test('groups what is read before the first edit, writes nothing, and needs no init', async () => {
    const noise = ['CLAUDE.md', 'src/AGENTS.md', 'pnpm-lock.yaml', 'go.sum', '.claude/rules/a.md', 'out/built.js'];
    const box = sandbox({
      ...filesOf(...noise, 'src/api/a.ts', 'src/api/b.ts', 'src/db/c.ts', 'src/late.ts'),
      '.gitignore': 'out\n',
    });
    pastSessions(box, 3, () => [
      ...[...noise, 'src/gone.ts', 'src/api/a.ts'].map((path) => read(box.path(path))),
      write('/home/me/plan.md'),
      bash('cat src/api/b.ts src/db/c.ts', 'text'),
      edit(box.path('src/api/a.ts')),
      read(box.path('src/late.ts')),
    ]);
    const before = box.snapshot();
    expect(await suggested(box)).toEqual([
      { title: 'src/api', sources: ['src/api/a.ts', 'src/api/b.ts'], basis: 'reading', sessions: 3 },
      { title: 'src/db', sources: ['src/db/c.ts'], basis: 'reading', sessions: 3 },
    ]);
    expect((await box.atlas(['map', 'suggest'])).stdout).toContain('`src/db`: 3 of 3 sessions\n    `src/db/c.ts`');
    expect(box.snapshot()).toEqual(before);

    await box.init();
    await add(box, 'Storage', 'src/d*/*.ts');
    await add(box, 'src/api', 'src/api/a.ts');
    expect(await suggested(box)).toMatchObject([{ title: 'src/api: b', sources: ['src/api/b.ts'] }]);
  });

  test('splits a crowded folder by name', async () => {
    const paths = ['git_hook_a', 'git_hook_b', 'git_hook_c', 'd', 'e', 'f', 'g'].map((name) => `cli/${name}.go`);
    const box = sandbox(filesOf(...paths));
    pastSessions(box, 3, () => paths.map((path) => read(box.path(path))));
    expect((await suggested(box)).map(({ title, sources }) => [title, sources.length])).toEqual([
      ['cli', 4],
      ['cli: git_hook', 3],
    ]);
  });

  test('copies of one session count once', async () => {
    const box = sandbox();
    const steps = [read(box.path('src/auth.ts'))];
    pastSessions(box, 3, () => steps);
    expect((await box.atlas(['map', 'suggest'])).stdout).toContain('Nothing to suggest from 3 past sessions.');
  });

  test("takes an architecture document's headings with the paths that exist, in a form that map add accepts", async () => {
    const text = [
      '\ufeff# Design',
      'We test/deploy daily. See [the guide](guide.md), `../../outside.ts` and `link/outside.ts`.',
      '## 1. The **parser** <!-- x',
      'It is in src/parse.ts. It was in `src/old.ts`. [Tokens](../src/my%20lexer.ts#L3) come first.',
      '### `src/net/`',
      '`http.ts:12` sends.',
    ].join('\r\n');
    const box = sandbox({
      ...filesOf('src/parse.ts', 'src/my lexer.ts', 'src/net/http.ts', 'docs/guide.md', '../outside.ts'),
      'docs/Architecture.md': text,
    });
    symlinkSync('..', box.path('link'));
    box.commit();
    await box.init();
    const sections = await suggested(box);
    expect(sections).toMatchObject([
      {
        title: 'The parser x',
        sources: ['src/my lexer.ts', 'src/parse.ts'],
        document: { file: 'docs/Architecture.md', line: 3 },
      },
      { title: 'src/net/', sources: ['src/net', 'src/net/http.ts'], basis: 'document' },
    ]);
    for (const { title, sources } of sections) expect((await add(box, title, sources.join())).status).toBe(0);
    expect(await suggested(box)).toEqual([]);
  });
});

describe('map check names the files that changed', () => {
  const changed = async (box, options = {}) => (await box.json(['map', 'check'], options)).sections[0].changed;
  const project = () => sandbox(filesOf('src/a.ts', 'src/b.ts', 'src/c.ts', 'src/notes.txt')).init();
  const ALL = [
    { path: 'src/a.ts', change: 'edited' },
    { path: 'src/b.ts', change: 'removed' },
    { path: 'src/new.ts', change: 'added' },
  ];

  function changeSources(box) {
    box.write('src/a.ts', 'changed');
    rmSync(box.path('src/b.ts'));
    rmSync(box.path('src/notes.txt'));
    box.write('src/new.ts', 'new');
  }

  test('since a stamp of uncommitted work, in text and JSON', async () => {
    const box = await project();
    box.write('src/c.ts', 'uncommitted');
    await add(box, 'Core', 'src/*.ts');
    changeSources(box);
    expect((await box.atlas(['map', 'check'])).stdout).toContain(
      'Core: stale; src/a.ts was edited, src/b.ts was removed, src/new.ts was added\n',
    );
    expect(await changed(box)).toEqual(ALL);
    await box.atlas(['map', 'refresh', 'Core']);
    expect(await changed(box)).toEqual([]);
  });

  test('since a hook first saw a section that has no stamp', async () => {
    const box = await project();
    box.write('src/c.ts', 'uncommitted');
    box.write('.atlas/ARCHITECTURE_MAP.md', '## Core\n<!-- sources: src/*.ts -->\nNotes.\n');
    await box.deliver(['SessionStart']);
    changeSources(box);
    await box.deliver([bash('make')]);
    expect(await changed(box)).toEqual(ALL);
  });

  test('since a stale section was stamped by other means, as heal does', async () => {
    const box = await project();
    await add(box, 'Core', 'src/*.ts');
    box.write('src/c.ts', 'uncommitted');
    await changed(box);
    applyChanges((await planSection(projectAround(box.root), { title: 'Core' })).changes);
    await box.deliver([bash('make')]);
    changeSources(box);
    expect(await changed(box)).toEqual(ALL);
  });

  test.each([
    ['from git, in a clone', 'src/c.ts\n', ALL],
    ['but not by guess, where no commit matches the stamp', 'never committed', null],
  ])('%s', async (_, whenStamped, expected) => {
    const box = await project();
    box.write('src/c.ts', whenStamped);
    await add(box, 'Core', 'src/*.ts');
    box.write('src/c.ts', 'src/c.ts\n');
    box.commit();
    changeSources(box);
    box.commit();
    box.git('clone', '-q', '.', '../clone');
    expect(await changed(box, { cwd: box.path('../clone') })).toEqual(expected);
  });
});
