import { describe, expect, test } from 'vitest';
import { claude, settled, shell } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { command, realCodex, script } from '../../support/real-codex.ts';
import { NO_TRIALS } from '../../support/sessions.ts';
import { CODEX } from '../../support/tools.ts';

const MAP_PATH = '.atlas/ARCHITECTURE_MAP.md';
const FILES = {
  'src/auth/session.ts': 'export function login() {}\n',
  'CLAUDE.md': '# Shop\n',
  [MAP_PATH]: '# Map\n\n## Authentication\n<!-- sources: src/auth/ -->\nLogin is in src/auth.\n',
};
const WRONG_TURN = ['cat lib/session.ts', 'cat src/auth/session.ts'];
const LESSON = '`lib/session.ts` does not exist; use `src/auth/session.ts`';
/** One of the bundled models, which call their tools from JavaScript. */
const CODE_MODE_MODEL = 'gpt-6.3-astra';

async function project() {
  const box = sandbox(FILES);
  const codex = await realCodex(box);
  await box.init('--codex');
  box.write('.atlas/config.yaml', NO_TRIALS);
  return { box, codex };
}

describe.skipIf(!CODEX)('in real Codex', () => {
  test('a mistake made once under each agent is one pain, and the next session of each is told', async () => {
    const { box, codex } = await project();
    await codex.trustHooks();
    expect((await codex.session(WRONG_TURN.map(command))).join()).not.toContain(LESSON);
    await settled(box);
    expect((await claude(box, WRONG_TURN.map(shell))).requests[0].text).not.toContain(LESSON);
    await settled(box);
    const once = [{ kind: 'dead-path', count: 2, sessions: 2, hosts: ['claude-code', 'codex'] }];
    expect((await box.json(['status'])).pains).toMatchObject(once);
    expect((await box.json(['scan', '--import'])).imported).toBe(0);

    expect((await claude(box, [])).requests[0].text).toContain(LESSON);
    await settled(box);
    const [first] = await codex.session([]);
    expect(first).toContain(LESSON);

    // Once it is fixed, each agent has it from a file, and neither from the brief.
    await box.atlas(['fix', '--yes']);
    await box.atlas(['remember', '--personal', 'Answer in German']);
    for (const text of [(await codex.session([]))[0], (await claude(box, [])).requests[0].text]) {
      expect(text.split(LESSON)).toHaveLength(2);
      expect(text).not.toContain('from earlier sessions here');
      expect(text).toContain('Answer in German');
    }
    await settled(box);
    expect(await box.json(['doctor'])).toMatchObject({ state: 'active', faults: [] });
  });

  test('hooks wait for trust, which doctor reads as Codex does; then they serve a model in code mode', async () => {
    const { box, codex } = await project();
    await codex.session([command('ls')]);
    expect(await box.json(['doctor'])).toMatchObject({ state: 'untrusted', lastHook: null });
    await codex.trustHooks();
    await box.init('--codex');
    expect(await codex.hooks()).toMatchObject({ warnings: [], hooks: Array(6).fill({ trustStatus: 'trusted' }) });
    expect((await box.json(['doctor'])).state).toBe('never-fired');

    const cells = WRONG_TURN.map((cmd) => script(`text(await tools.exec_command(${JSON.stringify({ cmd })}))`));
    for (let session = 0; session < 2; session++) await codex.session(cells, CODE_MODE_MODEL);
    const patch = '*** Begin Patch\n*** Add File: src/auth/new.ts\n+export {};\n*** End Patch';
    const more = [
      script(`await tools.apply_patch(${JSON.stringify(patch)})`),
      script(`text(await tools.exec_command({ cmd: "cat ${MAP_PATH}" }))`),
    ];
    const requests = await codex.session([...cells, ...more], CODE_MODE_MODEL);
    expect(requests[1]).toContain(`Known here: ${LESSON}`);
    expect(requests.at(-1)).toContain('[STALE]');
    expect(box.plan()).toContain('lib/session.ts');
    expect((await box.json(['status'])).pains).toContainEqual(expect.objectContaining({ kind: 'dead-path', count: 3 }));

    const file = `${box.home}/.codex/hooks.json`;
    box.write(file, box.read(file).replace('"timeout": 60', '"timeout": 61'));
    expect((await codex.hooks()).hooks.filter(({ trustStatus }) => trustStatus === 'modified')).toHaveLength(1);
    expect((await box.atlas(['doctor'])).stdout).toContain('1 is modified');
  });
});
