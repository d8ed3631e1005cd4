// The versions, settings and other programs that a user's machine may have.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ignoredAmong } from '../../lib/git/ignore-rules.ts';
import { isTracked } from '../../lib/git/queries.ts';
import { managedBlock } from '../../lib/hosts/claude-code/managed-settings.ts';
import { checkManagedSettings, checkVersions } from '../../lib/install/machine-checks.ts';
import { isSupportedNode } from '../../lib/util/node-version.ts';
import { inProcess } from '../support/in-process.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { outputOf, PACKAGE } from '../support/sandbox.ts';

const SETTINGS = '.claude/settings.json';
const within = (box, env, work) => {
  let result = null;
  return inProcess(async () => (result = await work()), { cwd: box.root, env: { ...box.env, ...env } }).then(
    () => result,
  );
};

describe('versions', () => {
  test.each([
    [{}, 'ok', 'Claude Code 2.1.187, Node 22.3.0, git 2.34.0.'],
    [{ claude: '2.1.186 (Claude Code)' }, 'warn', 'cannot keep your API key'],
    [{ claude: '2.1.99 (Claude Code)' }, 'fail', 'too old to load our plugin'],
    [{ claude: 'what?' }, 'ok', 'gave no answer'],
    [{ node: 'v18.20.8' }, 'fail', 'do nothing on it'],
    [{ git: 'git version 2.9.5 (Apple Git-1)' }, 'warn', '2.34 or later'],
  ])('%j is %s', async (answers, result, detail) => {
    const box = sandbox();
    const all = { claude: '2.1.187 (Claude Code)', node: 'v22.3.0', git: 'git version 2.34.0.windows.1', ...answers };
    for (const [name, answer] of Object.entries(all)) box.program(name, `echo '${answer}'`);
    expect(await within(box, {}, checkVersions)).toEqual([{ result, detail: expect.stringContaining(detail) }]);
  });

  test('an old Node gets one sentence from the command, and nothing from a hook', async () => {
    expect(['20.15.1', '20.16.0', '21.7.3', '22.2.0', '22.3.0', '24.0.0'].filter(isSupportedNode)).toEqual([
      '20.16.0',
      '22.3.0',
      '24.0.0',
    ]);
    const box = await sandbox().init();
    box.write('../old.cjs', "Object.defineProperty(process.versions, 'node', { value: '18.20.8' });");
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(box.path('../old.cjs'))}` };
    const before = box.snapshot();
    const sentence = `atlas: This needs Node 20.16, or 22.3 or later, and ${process.execPath} is 18.20.8.\n`;
    expect(await box.run(['status'], { env })).toEqual({ status: 2, stdout: '', stderr: sentence });
    expect(await box.builtHook(box.payload('SessionStart'), { env })).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(box.snapshot()).toEqual(before);
  });

  test.each(['LITERAL', 'GLOB', 'ICASE'])('git answers under GIT_%s_PATHSPECS', async (kind) => {
    const box = sandbox({ '.gitignore': '*.log\n' });
    const ask = () => [ignoredAmong(box.root, ['a.log']).length, isTracked(box.root, '.gitignore')];
    expect(await within(box, { [`GIT_${kind}_PATHSPECS`]: '1' }, ask)).toEqual([1, true]);
  });
});

describe('managed settings', () => {
  const SKILLS_FOLDER = [{ source: 'skills-dir' }];
  test.each([
    [{ disableAllHooks: true }, 'plugin marketplace settings'],
    [{ allowManagedHooksOnly: true }, 'plugin marketplace settings'],
    [{ allowManagedHooksOnly: true, enabledPlugins: { 'spiral-atlas@spiral-atlas': true } }, 'plugin settings'],
    [{ strictKnownMarketplaces: [{ source: 'pathPattern', pathPattern: '.*' }] }, 'plugin'],
    [{ strictKnownMarketplaces: SKILLS_FOLDER, allowManagedHooksOnly: false }, ''],
    [{ blockedMarketplaces: SKILLS_FOLDER }, 'plugin'],
    [{ strictPluginOnlyCustomization: true }, 'plugin settings'],
    [{ strictPluginOnlyCustomization: ['mcp'] }, ''],
  ])('%j blocks: %s', (managed, kinds) => {
    expect(['plugin', 'marketplace', 'settings'].filter((kind) => managedBlock(managed, kind)).join(' ')).toBe(kinds);
  });

  test('are read with their drop-ins, and a broken file is only a warning', async () => {
    const box = await sandbox().init();
    const check = () => within(box, {}, () => checkManagedSettings(box.root, box.path('../policy')));
    expect(await check()).toEqual([]);
    box.write('../policy/managed-settings.json', '{"strictKnownMarketplaces": []}');
    expect(await check()).toEqual([{ result: 'fail', detail: expect.stringContaining('atlas init --settings') }]);
    box.write('../policy/managed-settings.d/10.json', JSON.stringify({ strictKnownMarketplaces: SKILLS_FOLDER }));
    expect(await check()).toEqual([]);
    box.write('../policy/managed-settings.d/20.json', '{');
    expect(await check()).toMatchObject([{ result: 'warn' }]);
  });
});

describe("hooks in the project's settings", () => {
  test('are silent, and record nothing, when Copilot CLI runs their command', async () => {
    const box = await sandbox().init('--settings');
    const { hooks } = JSON.parse(box.read(SETTINGS));
    const before = box.snapshot();
    const env = { ...box.env, CLAUDE_PROJECT_DIR: box.root, COPILOT_CLI: '1' };
    const run = (command, payload) =>
      outputOf(spawn(command, { shell: true, cwd: box.root, env }), JSON.stringify({ ...payload, cwd: box.root }));
    const replies = [];
    for (const payload of box.records(join(PACKAGE, 'test/fixtures/copilot-payloads.jsonl')))
      for (const {
        hooks: [{ command }],
      } of hooks[payload.hook_event_name].slice(0, 2))
        replies.push(await run(command, payload));
    expect(replies).toEqual(Array(6).fill({ status: 0, stdout: '', stderr: '' }));
    expect(box.snapshot()).toEqual(before);
    // A Claude Code that was started from Copilot's shell inherits the variable.
    await run(hooks.SessionStart[0].hooks[0].command, box.payload('SessionStart'));
    expect(box.snapshot()).not.toEqual(before);
  });

  test.each([[['init', '--yes']], [['init', '--settings', '--yes']], [['uninstall', '--yes']]])(
    'of the earlier form are known to %j',
    async (args) => {
      const theirs = {
        hooks: { Stop: [{ hooks: [{ type: 'command', command: 'ls .claude/spiral-atlas/dist/hook.cjs' }] }] },
      };
      const box = await sandbox({ [SETTINGS]: JSON.stringify(theirs, null, 2) }).init('--settings');
      const current = box.read(SETTINGS);
      const earlier = (_, hook) => {
        const { type, command, bash, powershell: __, ...rest } = hook;
        return bash ? { type, command: 'node', args: command.replaceAll('"', '').split(' ').slice(1), ...rest } : hook;
      };
      box.write(SETTINGS, JSON.stringify(JSON.parse(current, earlier), null, 2));
      if (args[0] === 'uninstall') expect((await box.atlas(['doctor'])).stdout).toContain('crashes under Copilot CLI');
      await box.atlas(args);
      expect(box.read(SETTINGS)).toBe(args[0] === 'init' ? current : JSON.stringify(theirs, null, 2));
    },
  );
});
