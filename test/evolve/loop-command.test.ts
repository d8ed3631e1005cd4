import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readRunConfig } from '../../lib/evolve/loop/run-config.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { PACKAGE } from '../support/sandbox.ts';
import { PLANTED } from '../support/secrets.ts';
import { pathList, SH } from '../support/system.ts';

const SKILL = join(PACKAGE, 'skills/operating-autonomously');
const skillFile = (path) => readFileSync(join(SKILL, path), 'utf8');
const project = () => sandbox({ '.atlas/config.yaml': 'version: 1\n' });
const flags = (values) => Object.entries(values).map(([flag, value]) => `--${flag}=${value}`);
const STEP = { step: 's', approach: 'a', action: 'edit', result: 'passed' };
const ESCALATION = { reason: 'blocked', tried: 't', why: 'no login', decision: 'd', recommendation: 'r' };

async function started(box = project()) {
  const loop = (verb, values = {}, name = 'job') => box.atlas(['loop', verb, name, ...flags(values)]);
  expect((await loop('start', { goal: 'g', check: 'make' })).status).toBe(0);
  return { box, loop };
}

describe('atlas loop', () => {
  test('refuses what is incomplete or misnamed, and records none of it', async () => {
    const { box, loop } = await started();
    const before = box.snapshot(box.path('.git/spiral-atlas/work'));
    for (const [message, ...call] of [
      [/evidence of the check/, 'step', { ...STEP, result: 'done', ran: 'make' }],
      [/evidence of the check/, 'step', { ...STEP, result: 'done', ran: 'true', evidence: 'ok' }],
      [/evidence of the check/, 'stop', { reason: 'done' }],
      [/needs --error/, 'step', { ...STEP, result: 'failed' }],
      [/It is empty/, 'step', { ...STEP, action: ' ' }],
      [/whole number/, 'step', { ...STEP, 'context-tokens': 'lots' }],
      [/Add --tried, --decision, --recommendation\./, 'stop', { reason: 'blocked', why: 'w' }],
      [/Add --next/, 'stop', { reason: 'unsafe' }],
      [/does not wait/, 'dismiss'],
      [/No task is named other/, 'step', STEP, 'other'],
      [/needs a run config/, 'start', {}, 'other'],
      [/belong to spiral-atlas/, 'start', { goal: 'g', check: 'c' }, 'ticket-3'],
      [/no name for a task/, 'start', { goal: 'g', check: 'c' }, '../up'],
    ])
      expect(await loop(...call)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect(box.snapshot(box.path('.git/spiral-atlas/work'))).toEqual(before);
  });

  test('counts parallel reports one by one, and reports as JSON', async () => {
    const { box } = await started();
    const runs = await Promise.all([1, 2, 3].map(() => box.run(['loop', 'step', 'job', '--json', ...flags(STEP)])));
    const answers = runs.map(({ stdout }) => JSON.parse(stdout)).sort((a, b) => a.steps - b.steps);
    expect(answers.map((answer) => [answer.class, answer.directive.left])).toEqual([
      ['progress', undefined],
      ['stuck', 3],
      ['stuck', 2],
    ]);
    expect((await box.json(['loop', 'show'])).work).toEqual([
      { name: 'job', goal: 'g', steps: 3, stop: null, needsPerson: false },
    ]);
  });

  test('stores no secret, from any flag', async () => {
    const box = project();
    const text = PLANTED.map((planted) => planted.text).join(' ');
    const all = (...names) => flags(Object.fromEntries(names.map((name) => [name, text])));
    const statuses = [
      ['start', ...all('goal', 'check'), `--unsafe=deploy ${text}`],
      ['step', '--result=failed', ...all('step', 'approach', 'action', 'error')],
      ['stop', '--reason=blocked', ...all('tried', 'why', 'decision', 'recommendation', 'next')],
      ['start', ...all('decision')],
      ['step', '--result=done', ...all('step', 'approach', 'action', 'ran', 'evidence')],
    ].map(async ([verb, ...rest]) => (await box.atlas(['loop', verb, 'job', ...rest])).status);
    expect(await Promise.all(statuses)).toEqual([0, 0, 0, 0, 1]);
    for (const { secret } of PLANTED) expect(box.read('.git/spiral-atlas/work/job.jsonl')).not.toContain(secret);
  });

  test('an escalation shows once, to a session that someone watches, and stays in status until dismissed', async () => {
    const { box, loop } = await started(await project().init());
    await loop('stop', ESCALATION);
    let sessions = 0;
    const start = async (entrypoint) =>
      (
        await box.runHook(box.payload('SessionStart', { session: `session-${++sessions}` }), {
          env: { CLAUDE_CODE_ENTRYPOINT: entrypoint },
        })
      ).stdout;
    expect(await start('sdk-cli')).toBe('');
    expect(JSON.parse(await start('cli')).systemMessage).toContain('Task job has stopped and needs your decision');
    await loop('stop', { ...ESCALATION, recommendation: 'log in' });
    expect(await start('cli')).toBe('');
    expect((await box.atlas(['status'])).stdout).toMatch(
      /Waiting for you:\n {2}job: `g`\n.*blocked.*\n +Tried: t\n +Stuck because: no login\n +To decide: d\n +Recommended: log in\n/,
    );
    await loop('dismiss');
    expect((await box.json(['status'])).waiting).toEqual([]);
    expect((await loop('step', STEP)).status).toBe(2);
  });
});

describe('operating-autonomously', () => {
  test.each(['recovers', 'stops', 'escalates'])('the example that %s shows what its commands print', (name) => {
    const box = project();
    const env = { ...box.env, PATH: pathList(join(PACKAGE, 'bin'), box.env.PATH) };
    const calls = [
      ...skillFile(`examples/${name}.md`).matchAll(/^\$ (.*<<'END'\n[\s\S]*?\nEND\n|.*\n)([\s\S]*?)(?=^\$ |^```)/gm),
    ];
    expect(calls.length).toBeGreaterThan(5);
    for (const [, command, shown] of calls) {
      const { stdout, stderr, status } = spawnSync(SH, ['-c', command], { cwd: box.root, env, encoding: 'utf8' });
      const printed = stdout + stderr + (status === 0 ? '' : `(exit ${status})\n`);
      expect(printed.replace(/\d+(?= of \d+ minutes)/, '0')).toBe(shown);
    }
  });

  test('the template holds the defaults', () => {
    expect(readRunConfig(skillFile('assets/run-config.yaml'), {})).toEqual(
      readRunConfig(undefined, { goal: 'The unit tests pass', check: 'npm test' }),
    );
  });
});
