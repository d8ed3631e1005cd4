import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bashFails } from '../../support/calls.ts';
import { claude, readFile, settled, shell, waitFor } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { NO_TRIALS } from '../../support/sessions.ts';

const MAP_PATH = '.atlas/ARCHITECTURE_MAP.md';
const FILES = {
  'src/auth/session.ts': 'export function login() {}\n',
  'src/middleware.ts': 'export {};\n',
  [MAP_PATH]: '# Map\n\n## Authentication\n<!-- sources: src/auth/ -->\nLogin is in src/routes.\n',
};

async function project(...flags) {
  const box = await sandbox(FILES).init(...flags);
  box.write('.atlas/config.yaml', NO_TRIALS);
  return box;
}

describe('in real Claude Code', () => {
  test('two sessions that fail and recover teach the third and its subagent, until the path is gone', async () => {
    const box = await project();
    const lesson = '`lib/session.ts` does not exist; use `src/auth/session.ts`';
    for (let session = 0; session < 2; session++) {
      const { requests } = await claude(
        box,
        ['lib/session.ts', 'src/auth/session.ts'].map((path) => readFile(box.path(path))),
      );
      expect(requests[0].text).not.toContain(lesson);
      await settled(box);
    }
    const agent = {
      name: 'Agent',
      input: { description: 'look', prompt: 'HELPER', subagent_type: 'general-purpose', run_in_background: false },
    };
    const { requests } = await claude(box, [agent], { subagents: { HELPER: [] } });
    for (const name of ['main', 'HELPER'])
      expect(requests.find(({ thread }) => thread === name).text).toContain(lesson);
    await settled(box);

    rmSync(box.path('src/auth/session.ts'));
    expect((await claude(box, [])).requests[0].text).not.toContain('lib/session.ts');
    await settled(box);
  });

  test.each(['; echo rc=$?', ' 2>&1 | tail -5'])(
    'with the exit status hidden by %j, two sessions find that the tests need a variable, and the third is told',
    async (hiding) => {
      const box = await project();
      box.write('package.json', JSON.stringify({ scripts: { test: 'node check.js' } }));
      box.write(
        'check.js',
        "if (!process.env.LOG_LEVEL) { console.error('Error: no log level was given'); process.exit(1); }\nconsole.log('3 passed');\n",
      );
      const lesson = '`npm test` failed until run with `LOG_LEVEL=info` in front.';
      for (let session = 0; session < 2; session++) {
        const commands = [`npm test${hiding}`, 'cat check.js', `LOG_LEVEL=info npm test${hiding}`];
        const { requests } = await claude(box, commands.map(shell));
        expect(requests[0].text).not.toContain(lesson);
        expect(requests.at(-1).text).toContain('3 passed');
        await settled(box);
      }
      expect((await claude(box, [])).requests[0].text).toContain(lesson);
      await settled(box);
    },
  );

  test.each([[[]], [['--settings']]])(
    'after init %s, a stale section is healed by the skill’s own command, unprompted, and a clone gains the rule',
    async (flags) => {
      const box = await project(...flags);
      box.write('src/auth/session.ts', 'export function signIn() {}\n');
      const idIn = ({ text }) => /pain ([0-9a-f]{10})/.exec(text)[1];
      // The command comes out of the skill's text, as it reached the model.
      const healCommand = (request) =>
        JSON.parse(`"${/spiral-atlas heal <id> --rule 'When searching[^"]*?\\n *EOF/.exec(request.text)[0]}"`)
          .replace(/^ +/gm, '')
          .replace('<id>', idIn(request));
      const { result, requests } = await claude(
        box,
        [
          readFile(box.path(MAP_PATH)),
          ...waitFor('spiral-bootstrap skill can heal', [
            { name: 'Skill', input: { skill: 'spiral-bootstrap' } },
            shell('spiral-atlas status'),
            (request) => shell(`spiral-atlas why ${idIn(request)}`),
            shell("spiral-atlas map show 'Authentication'"),
            (request) => shell(healCommand(request)),
          ]),
        ],
        { args: [] },
      );
      await settled(box);
      expect(result.permission_denials).toEqual([]);
      expect(requests.at(-1).text).toMatch(/Resolved [0-9a-f]{10}\./);
      expect(box.read(MAP_PATH)).toMatch(/## Authentication\n.*\n.*\nLogin and logout are in/);

      box.commit();
      const clone = join(box.base, 'clone');
      box.git('clone', '-q', box.root, clone);
      const fresh = await claude(box, [], { cwd: clone });
      expect(fresh.requests[0].text).toContain('Rule 1: When searching for login code, use `src/auth/`');
      await settled(box, clone);
    },
  );

  test('the agent cannot approve a recovery, by the command or through a session of its own', async () => {
    const box = await project();
    await box.deliver(['a1', 'b2', 'c3'].map((term) => bashFails(`rg term${term} src`, 'Segmentation fault', 139)));
    await box.deliver(['SessionEnd']);
    const { id } = (await box.json(['diagnose'])).diagnoses[0].options[1];

    const asked = await claude(box, [shell(`spiral-atlas approve ${id}`)], { args: [] });
    expect(asked.result.permission_denials).toHaveLength(1);
    const allowed = await claude(box, [shell(`echo y | spiral-atlas approve ${id}`)]);
    expect(allowed.requests.at(-1).text).toContain('Only you can approve');
    // A nested session inherits the environment of an interactive one.
    const nested = await claude(box, [], { prompt: `/atlas approve ${id}`, env: { CLAUDE_CODE_ENTRYPOINT: 'cli' } });
    expect(nested.requests[0].text).toContain('nothing was approved');
    await settled(box);
    expect((await box.atlas(['diagnose', '--approved'])).status).toBe(1);
  });

  test('the model is shown our open skills only, in under 1,000 characters', async () => {
    const box = await project();
    const { requests } = await claude(box, []);
    await settled(box);
    const listed = requests[0].text.match(/(?<=\\n- spiral-atlas-skills:).*?(?=\\n)/g);
    expect(listed.map((line) => line.split(':')[0]).sort()).toEqual([
      'operating-autonomously',
      'retrieval-methodology',
      'skill-discovery-loop',
      'skill-resolve',
      'spiral-bootstrap',
    ]);
    expect(listed.join('').length).toBeLessThan(1000);
  });
});
