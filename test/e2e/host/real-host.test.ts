import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claude, runHost, settled, shell, until, waitFor } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';

const SESSIONS = '.git/spiral-atlas/sessions';
const MAP = '# Map\n\n## Auth\n<!-- sources: src/auth.ts -->\nLogin.\n\n## Db\n<!-- sources: src/db.ts -->\nTables.\n';
const FILES = {
  'src/auth.ts': 'export function login() {}\n',
  'src/db.ts': 'export const db = 1;\n',
  'ARCHITECTURE_MAP.md': MAP,
};

const loggedEvents = (box) =>
  readdirSync(box.path(SESSIONS), { recursive: true })
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => box.read(join(SESSIONS, name)).split('\n').slice(0, -1)).length;

// The scripted model answers at once, so a search's hook could overtake that of an earlier search, edit or prompt.
const after = (condition, turn) => async () => {
  await until(condition);
  return turn;
};

const INSTALLS = {
  'the plugin, from the root': async (box) => ({ cwd: (await box.init()).root, checkout: box.root }),
  'project settings': async (box) => ({ cwd: (await box.init('--settings')).root, checkout: box.root }),
  'both installs at once': async (box) => ({
    cwd: (await (await box.init()).init('--settings')).root,
    checkout: box.root,
  }),
  'the plugin, from a subfolder': async (box) => ({ cwd: (await box.init()).path('src'), checkout: box.root }),
  'the plugin, from a worktree on a branch older than the init': async (box) => {
    const checkout = join(box.base, 'older');
    box.git('worktree', 'add', '-q', '-b', 'older', checkout);
    (await box.init()).commit();
    return { cwd: checkout, checkout };
  },
};

describe('in real Claude Code', () => {
  test.each(Object.keys(INSTALLS))('history, a notice, a stale tag and a ticket appear under %s', async (install) => {
    const box = sandbox(FILES);
    const { cwd, checkout } = await INSTALLS[install](box);
    const missing = { name: 'Read', input: { file_path: join(checkout, 'src/session.ts') } };
    const change = shell(`sed -i s/login/signIn/ '${join(checkout, 'src/auth.ts')}'`);

    const first = await claude(
      box,
      [
        missing,
        change,
        after(() => loggedEvents(box) === ['the prompt', missing, change].length, shell('grep -rn refreshToken .')),
        after(() => box.history().length === 1, shell('grep -rni refresh_token . | head')),
        after(() => box.history().length === 2, shell('rg -l refreshToken .')),
        ...waitFor('Kept searching'),
      ],
      { cwd, args: ['--allowedTools', 'Bash,Read', '--add-dir', checkout] },
    );
    await settled(box);
    expect(box.history().map(({ query, outcome, retries }) => [query, outcome, retries])).toEqual([
      ['refreshToken', 'empty', 0],
      ['refresh_token', 'empty', 1],
      ['refreshToken', 'empty', 2],
    ]);
    expect(first.requests.at(-1).text.match(/Kept searching for `refresh_?[tT]oken`/g)).toHaveLength(1);
    expect(box.read(join(checkout, 'ARCHITECTURE_MAP.md'))).toBe(MAP.replace('## Auth', '## Auth [STALE]'));
    expect(box.plan()).toBe('');

    for (let session = 0; session < 2; session++) {
      await claude(box, [missing], { cwd, args: ['--allowedTools', 'Read', '--add-dir', checkout] });
      await settled(box);
    }
    expect(box.plan().match(/^## Evolution Ticket #\d+$/gm)).toEqual(['## Evolution Ticket #1']);
    expect(box.plan()).toContain('`src/session.ts`');
    expect(box.plan()).toContain('- **Cumulative count**: 3 episodes in 3 sessions');
    expect(await box.json(['doctor'])).toMatchObject({ state: 'active', faults: [] });
  });

  test('a painless session adds nothing to the context or to git status, and loses no search', async () => {
    const box = await sandbox(FILES).init();
    box.commit();
    const parallelMisses = ['', '-i ', '-l '].map((flag) => shell(`grep -r ${flag}nowhere src`));
    const { requests } = await claude(box, [
      shell('cd src && grep -rn login .'),
      { name: 'Read', input: { file_path: box.path('src/auth.ts') } },
      shell('cd .. && ls'),
      parallelMisses,
      shell('grep -rn db src'),
    ]);
    await settled(box);
    expect(requests.at(-1).text).not.toContain('spiral-atlas: ');
    expect(requests.at(-1).text).not.toContain('hook additional context');
    expect(box.git('status', '--porcelain')).toBe('');
    expect(box.history().map(({ scope }) => scope)).toEqual(Array(5).fill(['src']));
    expect((await box.json(['status'])).pains).toEqual([]);
  });

  test("a subagent's searches have a window of their own, and a scan finds what the hooks found", async () => {
    const box = await sandbox(FILES).init();
    const agent = {
      name: 'Agent',
      input: { description: 'look', prompt: 'HELPER', subagent_type: 'general-purpose', run_in_background: false },
    };
    await claude(box, [shell('grep -rn sessionStore .'), agent], {
      subagents: {
        HELPER: [
          shell('grep -rn sessionStore src'),
          shell('grep -rni session_store .'),
          shell('rg sessionStore .'),
          shell('cat src/nope.ts'),
        ],
      },
    });
    await settled(box);
    const summary = ({ pains }) => pains.map(({ kind, key, wasted }) => [kind, key, wasted]);
    expect(summary(await box.json(['status']))).toEqual([
      ['empty-search', expect.stringMatching(/^session_?store$/i), 3],
      ['dead-path', 'src/nope.ts', 1],
    ]);
    expect(summary(await box.json(['scan']))).toEqual(summary(await box.json(['status'])));
  });

  test('a project without init is left untouched, though the plugin is installed', async () => {
    const box = await sandbox(FILES).init();
    const other = join(box.base, 'other');
    box.git('clone', '-q', box.root, other);
    const before = box.snapshot(other);
    await claude(box, [shell('grep -rn nowhere .'), shell('cat nope')], { cwd: other });
    expect(box.snapshot(other)).toEqual(before);
  });

  test.each([[[]], [['--settings']]])('the agent reaches our command after init %s', async (flags) => {
    const box = await sandbox(FILES).init(...flags);
    await claude(box, [shell('spiral-atlas wrong "usa pnpm, no npm"')]);
    await settled(box);
    expect(box.plan()).toContain('usa pnpm, no npm');
  });

  test('the installed plugin passes validation', async () => {
    const box = await sandbox().init();
    expect((await runHost(box, ['plugin', 'validate', box.plugin])).stdout).toMatch(/Validation passed/);
  });
});
