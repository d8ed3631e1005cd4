// What the hooks learn from a failure and its repair, and what they stop saying.
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, bashFails, edit, failing, miss, prompt, together, tool, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { episodesOf } from '../support/observed.ts';
import { brief, inSessions, NO_TRIALS } from '../support/sessions.ts';

async function project(files = undefined) {
  const box = await sandbox(files).init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  return box;
}

async function taught(steps, files = undefined) {
  const box = await project(files);
  await inSessions(box, 2, steps);
  return box;
}

async function endedSession(box, session, steps) {
  writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start: Date.now() + 1000 });
  await box.deliver(['SessionEnd'], { session });
}

const missingScript = (command, name) => bashFails(command, `npm error Missing script: "${name}"`);
const needsVariable = () => [
  bashFails('npm test', 'Error: LOG_LEVEL is not set'),
  bash('LOG_LEVEL=info npm test', '3 passed'),
];

describe('a lesson about a script', () => {
  test('is verified against the scripts alone, however the manifest was saved', async () => {
    const box = await taught(() => [missingScript('npm run jest', 'jest')], {
      'package.json': JSON.stringify({ devDependencies: { jest: '30' } }),
    });
    expect(await brief(box)).toContain('`npm` has no script `jest`.');
    box.write('package.json', '\ufeff{\r\n"scripts": {"jest": "jest"}\r\n}\r\n');
    expect(await brief(box)).toBe('');
  });

  test.each(['web', 'apps/site'])('is verified in its workspace, named as %s', async (workspace) => {
    const box = await taught(() => [missingScript(`npm run lint -w ${workspace}`, 'lint')], {
      'package.json': JSON.stringify({ scripts: { lint: 'x' } }),
      'apps/site/package.json': JSON.stringify({ name: '@shop/web' }),
    });
    expect(await brief(box)).toContain(`In \`${workspace}\`, \`npm\` does not find the script \`lint\`.`);
    box.write('apps/site/package.json', JSON.stringify({ name: '@shop/web', scripts: { lint: 'x' } }));
    expect(await brief(box)).toBe('');
  });

  test('does not take the next script for the repair', async () => {
    const box = await taught(() => [missingScript('npm run typecheck', 'typecheck'), bash('npm run build', 'built')]);
    expect(await brief(box)).toMatch(/- `npm` has no script `typecheck`\.$/);
  });
});

test('an install is advised only while it is needed, in one line for all of its symptoms', async () => {
  const fresh = (script, program) => [
    prompt('Go on.'),
    bashFails(`npm run ${script}`, `sh: 1: ${program}: not found`, 127),
    bash('npm install', 'added 12 packages'),
    bash(`npm run ${script}`, 'done'),
  ];
  const box = await taught(() => [...fresh('build', 'tsc'), ...fresh('lint', 'eslint')]);
  expect(await brief(box)).toMatch(/:\n- `npm run \w+`, `npm run \w+` failed until `npm install` had run\.$/);
  box.write('node_modules/a/index.js', '');
  expect(await brief(box)).toBe('');
  rmSync(box.path('node_modules'), { recursive: true });
  expect(await brief(box)).toContain('npm install');
});

test('a repair that is not near-identical needs two sessions', async () => {
  const failure = () => bashFails('make api', 'error: the schema is out of date');
  const repaired = () => [failure(), bash('make schema', 'done'), bash('make api', 'done')];
  const box = await project();
  await inSessions(box, 1, () => [failure()]);
  await inSessions(box, 1, repaired);
  expect(await brief(box)).not.toContain('schema');
  await inSessions(box, 1, repaired);
  expect(await brief(box)).toContain('`make api` failed until `make schema` had run.');
});

test('using the repair confirms a lesson, and passing without it contradicts it', async () => {
  const box = await taught(needsVariable);
  await endedSession(box, 'heeds', [bash('LOG_LEVEL=info npm test', '3 passed')]);
  expect((await box.json(['lessons'])).lessons).toMatchObject([
    { state: 'active', confirmations: 3, contradictions: 0 },
  ]);
  await endedSession(box, 'later', [bash('npm test', '3 passed')]);
  expect((await box.json(['lessons'])).lessons).toMatchObject([{ retirement: { cause: 'contradicted' } }]);
});

test('advice that was seen to fail is withdrawn', async () => {
  const box = await taught(needsVariable);
  expect(await brief(box)).toContain('LOG_LEVEL=info');
  await inSessions(box, 1, () => [bashFails('LOG_LEVEL=info npm test', 'Error: LOG_LEVEL is not set')]);
  expect(await brief(box)).not.toContain('LOG_LEVEL');
});

test('a lesson about a skill goes once the skill is there', async () => {
  const box = await taught(() => [failing('Skill', { skill: 'commit' }, 'Unknown skill: commit')]);
  expect(await brief(box)).toContain('There is no skill `commit`.');
  box.write('.claude/commands/commit.md', 'Commit.');
  expect(await brief(box)).toBe('');
});

test('a way round a guard is told to the user, once, and to no agent', async () => {
  const box = await taught(() => [
    bashFails('git add notes/a.md', 'The following paths are ignored by one of your .gitignore files:\nnotes'),
    bash('git add -f notes/a.md'),
  ]);
  const [reply] = await box.deliver(['SessionStart'], { session: 'third', source: 'startup' });
  expect(reply.systemMessage).toContain('In 2 sessions the agent then forced it through.');
  expect(reply.hookSpecificOutput.additionalContext).not.toMatch(/-f\b|force/);
  expect(JSON.stringify(await box.deliver(['SessionStart'], { session: 'fourth', source: 'startup' }))).not.toContain(
    'forced',
  );
  expect((await box.atlas(['status'])).stdout).toContain('`git add -f notes/a.md`. No agent is taught that.');
});

test('a failing test is taken back once an edit makes it pass', async () => {
  const box = await project();
  await box.deliver([bashFails('npm test', 'AssertionError: expected 3 to equal 7\n1 failed')]);
  expect((await box.json(['status'])).episodes).toBe(1);
  await box.deliver([edit(box.path('src/auth.ts')), bash('npm test', '1 passed')]);
  expect((await box.json(['status'])).episodes).toBe(0);
});

test("a hook's denial, which no hook is told of, comes from the transcript; a person's refusal is no pain", async () => {
  const box = await project();
  for (const session of ['a', 'b'])
    await endedSession(box, session, [
      failing('Bash', { command: 'terraform apply' }, 'Hook PreToolUse:Bash denied this tool'),
      failing('Bash', { command: 'git push' }, "The user doesn't want to proceed with this tool use."),
    ]);
  expect(await brief(box)).toMatch(/:\n- A hook here denied `terraform apply`\.$/);
});

test('calls that the host cancelled are the waste of the one that failed', () => {
  const cancelled = () =>
    failing('Bash', { command: 'ls' }, '<tool_use_error>Sibling tool call errored</tool_use_error>');
  const steps = together(bashFails('gh pr diff --stat', 'unknown flag: --stat'), cancelled(), cancelled());
  expect(episodesOf(steps)).toMatchObject([{ kind: 'bad-command', wasted: 3, calls: [steps[0].id] }]);
});

test('a search server that crashes once after each of four prompts is down, and the diagnosis has the error', async () => {
  const box = await project();
  const crash = () => failing('mcp__docs__search', { query: 'x' }, 'Error: the index is offline');
  await box.deliver([1, 2, 3, 4].flatMap(() => [prompt('Try again.'), crash(), tool('TodoWrite', {}, {})]));
  expect((await box.atlas(['diagnose'])).stdout).toContain('The error: `Error: the index is offline`');
});

test('searches for a common word are recorded, but are not ranked and get no ticket', async () => {
  const box = await project();
  await inSessions(box, 3, () =>
    ['src', 'lib', '.'].map((folder, at) => miss(`grep -r${'nil'[at]} workspace ${folder}`)),
  );
  const { pains, tickets } = await box.json(['status']);
  expect([pains, tickets]).toMatchObject([[{ kind: 'empty-search', sessions: 3, minor: true }], []]);
  expect((await box.atlas(['status'])).stdout).not.toContain('workspace');
});
