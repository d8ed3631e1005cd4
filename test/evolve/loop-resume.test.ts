import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AGENT_COMMANDS } from '../../lib/install/permissions.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { typeApproval } from '../support/sessions.ts';

const LOG = '.git/spiral-atlas/work/job.jsonl';
const flags = (values) => Object.entries(values).map(([flag, value]) => `--${flag}=${value}`);

async function started(config = {}, files = {}) {
  const box = sandbox({ '.atlas/config.yaml': 'version: 1\n', ...files });
  const { check = 'make' } = config;
  const loop = (verb, values = {}) => box.atlas(['loop', verb, 'job', ...flags(values)]);
  const step = (action, values) => loop('step', { step: 's', approach: 'a', action, result: 'passed', ...values });
  const fail = (action, error, values) => step(action, { result: 'failed', error, ...values });
  const done = (evidence) => step('check', { result: 'done', ran: check, evidence });
  const verify = (typed = check) => box.atlas(['verify', 'job', '--check', typed]);
  const show = () => box.json(['loop', 'show', 'job']);
  const requested = async (values) => /approve (\w{10})/.exec((await loop('extend', values)).stdout)[1];
  await loop('start', { goal: 'g', check, ...config });
  return { box, loop, step, fail, done, verify, show, requested };
}

describe('converging work', () => {
  test('goes on to its pass, by one approach and action', async () => {
    const { loop, step, fail } = await started();
    await fail('fix a batch', '90 failing');
    for (const n of [80, 70, 60, 50, 40, 30, 20, 10, 5, 1]) {
      expect((await fail('fix a batch', `${n} failing`)).stdout).toMatch(/progress, since it came closer\.\nContinue/);
      expect((await loop('ask', { step: 's', approach: 'a', action: 'fix a batch' })).status).toBe(0);
    }
    expect((await step('fix the last')).status).toBe(0);
  });

  test('earns nothing for the same gain under new names', async () => {
    const { fail, show } = await started();
    for (const step of 'abcde') for (const n of [9, 5]) await fail(`${step}${n}`, `${n} failing`, { step });
    expect((await show()).stop.reason).toBe('no-progress');
  });
});

test("after the user's decision the same step and action go on, and can get stuck again", async () => {
  const { box, loop, fail } = await started();
  const exhaust = async () => {
    const statuses = [];
    for (const action of 'vwxyz') statuses.push((await fail(action, 'no login')).status);
    return statuses;
  };
  await exhaust();
  await loop('stop', { reason: 'no-progress', tried: 't', why: 'w', decision: 'd', recommendation: 'r' });
  const resumed = await box.run(['loop', 'start', 'job', '--decision=I logged in'], {
    env: { CLAUDE_CODE_SESSION_ID: 'a' },
  });
  expect(resumed.stdout).toContain('Decided, as the agent reports: `I logged in`');
  expect((await loop('ask', { step: 's', action: 'v' })).status).toBe(0);
  expect(await exhaust()).toEqual([0, 0, 0, 0, 1]);
});

describe('a budget', () => {
  test('is raised only by the user, once for each approval, and the run goes on where it was', async () => {
    const { box, loop, step, show, requested } = await started({ 'max-steps': 1 });
    await step('one');
    expect((await show()).stop.escalation.recommendation).toContain('atlas loop extend job --max-steps');
    for (const values of [{ decision: 'go on' }, { 'max-steps': 2 }, { goal: 'g', check: 'make', 'max-steps': 2 }])
      expect(await loop('start', values)).toMatchObject({ status: 2, stderr: expect.stringContaining('loop extend') });
    const id = await requested({ 'max-steps': 2 });
    expect((await box.atlas(['approve', id])).status).toBe(2);
    await typeApproval(box, id, 'sdk-cli');
    expect((await loop('extend', { 'max-steps': 2 })).status).toBe(1);
    await typeApproval(box, id);
    expect((await loop('extend', { 'max-steps': 99 })).status).toBe(1);
    expect((await step('two')).status).toBe(2);
    expect((await loop('extend', { 'max-steps': 2 })).stdout).toMatch(
      /from 1 step to 2 steps.*`one` passed.*Continue/s,
    );
    expect((await step('two')).stdout).toContain('Step 2 of 2: progress.\nStop (budget)');
    expect((await loop('extend', { 'max-steps': 2 })).status).toBe(2);
    expect((await loop('extend', { 'max-minutes': 500 })).stderr).toContain('higher --max-steps');
  });

  test('that is raised answers no other question', async () => {
    const { box, loop, show, requested } = await started();
    await loop('stop', { reason: 'unsafe', next: 'deploy' });
    await typeApproval(box, await requested({ 'max-steps': 50 }));
    await loop('extend', { 'max-steps': 50 });
    expect(await show()).toMatchObject({ stop: { reason: 'unsafe' }, task: { config: { maxSteps: 50 } } });
  });

  test('in money counts the costs that are known, and says when none is', async () => {
    const { box, loop, step, show, requested } = await started({ 'max-usd': '$0.80' });
    expect((await loop('show')).stdout).toContain('Spent: not known.');
    expect((await step('one', { 'cost-usd': -1 })).status).toBe(2);
    await step('one', { 'cost-usd': 0.7 });
    expect((await step('two', { 'cost-usd': 0.1 })).stdout).toContain('Stop (budget): it has spent its $0.80.');
    await typeApproval(box, await requested({ 'max-usd': 2 }));
    await loop('extend', { 'max-usd': 2 });
    expect((await show()).task).toMatchObject({ usd: 0.8, directive: { do: 'continue' } });
  });
});

describe('done', () => {
  const CHECK = { 'check.cjs': "require('fs').writeFileSync('ran', ''); console.log('2 passed');" };

  test('is refused on evidence of a failure, and is otherwise only a report, for which nothing is run', async () => {
    const { box, loop, done, show } = await started({ check: 'node check.cjs' }, CHECK);
    expect(await done('1 passed, 1 failed')).toMatchObject({ status: 2, stdout: '' });
    expect((await done('2 passed')).stdout).toContain('Stop (done): the agent reports that the check passed');
    expect([(await show()).task.verified, existsSync(box.path('ran'))]).toEqual([false, false]);
    // As an earlier release logged it.
    box.write(LOG, box.read(LOG).replace(/the agent reports[^"]*/, 'the goal is met and verified'));
    expect((await loop('show')).stdout).not.toContain('verified');
  });

  test('is verified by a command that no rule of ours allows, and that runs only the check', async () => {
    const { box, done, verify, show } = await started({ check: 'node check.cjs' }, CHECK);
    expect(AGENT_COMMANDS.filter((rule) => 'spiral-atlas verify job'.startsWith(rule.replace('*', '')))).toEqual([]);
    await done('2 passed');
    expect([(await verify('node ./check.cjs')).status, existsSync(box.path('ran'))]).toEqual([2, false]);
    expect(await verify()).toMatchObject({ status: 0, stdout: expect.stringContaining('it is verified') });
    expect(await show()).toMatchObject({ stop: { reason: 'done' }, task: { verified: true } });
  });

  test.each(['node check.cjs', 'node check.cjs | cat'])('is taken back when %s fails', async (check) => {
    const { loop, done, verify, show } = await started(
      { check },
      { 'check.cjs': "console.log('1 failed'); process.exitCode = 1;" },
    );
    await done('2 passed');
    expect((await verify()).status).toBe(1);
    expect(await show()).toMatchObject({
      needsPerson: true,
      stop: { reason: 'no-progress' },
      task: { verified: false },
    });
    expect((await loop('start', { decision: 'fix it' })).status).toBe(0);
  });
});
