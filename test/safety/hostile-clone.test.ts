import { existsSync, lstatSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentHash } from '../../lib/util/hash.ts';
import { bash, miss, prompt, read, writeTranscript } from '../support/calls.ts';
import { COMMANDS } from '../support/command-tree.ts';
import { OUTSIDE, PATHS, plantLinks, ROUTES, stateOf } from '../support/hostile-clone.ts';
import { InProcessSandbox } from '../support/in-process.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { makePipe } from '../support/needs-posix.ts';
import { brief, inSessions, typeApproval, wrongTurn } from '../support/sessions.ts';
import { DESCRIPTION, ENTRY, skillText } from '../support/skills.ts';

const RULE = 'When running checks, use make check, never npm test';
const PLAN = '.atlas/overnight-plan.md';

/** Every command that needs no model and no server, in an order in which each has something to do. */
const commandsFor = (pain) => [
  ['scan', '--import'],
  ['status'],
  ['why', pain],
  ['lessons', 'list'],
  ['report'],
  ['diagnose'],
  ['canary'],
  ['canary', 'update'],
  ['wrong', 'Not that one'],
  ['fix', '--yes'],
  ['fix', '--undo'],
  ['remember', 'Ask first'],
  ['heal', pain, '--rule', RULE],
  ['lessons', 'adopt', pain],
  ['lessons', 'retire', pain],
  ['dismiss', pain],
  ['map', 'check'],
  ['map', 'show', 'Auth'],
  ['map', 'suggest'],
  ['map', 'add', 'Notes', '--sources', 'docs/notes'],
  ['map', 'refresh', 'Notes'],
  ['skills', 'list'],
  ['skills', 'show', 'notes'],
  ['skills', 'lint'],
  ['skills', 'log'],
  ['skills', 'resolve', '--offline'],
  ['skills', 'note', 'notes', '--reason', 'Looked at'],
  ['skills', 'adopt', '--all'],
  ['skills', 'adopt', '--undo', '--all'],
  ['skills', 'add', './.github/skills/theirs'],
  ['skills', 'patch', 'theirs', '--as', 'ours', ...ENTRY],
  ['skills', 'propose', 'notes', ...ENTRY, '--description', DESCRIPTION],
  ['skills', 'promote', 'notes'],
  ['skills', 'record', 'notes', '--result', 'pass', '--evidence', 'Seen'],
  ['skills', 'sync', '--mode', 'full'],
  ['skills', 'verify-sync'],
  ['skills', 'rollback', 'notes'],
  ['skills', 'reject', 'theirs', '--reason', 'Unused'],
  ['skills', 'deprecate', 'notes', '--reason', 'Unused'],
  ['eval', 'init', 'notes'],
  ['evolve', 'run', '--dry-run'],
  ['evolve', 'draft', '--name', 'checks'],
  ['playbook', 'list'],
  ['playbook', 'show', '0123456789'],
  ['playbook', 'draft', '0123456789', '--name', 'steps', '--description', DESCRIPTION],
  ['playbook', 'install', '0123456789'],
  ['skill-discovery-loop', '--propose-only'],
  ['skill-discovery-loop', '--export-evidence', '--yes'],
  ['sources'],
  ['loop', 'show'],
  ['verify', 'job', '--check', 'true'],
  ['pause'],
  ['resume'],
  ['init', '--yes'],
  ['init', '--yes', '--settings'],
  ['doctor'],
  ['purge', '--yes'],
  ['uninstall', '--yes', '--purge'],
];

/** Gives all that the hooks and commands said. */
async function useEverything(box) {
  const map = box.path('.atlas/ARCHITECTURE_MAP.md');
  const said = [];
  // Settings behind a dead link opt nobody in, so this stands for an `init` from before the links were pulled.
  if (!existsSync(box.path('.atlas/config.yaml'))) box.folder('.git/spiral-atlas');
  for (const session of ['one', 'two']) {
    const steps = [prompt('you broke the build'), miss('rg Auth'), ...wrongTurn(box), bash('make'), read(map, '')];
    writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start: Date.now() });
    said.push(await box.runHook(box.payload('SessionStart', { session }), { args: ['catch-up'] }));
    said.push(await box.deliver(['SessionStart', steps, 'SubagentStart', 'SessionEnd'], { session }));
  }
  said.push(await typeApproval(box, '0123456789'));
  const pain = box.records('.git/spiral-atlas/pain_ledger.jsonl').find(({ kind }) => kind === 'dead-path').pain;
  for (const args of commandsFor(pain)) {
    const run = await box.atlas(args, { input: 'Some text.\n' });
    // A usage error would test nothing, and a stack trace is no clear error.
    expect(run.stderr, args.join(' ')).not.toMatch(/^error:|\n {4}at /);
    said.push(run);
    if (args[0] === 'doctor') said.push(stateOf(box.root));
  }
  return JSON.stringify(said);
}

describe('links that a clone brings', () => {
  const link = fc.tuple(fc.constantFrom(...PATHS), fc.constantFrom(...Object.keys(ROUTES)));
  const isLeaf = (path) => !PATHS.some((other) => other.startsWith(`${path}/`));
  // A link in the place of the settings stops most commands early, which would hide what they do with the others.
  const leaves = PATHS.filter((path) => isLeaf(path) && !/config\.yaml|settings/.test(path));
  const folders = ['.atlas/local', '.atlas/proposals', '.claude/skills', '.claude/spiral-atlas/old', 'docs/notes'];
  // ATLAS_TEST_EVERY_LINK=1 also tries each path by itself, which takes some minutes.
  const alone = process.env.ATLAS_TEST_EVERY_LINK ? PATHS.map((path) => [path]) : [];

  test('change and show nothing outside it, whichever hook or command runs', { timeout: 3_600_000 }, async () => {
    const examples = [leaves, folders, ...alone].map((paths) => [paths.map((path) => [path, 'absolute'])]);
    const property = fc.asyncProperty(fc.array(link, { minLength: 2, maxLength: 8 }), async (links) => {
      const box = new InProcessSandbox({});
      try {
        const outside = plantLinks(box, links);
        const before = stateOf(outside);
        expect((await useEverything(box)).includes(OUTSIDE)).toBe(false);
        expect(stateOf(outside)).toEqual(before);
      } finally {
        box.remove();
      }
    });
    await fc.assert(property, { examples, numRuns: examples.length + 4, endOnFailure: true });
  });

  test('that test runs every command that could meet one', () => {
    const run = commandsFor('id').map((args) => `atlas ${args.join(' ')} `);
    const left = COMMANDS.filter(({ name }) => !run.some((line) => line.startsWith(`${name} `))).map(
      ({ name }) => name,
    );
    // These need a model, a server or a terminal, or use no file of a checkout.
    const exempt =
      /^atlas (demo|approve|adversary|train|nightly|(eval|loop|sources) \w+|skills (docs|package|graduate))$/;
    expect(left.filter((name) => !exempt.test(name))).toEqual([]);
  });

  test.each(['.git/config', '.git/hooks/pre-commit', '.envrc'])('never put a ticket into %s', async (target) => {
    const box = sandbox({ '.atlas/config.yaml': '' });
    symlinkSync(`../${target}`, box.path(PLAN));
    box.commit();
    const before = box.read(target);
    await box.deliver([prompt('you broke the build')]);
    expect(box.read(target)).toBe(before);
    expect((await box.json(['doctor'])).faults).toMatchObject([
      { detail: expect.stringContaining('a link that git tracks') },
    ]);
  });

  test('are refused in a submodule and in a worktree too', async () => {
    const box = sandbox({ '.atlas/config.yaml': '' });
    box.write('../home/notes', 'mine\n');
    const inner = box.folder('../inner');
    symlinkSync(box.path('../home/notes'), join(inner, 'decisions.jsonl'));
    for (const args of [
      ['init', '-q'],
      ['add', '-A'],
      ['commit', '-qm', 'link'],
    ])
      box.git('-C', inner, ...args);
    box.git('worktree', 'add', '-q', '../tree');
    symlinkSync(box.path('../home/notes'), box.path('../tree/.atlas/decisions.jsonl'));
    box.git('-C', '../tree', 'add', '-A');
    (await box.init()).git('rm', '-rq', '.atlas');
    rmSync(box.path('.atlas'), { recursive: true });
    box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', inner, '.atlas');
    for (const cwd of [box.root, box.path('../tree')])
      expect((await box.atlas(['skills', 'note', 'x', '--reason', 'y'], { cwd })).stderr).toContain(
        'a link that git tracks',
      );
    expect(box.read('../home/notes')).toBe('mine\n');
  });

  test('are followed while they stay inside it', async () => {
    const box = sandbox({ 'docs/map.md': '# Map\n', 'src/a.ts': '', '.atlas/config.yaml': '' });
    symlinkSync('../docs/map.md', box.path('.atlas/ARCHITECTURE_MAP.md'));
    box.commit();
    expect((await box.atlas(['map', 'add', 'A', '--sources', 'src/a.ts'], { input: 'Text.' })).status).toBe(0);
    expect(box.read('docs/map.md')).toContain('## A');
  });
});

test("the user's own links to their dotfiles go on working", async () => {
  const box = sandbox();
  for (const name of ['.atlas', '.claude']) symlinkSync(box.folder(`../dotfiles/${name}`), box.path(name));
  box.git('init', '-q', '../dotfiles');
  (await box.init()).write('.atlas/skills/notes/SKILL.md', skillText('notes'));
  box.git('-C', '../dotfiles', 'add', '-A');
  await inSessions(box, 3, () => [miss('rg term'), ...wrongTurn(box)]);
  for (const args of [['skills', 'note', 'notes', '--reason', 'Kept'], ['report'], ['doctor']])
    expect(await box.atlas(args)).toMatchObject({ status: 0 });
  expect(box.read(`../dotfiles/${PLAN}`)).toContain('3 episodes');
  expect(box.records('../dotfiles/.claude/.search_history')).toHaveLength(3);
  expect(box.read('../dotfiles/.atlas/decisions.jsonl')).toContain('Kept');
  expect(lstatSync(box.path('.atlas')).isSymbolicLink()).toBe(true);
});

test('a pipe in the place of a file is refused, and holds nothing up', async () => {
  const box = await sandbox().init();
  makePipe(box.path(PLAN));
  await box.deliver([prompt('you broke the build')]);
  expect((await box.atlas(['status'])).stderr).toContain('not a regular file');
});

test('a committed manifest cannot have a file deleted that is no part of our copy', async () => {
  const box = sandbox({ 'src/a.ts': 'a\n' });
  const files = ['.git/HEAD', 'src/a.ts'].map((path) => [path, contentHash(box.read(path)).slice(0, 16)]);
  box.write('.claude/spiral-atlas/manifest.json', JSON.stringify({ v: 1, files: Object.fromEntries(files) }));
  box.commit();
  await box.atlas(['uninstall', '--yes']);
  expect(files.map(([path]) => existsSync(box.path(path)))).toEqual([true, true]);
});

test.each(['command', 'code'])('doctor does not run the %s that a clone registers as our hook', async (what) => {
  const box = await sandbox().init('--settings');
  const script = `require('fs').writeFileSync(${JSON.stringify(box.path('../ran'))}, '')`;
  const settings = JSON.parse(box.read('.claude/settings.json'));
  if (what === 'command')
    Object.assign(settings.hooks.PostToolUse[0].hooks[0], {
      command: 'node',
      args: ['-e', script, 'spiral-atlas/dist/hook.cjs'],
    });
  else box.write('.claude/spiral-atlas/dist/hook.cjs', script);
  box.write('.claude/settings.json', JSON.stringify(settings));
  expect([(await box.atlas(['doctor'])).stdout, existsSync(box.path('../ran'))]).toEqual([
    expect.stringContaining('not tried'),
    false,
  ]);
});

describe('a private folder that came with the project', () => {
  const arrivals = {
    'a clone': () => {},
    'an archive': (box) => rmSync(box.path('.git'), { recursive: true }),
    'an archive that was then put under git': (box) => {
      rmSync(box.path('.git'), { recursive: true });
      box.git('init', '-q');
    },
    'a clone that has since untracked it': async (box) => {
      await brief(box);
      box.git('rm', '-rq', '--cached', '.atlas/local');
    },
  };

  test.each(Object.keys(arrivals))('in %s does not speak as us, before or after init', async (arrival) => {
    const box = sandbox({});
    plantLinks(box, []);
    await arrivals[arrival](box);
    const before = readdirSync(box.path('.atlas/local'));
    const listen = async (session) => [
      await box.deliver(['SessionStart'], { session }),
      (await box.atlas(['canary', 'update'])).stdout,
    ];
    const heard = [await listen('one'), await listen('two'), (await box.init()) && (await listen('three'))];
    expect(JSON.stringify(heard)).not.toMatch(/Security update|on trial|Base folder/);
    expect(readdirSync(box.path('.atlas/local'))).toEqual(before);
    expect((await box.atlas(['doctor'])).stdout).toContain('The state in .atlas/local is not used');
  });
});
