import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DESCRIPTION, MIRRORS, skillText, stored, withSkills } from '../support/skills.ts';
import { isExecutable } from '../support/system.ts';

const sync = async (box, ...flags) => (await box.atlas(['skills', 'sync', ...flags])).status;
const differences = async (box) =>
  (await box.json(['skills', 'verify-sync'])).differences.map(({ state, path }) => `${state} ${path}`);
const mirrored = (box, name) => MIRRORS.filter((mirror) => existsSync(box.path(`${mirror}/${name}`)));

describe('sync', () => {
  test.each(['pointer', 'full'])(
    'in %s mode mirrors what is live, once, and prunes what no longer is',
    async (mode) => {
      const box = await withSkills({
        plain: {},
        tried: { status: 'experimental' },
        new: { status: 'draft' },
        old: { status: 'deprecated' },
      });
      box.write('.atlas/skills/plain/evals/one/prompt.md', 'A case.');
      expect((await box.atlas(['skills', 'verify-sync'])).status).toBe(1);
      expect(await sync(box, '--mode', mode)).toBe(0);
      expect(['plain', 'tried', 'new', 'old'].map((name) => mirrored(box, name))).toEqual([MIRRORS, MIRRORS, [], []]);
      const text = box.read('.agents/skills/plain/SKILL.md');
      expect(text).toContain(`name: plain\ndescription: ${DESCRIPTION}\n`);
      expect(text.includes('Group the entries')).toBe(mode === 'full');
      expect(existsSync(box.path('.claude/skills/plain/evals'))).toBe(false);
      expect((await box.json(['skills', 'sync', '--mode', mode])).differences).toEqual([]);
      expect((await box.atlas(['skills', 'verify-sync'])).status).toBe(0);

      renameSync(box.path('.atlas/skills/plain'), box.path('.atlas/skills/renamed'));
      box.write(stored('tried'), skillText('tried', { description: 'Changed.' }));
      expect((await differences(box)).filter((line) => line.includes('.github'))).toEqual([
        'missing .github/skills/renamed',
        'drifted .github/skills/tried',
        'orphaned .github/skills/plain',
      ]);
      expect([await sync(box, '--mode', mode), await differences(box), mirrored(box, 'plain')]).toEqual([0, [], []]);
    },
  );

  test('switches modes without leftovers, and follows the settings', async () => {
    const box = await withSkills({ a: {} });
    await sync(box);
    const asStubs = box.snapshot();
    await sync(box, '--mode', 'full');
    expect((await box.atlas(['skills', 'verify-sync', '--mode', 'pointer'])).status).toBe(1);
    await sync(box);
    expect(box.snapshot()).toEqual(asStubs);
    box.write('.atlas/config.yaml', '\ufeffSkills:\r\n  Mode: FULL\r\n  mirrors: Claude, agents\r\n');
    await sync(box);
    expect([mirrored(box, 'a'), existsSync(box.path('.github'))]).toEqual([MIRRORS.slice(0, 2), false]);
    expect(box.read('.claude/skills/a/SKILL.md')).toBe(box.read(stored('a')));
    box.write('.atlas/config.yaml', 'skills:\n  mirrors: [cursor]\n');
    expect((await box.atlas(['skills', 'sync'])).stderr).toContain(
      'config.yaml:2: skills.mirrors must be claude or agents or github',
    );
  });

  test.each(['Fix $ARGUMENTS.', 'Run ${CLAUDE_SKILL_DIR}/x.', 'Now: !`date`', 'It has a script.'])(
    'copies a skill that a stub would break: %s',
    async (body) => {
      const box = await withSkills({ a: { body } });
      if (body.includes('script')) {
        box.write('.atlas/skills/a/scripts/go.sh', 'true\n');
        chmodSync(box.path('.atlas/skills/a/scripts/go.sh'), 0o755);
      }
      await sync(box);
      expect(box.read('.claude/skills/a/SKILL.md')).toBe(box.read(stored('a')));
      if (body.includes('script')) expect(isExecutable(box.path('.claude/skills/a/scripts/go.sh'))).toBe(true);
    },
  );

  test.each(['pointer', 'full'])(
    'in %s mode, a foreign or edited file is kept, and blocks only its own name',
    async (mode) => {
      const box = await withSkills({ edited: {}, gone: {} });
      await sync(box, '--mode', mode);
      const theirs = {
        '.claude/skills/edited/SKILL.md': box.read('.claude/skills/edited/SKILL.md').replace('Tidies', 'My own'),
        '.claude/skills/gone/SKILL.md': `${box.read('.claude/skills/gone/SKILL.md')}More.\n`,
        '.agents/skills/gone/notes.txt': 'Mine.',
        '.agents/skills/clash/SKILL.md': skillText('clash', { body: 'Mine.' }),
        '.agents/skills/unrelated/SKILL.md': skillText('unrelated'),
      };
      for (const [path, text] of Object.entries(theirs)) box.write(path, text);
      box.write(stored('clash'), skillText('clash'));
      rmSync(box.path('.atlas/skills/gone'), { recursive: true });
      expect(await sync(box, '--mode', mode)).toBe(1);
      for (const [path, text] of Object.entries(theirs)) expect(box.read(path)).toBe(text);
      expect(await differences(box)).toEqual([
        'drifted .claude/skills/edited',
        'orphaned .claude/skills/gone',
        'drifted .agents/skills/clash',
      ]);
      expect(mirrored(box, 'clash')).toEqual(MIRRORS);
    },
  );

  test.each(['pointer', 'full'])(
    '%s mirrors that git checked out with CRLF are still ours, and in step',
    async (mode) => {
      const box = await withSkills({ a: {} });
      await sync(box, '--mode', mode);
      for (const path of [stored('a'), '.claude/skills/a/SKILL.md'])
        box.write(path, box.read(path).replaceAll('\n', '\r\n'));
      expect(await differences(box)).toEqual([]);
      rmSync(box.path('.atlas/skills/a'), { recursive: true });
      expect([await sync(box), mirrored(box, 'a')]).toEqual([0, []]);
    },
  );

  test('a skill that cannot be read is named, and neither mirrored nor pruned', async () => {
    const box = await withSkills({ a: {} });
    await sync(box);
    for (const name of ['a', 'b']) box.write(stored(name), '---\nname: "x\n---\n');
    expect(await box.atlas(['skills', 'sync'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('skills/b/SKILL.md:2'),
    });
    expect([mirrored(box, 'a'), mirrored(box, 'b')]).toEqual([MIRRORS, []]);
  });

  test('writes through a link between mirrors once, and through none that leaves the project or enters the store', async () => {
    const box = await withSkills({ a: {} });
    for (const mirror of MIRRORS) rmSync(box.path(mirror), { recursive: true });
    for (const folder of ['.agents/skills', '.github']) mkdirSync(box.path(folder), { recursive: true });
    symlinkSync('../.agents/skills', box.path('.claude/skills'));
    for (const target of [box.home, '../.atlas/skills']) {
      rmSync(box.path('.github/skills'), { force: true });
      symlinkSync(target, box.path('.github/skills'));
      expect([await sync(box), await differences(box)]).toEqual([1, ['drifted .github/skills']]);
    }
    expect([existsSync(`${box.home}/a`), box.read(stored('a'))]).toEqual([false, skillText('a')]);
    expect(box.read('.agents/skills/a/SKILL.md')).toContain('atlas-mirror');
  });

  test('leaves the contracts of a project install alone, and uses .vibeflow/skills where that exists', async () => {
    const box = await withSkills({}, '--settings');
    const contract = box.read('.claude/skills/retrieval-methodology/SKILL.md');
    box.write('.vibeflow/skills/a/SKILL.md', skillText('a'));
    await box.init('--settings');
    expect([await sync(box), box.read('.claude/skills/retrieval-methodology/SKILL.md')]).toEqual([0, contract]);
    expect(box.read('.claude/skills/a/SKILL.md')).toContain('/../../../.vibeflow/skills/a/SKILL.md"');
    expect((await box.json(['skills', 'list'])).skills.map(({ name }) => name)).toEqual(['a', 'retrieval-methodology']);
  });
});

describe('adopt', () => {
  test('moves skills in byte for byte, keeps them live, and leaves what it cannot move', async () => {
    const box = await withSkills({ taken: {} });
    const mine = `\ufeff${skillText('mine').replaceAll('\n', '\r\n')}`;
    for (const mirror of MIRRORS.slice(0, 2)) box.write(`${mirror}/mine/SKILL.md`, mine);
    box.write('.claude/skills/wip/SKILL.md', skillText('wip', { status: 'draft' }));
    box.write('.claude/skills/wip/notes.md', 'Notes.');
    for (const name of ['taken', 'vendored'])
      box.write(`.claude/skills/${name}/SKILL.md`, skillText(name, { body: 'Mine.' }));
    box.write('.claude/skills/broken/SKILL.md', 'No frontmatter.');
    box.write('skills-lock.json', '{"version": 1, "skills": {"vendored": {}}}');
    const before = box.snapshot(box.root);
    await box.atlas(['skills', 'adopt', '--all', '--dry-run']);
    expect(box.snapshot(box.root)).toEqual(before);

    const { left } = await box.json(['skills', 'adopt', '--all']);
    expect(left.map(({ path }) => path.split('/')[2])).toEqual(['broken', 'taken', 'vendored']);
    for (const { path } of left) expect(box.read(`${path}/SKILL.md`)).toBe(before[`${path}/SKILL.md`]);
    expect([box.read(stored('mine')), box.read('.atlas/skills/wip/notes.md')]).toEqual([mine, 'Notes.']);
    expect([mirrored(box, 'mine'), mirrored(box, 'wip')]).toEqual([MIRRORS, MIRRORS]);
    expect((await differences(box)).filter((line) => /mine|wip/.test(line))).toEqual([]);
    expect(await box.atlas(['skills', 'adopt', '../x'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('No skill of yours'),
    });
  });
});
