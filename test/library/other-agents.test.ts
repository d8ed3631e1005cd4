import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { discoveryWorkflow } from '../../lib/install/schedule/workflows.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { ENTRY, skillText, stored, withSkills } from '../support/skills.ts';

const skills = (box, ...args) => box.atlas(['skills', ...args]);
const POLICY = 'policy:\n  allow_implicit_invocation: false\n';
const frontmatterOf = (text) => parse(text.split(/^---$/m)[1]);

describe('a patch', () => {
  const SETTINGS = `disable-model-invocation: yes
disallowed-tools: Write Edit
allowed-tools: Bash(git log *)
context: fork
paths: ["deploy/**"]
hooks:
  PreToolUse:
    - hooks:
        - { type: command, command: "\${CLAUDE_SKILL_DIR}/guard.sh", timeout: 10 }
`;
  async function patched(extra, files = {}) {
    const box = await withSkills();
    for (const [path, text] of Object.entries({ 'SKILL.md': skillText('deploy', { extra }), ...files }))
      box.write(`../deploy/${path}`, text);
    await skills(box, 'add', box.path('../deploy'));
    const { stdout } = await box.atlas(['skills', 'patch', 'deploy', ...ENTRY], { input: 'Use staging.' });
    expect(stdout).toMatch(/^(?!.*loosens).*Proposed/s);
    return box;
  }

  test("keeps its base's settings in every mirror", async () => {
    const box = await patched(SETTINGS);
    expect((await skills(box, 'promote', 'deploy-patch')).stdout).not.toContain('loosens');
    expect(frontmatterOf(box.read('.claude/skills/deploy-patch/SKILL.md'))).toMatchObject(
      parse(SETTINGS.replace('/guard', '/../../../.atlas/skills/deploy/guard')),
    );
    expect(box.read('.agents/skills/deploy-patch/agents/openai.yaml')).toBe(POLICY);
  });

  test("keeps its base's policy for Codex", async () => {
    const box = await patched('', { 'agents/openai.yaml': POLICY });
    await skills(box, 'promote', 'deploy-patch');
    expect(box.read('.agents/skills/deploy-patch/agents/openai.yaml')).toBe(POLICY);
  });

  test('is named when an update of its base adds a restriction', async () => {
    const box = await patched('');
    await skills(box, 'promote', 'deploy-patch');
    box.write('../deploy/SKILL.md', skillText('deploy', { extra: 'disable-model-invocation: true\n' }));
    await skills(box, 'add', box.path('../deploy'), '--name', 'deploy');
    const { stdout } = await skills(box, 'promote', 'deploy', '--validation-prompt', 'Deploy');
    expect(stdout).toMatch(/deploy-patch\/SKILL\.md.*lets the model start it/);
  });

  test('shows what it loosens', async () => {
    const box = await patched(SETTINGS);
    const looser = 'disallowed-tools: Write\nallowed-tools: Bash(git push *)\n';
    box.write(
      stored('deploy-patch'),
      box.read(stored('deploy-patch')).replace(/(?<=^description.*\n)[\s\S]*?(?=^metadata)/m, looser),
    );
    for (const command of ['lint', 'promote'])
      expect((await skills(box, command, 'deploy-patch')).stdout.match(/(?<=loosens deploy: it ).*?(?=\. )/g)).toEqual([
        'lets the model start it',
        'no longer bars `Edit`',
        'grants `Bash(git push *)`',
        'applies to more paths',
        'drops or changes its `context`',
        'drops or changes its `hooks`',
      ]);
  });
});

test('Codex is told which skills only the user starts, for as long as that holds', async () => {
  const extra = 'disable-model-invocation: On\n';
  const box = await withSkills({ a: { extra }, b: { extra } });
  box.write('.atlas/skills/b/agents/openai.yaml', 'interface:\n  display_name: B\n');
  await skills(box, 'sync');
  expect(box.read('.agents/skills/a/agents/openai.yaml')).toBe(POLICY);
  expect(box.read('.agents/skills/b/agents/openai.yaml')).toBe(`interface:\n  display_name: B\n${POLICY}`);
  expect([(await skills(box, 'verify-sync')).status, existsSync(box.path('.claude/skills/a/agents'))]).toEqual([
    0,
    false,
  ]);
  box.write(stored('a'), skillText('a'));
  expect([(await skills(box, 'sync')).status, existsSync(box.path('.agents/skills/a/agents'))]).toEqual([0, false]);
});

test("a skill in a category folder is named, and a plugin's is not", async () => {
  const box = await withSkills();
  box.write('.claude/skills/ops/deploy/SKILL.md', skillText('deploy'));
  box.write('.atlas/skills/a/b/notes/skill.md', skillText('notes'));
  box.write('.claude/skills/kit/.claude-plugin/plugin.json', '{}');
  box.write('.claude/skills/kit/skills/loaded/SKILL.md', skillText('loaded'));
  for (const command of [['lint'], ['list'], ['adopt', '--all'], ['sync'], ['verify-sync']]) {
    const { status, stdout } = await skills(box, ...command);
    expect(stdout).toMatch(/a\/b\/notes.*inside the folder `a\/b`.*ops\/deploy.*inside the folder `ops`/s);
    expect([status, stdout.includes('kit/')]).toEqual([0, false]);
  }
  for (const command of [
    ['lint', box.path('.claude/skills')],
    ['lint', 'deploy'],
    ['adopt', 'deploy'],
  ])
    expect((await skills(box, ...command)).stdout).toContain('Move `deploy` up, out of `ops`.');
});

describe('the rules reach other agents', () => {
  const RULES = '.agents/skills/retrieval-methodology/SKILL.md';

  test('straight after init, and after a change to --settings', async () => {
    const box = await sandbox().init();
    expect([(await skills(box, 'verify-sync')).status, existsSync(box.path(RULES))]).toEqual([0, true]);
    expect((await box.atlas(['init', '--settings', '--yes'])).stdout).not.toContain('keep ');
    expect(box.read('.claude/skills/retrieval-methodology/SKILL.md')).not.toContain('atlas-mirror');
    expect((await skills(box, 'verify-sync')).status).toBe(0);
  });

  test('as copies, after a healing and its retirement, even if one mirror is blocked', async () => {
    const box = await sandbox({ '.atlas/config.yaml': 'skills:\n  mode: full\n', '.github': '' }).init();
    const id = '0123456789';
    const earlier = `Rule 1: When running the tests, use \`npm t\`, never \`jest\`. Source: L2, 2026-01-01. <!-- pain: ${id} -->`;
    box.write(stored('retrieval-methodology'), `${box.read(stored('retrieval-methodology'))}\n${earlier}\n`);
    const rule = 'When running the unit tests, use `npm run unit`, never `npm run test:unit`';
    expect(await box.atlas(['heal', id, '--rule', rule])).toMatchObject({ status: 0, stderr: '' });
    expect(box.read(RULES)).toContain(rule);
    await box.atlas(['lessons', 'retire', id]);
    expect(box.read(RULES)).not.toContain(rule);
  });
});

test('a workflow that proposes may create labels', () => {
  expect(parse(discoveryWorkflow('github', false).text).jobs.discover.permissions.issues).toBe('write');
});
