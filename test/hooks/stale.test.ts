import { readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSections, withTags } from '../../lib/remedies/map/sections.ts';
import { SourceHasher } from '../../lib/remedies/map/source-hashes.ts';
import { bash, read } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const PATH = '.atlas/ARCHITECTURE_MAP.md';
const MAP = `# Map

## File
<!-- sources: src/a.ts, app/[id].ts -->

## Folder
<!-- sources: lib/ -->

### Glob
<!-- sources: docs/**/*.{md,txt} -->

\`\`\`
## Example
<!-- sources: src/a.ts -->
\`\`\`
`;
const FILES = {
  [PATH]: MAP,
  'src/a.ts': 'a\n',
  'app/[id].ts': 'i\n',
  'lib/b.ts': 'b\n',
  'docs/x/c.md': 'c\n',
  '.gitignore': '*.o\n',
};
const tagged = (title, map = MAP) => map.replace(`# ${title}`, `# ${title} [STALE]`);

async function mapAfter(box, change, path = PATH) {
  change();
  expect(await box.deliver([bash('./anything')])).toEqual([]);
  return box.read(path);
}

test.each([
  ['File', 'src/a.ts'],
  ['File', 'app/[id].ts'],
  ['Folder', 'lib/b.ts'],
  ['Glob', 'docs/x/c.md'],
])('%s is tagged when %s is changed or deleted, and cleared by a revert', async (title, source) => {
  const box = await sandbox(FILES).init();
  expect(await mapAfter(box, () => box.write(source, 'z\n'))).toBe(tagged(title));
  expect(await mapAfter(box, () => box.git('checkout', '--', '.gitignore', `:(literal)${source}`))).toBe(MAP);
  expect(await mapAfter(box, () => rmSync(box.path(source)))).toBe(tagged(title));
});

test('a new file counts in a folder or glob; a touch, a line ending and an ignored file do not', async () => {
  const box = await sandbox(FILES).init();
  const harmless = () => {
    utimesSync(box.path('src/a.ts'), 1, 1);
    box.write('lib/b.ts', 'b\r\n');
    box.write('lib/deep/b.o', '');
    box.write('docs/x/d.png', '');
  };
  expect(await mapAfter(box, harmless)).toBe(MAP);
  expect(await mapAfter(box, () => box.write('lib/deep/new.ts', ''))).toBe(tagged('Folder'));
  expect(await mapAfter(box, () => box.write('docs/new.txt', ''))).toBe(tagged('Glob', tagged('Folder')));
});

test('a pull between sessions is seen at the next start, in that checkout only', async () => {
  const box = await sandbox(FILES).init();
  const cwd = join(box.base, 'tree');
  box.git('worktree', 'add', '-q', cwd);
  await box.deliver(['SessionStart'], { cwd, session: 'a' });
  box.write(join(cwd, 'src/a.ts'), 'new\n');
  box.git('-C', cwd, 'commit', '-qam', 'change');
  await box.deliver(['SessionStart'], { cwd, session: 'b' });
  await box.deliver(['SessionStart'], { session: 'c' });
  const isStale = async (folder) => (await box.json(['map', 'show', 'File'], { cwd: folder })).stale;
  expect([await isStale(cwd), await isStale(box.root)]).toEqual([true, false]);
  expect([box.read(join(cwd, PATH)), box.read(PATH)]).toEqual([MAP, MAP]);
  box.git('pull', '-q', '.', 'tree');
  await box.deliver(['SessionStart'], { session: 'd' });
  expect([await isStale(box.root), box.read(PATH)]).toEqual([true, MAP]);
});

test("a person's tag stays, and a section that they rewrite and untag is fresh", async () => {
  const box = await sandbox({ ...FILES, [PATH]: tagged('Folder') }).init();
  expect(await mapAfter(box, () => box.write('src/a.ts', 'z\n'))).toBe(tagged('File', tagged('Folder')));
  const rewritten = tagged('Folder').replace('.ts -->', '.ts -->\nNow about z.');
  expect(await mapAfter(box, () => box.write(PATH, rewritten))).toBe(rewritten);
});

test('a map as people save it gets the same tag, and keeps every other byte', async () => {
  const saved = (tag) =>
    Buffer.concat([
      Buffer.from(`\ufeffCafé${tag}  \r\n====\r\n\r\n<!--Sources:\r\n  - \`.\\src\\a.ts\`\r\n  - lib\r\n-->\r\n`),
      Buffer.from([0xe9, 0xa0]),
    ]);
  const box = await sandbox({ 'architecture_map.md': saved(''), 'src/a.ts': 'a' }).init();
  await mapAfter(box, () => box.write('src/a.ts', 'z'));
  expect(readFileSync(box.path('architecture_map.md'))).toEqual(saved(' [STALE]'));
});

test('setting and clearing tags changes nothing else', () => {
  const line = fc.constantFrom(
    '# A',
    '## B ##',
    '##',
    'C',
    '---',
    '===',
    '```',
    '',
    ' ',
    '<!-- sources: a -->',
    'é\r',
    '### D\r',
  );
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const map = Buffer.from(lines.join('\n'));
      const sections = parseSections(map.toString());
      const all = (value) => new Map(sections.map((section) => [section.line, value]));
      const marked = withTags(map, all(true));
      expect(parseSections(marked.toString())).toEqual(sections.map((section) => ({ ...section, tagged: true })));
      expect(withTags(marked, all(false))).toEqual(map);
    }),
  );
});

test('with tags kept out of the file, staleness is told when the section is read', async () => {
  const box = await sandbox({ ...FILES, '.atlas/config.yaml': 'map:\n  tags: on-read\n' }).init();
  expect(await mapAfter(box, () => box.write('lib/b.ts', 'z'))).toBe(MAP);
  expect(await box.told([read(box.path(PATH), '## File\n')])).toEqual([]);
  expect(await box.told([read(box.path(PATH), MAP)])).toEqual([
    expect.stringContaining('`Folder` after its sources had changed'),
  ]);
});

test('map check judges stamped sections in a fresh clone, and leaves no private files', async () => {
  const box = sandbox(FILES);
  const { hash } = await new SourceHasher(box.root).hashOf(['lib']);
  const stamped = MAP.replace('lib/ -->', `lib/ -->\n<!-- sources-hash: ${hash} -->`);
  box.write(PATH, stamped);
  box.commit();
  expect(await box.atlas(['map', 'check'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 fresh, 0 stale, 2 unknown'),
  });
  box.write('lib/b.ts', 'z');
  expect([(await box.atlas(['map', 'check', '--dry-run'])).status, box.read(PATH)]).toEqual([1, stamped]);
  expect([(await box.atlas(['map', 'check'])).status, box.read(PATH)]).toEqual([1, tagged('Folder', stamped)]);
  expect(box.git('status', '--porcelain', '--ignored')).toBe(` M ${PATH}\n M lib/b.ts\n`);
});

test('a source outside the repository is reported, and stops no other section', async () => {
  const map = `${MAP}\n## Outside\n<!-- sources: ../home -->\n`;
  const box = await sandbox({ ...FILES, [PATH]: map }).init();
  expect(await mapAfter(box, () => box.write('src/a.ts', 'z'))).toBe(tagged('File', map));
  expect((await box.atlas(['map', 'check'])).stdout).toMatch(/Outside: the source \.\.\/home lies outside/);
});
