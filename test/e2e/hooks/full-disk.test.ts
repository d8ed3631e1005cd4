import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectAround } from '../../../lib/project/find-project.ts';
import { trialLog } from '../../../lib/remedies/trials/trial-log.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { PACKAGE } from '../../support/sandbox.ts';
import { brief, inSessions, METHODOLOGY, NO_TRIALS, wrongTurn } from '../../support/sessions.ts';

const LESSON = '`lib/auth.ts` does not exist; use `src/auth.ts`.';
const RULE = 'Rule 1: When running tests, use `make unit`, never `make test`.';

async function taught() {
  const box = await sandbox().init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  box.write(METHODOLOGY, `${RULE}\n`);
  box.write('.atlas/ARCHITECTURE_MAP.md', '## Auth\n<!-- sources: src/auth.ts -->\nLogs in.\n');
  await inSessions(box, 3, () => wrongTurn(box));
  return { box, project: projectAround(box.root) };
}

async function startOnFullDisk(box, event, fields, env) {
  const NODE_OPTIONS = `--require "${join(PACKAGE, 'test/support/full-disk.cjs')}"`;
  const options = { from: box.plugin, env: { NODE_OPTIONS, CLAUDE_ENV_FILE: join(box.base, 'env'), ...env } };
  const { status, stdout, stderr } = await box.runHook(box.payload(event, fields), options);
  expect(status).toBe(0);
  return { text: JSON.parse(stdout || '{}').hookSpecificOutput?.additionalContext, hasStruck: stderr === 'full' };
}

test.each([
  ['SessionStart', 'one write fails', {}],
  ['SessionStart', 'the disk fills up', { FULL_STAYS: '1' }],
  ['SubagentStart', 'the disk fills up', { FULL_STAYS: '1' }],
])('%s gives the brief wherever %s', { timeout: 120_000 }, async (event, _, env) => {
  const { box, project } = await taught();
  const whole = await brief(box);
  expect(whole).toContain(LESSON);
  expect(whole).toContain(RULE);
  let at = 0;
  for (let hasStruck = true; hasStruck; ) {
    // Each start has all of its writing to do.
    for (const path of [project.local('cache'), project.local('announced.json'), box.path('.git/info/exclude')])
      rmSync(path, { recursive: true, force: true });
    box.write('src/auth.ts', `changed ${++at}\n`);
    const run = await startOnFullDisk(box, event, { session: `full-${at}` }, { ...env, FULL_AT: String(at) });
    expect(run.text, `write ${at}`).toBe(whole);
    hasStruck = run.hasStruck;
  }
  expect(at).toBeGreaterThan(15);
  expect(await brief(box)).toBe(whole);
});

test('a fresh clone gets its rules although the private folder cannot be made', async () => {
  const box = await sandbox().init();
  box.write(METHODOLOGY, `${RULE}\n`);
  rmSync(projectAround(box.root).local(), { recursive: true });
  for (const event of ['SessionStart', 'SubagentStart'])
    expect((await startOnFullDisk(box, event, {}, { FULL_AT: '1', FULL_STAYS: '1' })).text).toContain(RULE);
});

test('a session that could not enter the trial at its start never does', async () => {
  const { box, project } = await taught();
  const session = 'late';
  await startOnFullDisk(box, 'SessionStart', { session, source: 'startup' }, { FULL_AT: '1', FULL_STAYS: '1' });
  expect(await brief(box, { session, source: 'compact' })).toContain(LESSON);
  await box.deliver([wrongTurn(box), 'SessionEnd'], { session });
  expect(
    trialLog(project)
      .read()
      .filter(({ type }) => type === 'start'),
  ).toEqual([]);
});

test('a file that cannot be read costs only its own part of the brief', async () => {
  const { box, project } = await taught();
  const spoil = (path) => {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(join(path, 'in the way'), { recursive: true });
  };
  const told = async () => [await brief(box), ...(await box.told(['SubagentStart'], { session: `sub-${++runs}` }))];
  let runs = 0;
  const whole = await told();
  const others = ['.atlas/overnight-plan.md', '.atlas/ARCHITECTURE_MAP.md'].map((path) => box.path(path));
  const own = ['inbox.jsonl', 'inbox.jsonl.1', 'announced.json', 'trials.jsonl', 'cache/trials.json', 'last-hook'];
  for (const path of [...others, ...own.map((name) => project.local(name))]) spoil(path);
  expect(await told()).toEqual(whole);

  for (const name of ['cache', 'claims', 'sessions']) {
    rmSync(project.local(name), { recursive: true });
    box.write(project.local(name), '');
  }
  expect(await told()).toEqual(whole);

  spoil(box.path(METHODOLOGY));
  expect(await told()).toEqual(Array(2).fill(`spiral-atlas, from earlier sessions here:\n- ${LESSON}`));

  rmSync(box.path(METHODOLOGY), { recursive: true });
  box.write(METHODOLOGY, RULE);
  spoil(project.local('pain_ledger.jsonl'));
  expect(await told()).toEqual(Array(2).fill(`spiral-atlas, from the repository's rules:\n- ${RULE}`));
});
