import { describe, expect, test } from 'vitest';
import { HaltError } from '../../lib/evals/halt.ts';
import { runLoop, waitFor } from '../../lib/evolve/loop/loop.ts';
import { readRunConfig } from '../../lib/evolve/loop/run-config.ts';
import { UnattendedTask } from '../../lib/evolve/loop/unattended-task.ts';
import { WorkLog } from '../../lib/evolve/loop/work-log.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { seededRandom } from '../support/random.ts';
import { PLANTED } from '../support/secrets.ts';

const LOG = '.git/spiral-atlas/work/ticket-1.jsonl';
const INBOX = '.git/spiral-atlas/inbox.jsonl';

function workplace() {
  const box = sandbox({ '.atlas/config.yaml': 'version: 1\n' });
  const time = { minutes: 0 };
  const clock = () => new Date(time.minutes * 60_000);
  const project = projectAround(box.root);
  const measureContext = async (work) => {
    context.contextTokens = 0;
    return { value: await work(), contextTokens: context.contextTokens };
  };
  const context = { project, clock, config: { agent: { contextTokens: 1000 } }, contextTokens: 0, measureContext };
  const calls = [];
  /** A job of the steps a, b and c, read afresh from its log. `act` gives an outcome other than a pass. */
  const run = (act = () => {}, { id = 'ticket-1', isUnattended = true, maxSteps, onStop, ...action } = {}) => {
    const log = new WorkLog(project, id, clock);
    const next = () => {
      const step = ['a', 'b'].find((name) => !log.passed(name)) ?? 'c';
      const attempt = (approach) => {
        calls.push(approach === step ? step : `${step} ${approach}`);
        return act(step, approach) ?? { result: step === 'c' ? 'done' : 'passed' };
      };
      return { step, act: attempt, ...action };
    };
    return runLoop(Object.assign(context, { isUnattended }), { log, title: 'Ticket #1', maxSteps, onStop, next });
  };
  return { box, project, clock, time, context, calls, run };
}

const failed = (error = 'boom') => ({ result: 'failed', error });
const raise = (error) => () => {
  throw error;
};

describe('a job', () => {
  test('stops when done, and does nothing when run again', async () => {
    const { box, run, calls } = workplace();
    expect((await run()).reason).toBe('done');
    const log = box.read(LOG);
    expect((await run()).reason).toBe('done');
    expect([calls, box.read(LOG), box.read(INBOX)]).toEqual([['a', 'b', 'c'], log, '']);
  });

  test.each([
    ['login', 'blocked', 1],
    ['budget', 'budget', 1],
    ['interrupted', 'interrupted', 0],
  ])('halted by %s stops as %s, and later goes on', async (cause, reason, notices) => {
    const { box, run, calls } = workplace();
    const stop = await run((step) => (step === 'b' ? raise(new HaltError(cause, 'No.'))() : undefined));
    expect(stop).toMatchObject({ reason, detail: 'No.' });
    expect(box.records(INBOX)).toHaveLength(notices);
    expect((await run()).reason).toBe('done');
    expect(calls).toEqual(['a', 'b', 'b', 'c']);
  });

  test('stops at its step budget, and says so once', async () => {
    const { box, run, calls } = workplace();
    for (const _ of [1, 2])
      expect(await run(undefined, { maxSteps: 2 })).toMatchObject({
        reason: 'budget',
        escalation: { tried: ['a (passed)', 'b (passed)'] },
      });
    expect([calls.length, box.records(INBOX).length]).toEqual([2, 1]);
  });

  test('keeps the step that filled the context, then stops', async () => {
    const { run, calls, context } = workplace();
    const fill = () => {
      context.contextTokens = 1000;
    };
    expect((await run(fill)).reason).toBe('context');
    expect((await run()).reason).toBe('done');
    expect(calls).toEqual(['a', 'b', 'c']);
  });

  test('tries three other approaches, settles once, then escalates', async () => {
    const { run, calls } = workplace();
    const stop = await run(() => failed(), { approaches: [...'uvwxyz'], exhausted: () => failed('no less will do') });
    expect(calls).toEqual(['a u', 'a v', 'a w', 'a x']);
    expect(stop.reason).toBe('no-progress');
    expect(stop.escalation.tried).toEqual([...[...'uvwx'].map((name) => `${name} (boom)`), 'settle (no less will do)']);
  });

  test('that keeps passing one step is out of progress long before its budget', async () => {
    const { box, run } = workplace();
    const stop = await run(undefined, {
      step: 'same',
      exhausted: () => ({ result: 'passed', action: 'a' }),
      act: () => ({ result: 'passed', action: 'a' }),
    });
    expect(stop.reason).toBe('no-progress');
    expect(stop.detail).toContain('nothing came of it');
    expect(box.records(LOG)).toHaveLength(7);
  });

  test('stops before an unsafe step, which status puts before a pending ticket', async () => {
    const { box, run } = workplace();
    await (await box.init()).deliver(['SessionStart']);
    await box.atlas(['wrong', 'we use pnpm here, not npm']);
    expect((await box.json(['status'])).next).toContain('ticket #1');
    await run(() => waitFor('unsafe', 'Run `atlas approve 12ab`.'), { isUnattended: false });
    expect(box.read(INBOX)).toBe('');
    expect(await box.json(['status'])).toMatchObject({
      waiting: [{ name: 'ticket-1', reason: 'unsafe', escalation: null }],
      next: expect.stringContaining('atlas loop show ticket-1'),
    });
    expect((await box.atlas(['status'])).stdout).toContain('Needs your approval. Run `atlas approve 12ab`.');
    expect((await box.atlas(['loop', 'show', 'ticket-1'])).stdout).toContain(
      'Stopped (unsafe): Run `atlas approve 12ab`.',
    );
    await run();
    expect((await box.json(['status'])).waiting).toEqual([]);
  });

  test('records an unexpected error, redacted, and tidies up before throwing it', async () => {
    const { box, run } = workplace();
    const tidied = [];
    const error = new Error(PLANTED.map(({ text }) => text).join(' '));
    await expect(run(raise(error), { onStop: ({ reason }) => tidied.push(reason) })).rejects.toBe(error);
    expect([tidied, box.records(LOG)[0].reason, box.records(INBOX).length]).toEqual([['blocked'], 'blocked', 1]);
    for (const { secret } of PLANTED) expect(box.read(LOG)).not.toContain(secret);
  });

  test('resumes from whatever a kill left of its log, repeating only what was not recorded', async () => {
    const { box, run, calls } = workplace();
    const act = (step, approach) => (step === 'b' && approach === 'x' ? failed() : undefined);
    await run(act, { approaches: ['x', 'y'] });
    const [all, lines] = [calls.splice(0), box.read(LOG).split(/(?<=\n)/)];
    expect(all).toEqual(['a x', 'b x', 'b y', 'c x']);
    for (const kept of lines.keys()) {
      for (const torn of ['', lines[kept].slice(0, 30)]) {
        box.write(LOG, lines.slice(0, kept).join('') + torn);
        for (const _ of [1, 2]) expect((await run(act, { approaches: ['x', 'y'] })).reason).toBe('done');
        expect(calls.splice(0)).toEqual(all.slice(kept));
      }
    }
  });

  test('ends within its limits and never retakes a failed approach, whatever happens', async () => {
    const { run, calls, context } = workplace();
    const endings = new Set();
    for (let seed = 0; seed < 300; seed++) {
      const { next, chance } = seededRandom(seed);
      const [maxSteps, failing, failures] = [1 + Math.floor(next() * 12), next(), []];
      const act = (step, approach) => {
        expect(failures, `seed ${seed}`).not.toContain(step + approach);
        if (chance(0.15)) context.contextTokens = 1000;
        if (!chance(failing)) return undefined;
        failures.push(step + approach);
        return failed(chance(0.5) ? 'boom' : approach);
      };
      let stop = null;
      do {
        const approaches = Array.from({ length: 8 }, () => 'uvwxyz'[Math.floor(next() * 6)]);
        stop = await run(act, { id: `ticket-${seed}`, maxSteps, approaches });
      } while (stop.reason === 'context');
      endings.add(stop.reason);
      expect(calls.splice(0).length).toBeLessThanOrEqual(maxSteps);
      for (const step of 'abc') expect(failures.filter((one) => one[0] === step).length).toBeLessThanOrEqual(4);
      expect(stop.escalation === undefined).toBe(stop.reason === 'done');
    }
    expect([...endings].sort()).toEqual(['budget', 'done', 'no-progress']);
  });
});

describe("an agent's task", () => {
  function started(flags = {}) {
    const place = workplace();
    const task = () => new UnattendedTask(place.project, new WorkLog(place.project, 'job', place.clock), place.clock);
    task().start(readRunConfig(undefined, { goal: 'all', check: 'make all', ...flags }));
    const report = (step, action, more) => task().step({ step, approach: action, action, result: 'passed', ...more });
    const exhaust = (step) => {
      for (const action of 'vwxyz') report(step, action, failed());
    };
    return { ...place, task, report, exhaust };
  }

  test('counts minutes of work only, and keeps the step that ran over', () => {
    const { task, time, report } = started({ maxMinutes: 10 });
    time.minutes = 6;
    report('a', 'one');
    // Killed, and resumed the next day.
    time.minutes = 1000;
    task().start();
    time.minutes += 3;
    expect(task().objectionTo({ step: 'b', action: 'two' })).toBeUndefined();
    time.minutes += 2;
    report('b', 'two');
    expect([task().log.attempts.length, task().minutes, task().log.stopped.reason]).toEqual([2, 11, 'budget']);
    expect(() => task().start(undefined, 'go on')).toThrow(/used up its budget/);
  });

  test('narrows only when stuck, and once', () => {
    const { task, report, exhaust } = started();
    expect(() => task().narrow('part', 'make part', 'why')).toThrow(/stuck/);
    exhaust('a');
    expect(() => task().stop({ reason: 'interrupted', detail: 'bye' })).toThrow(/must hear of it/);
    task().narrow('part', 'make part', 'why');
    expect(() => report('a', 'again')).toThrow(/no approach left/);
    exhaust('b');
    expect(task().log.stopped).toMatchObject({ reason: 'no-progress', detail: 'the narrowed goal is stuck too' });
  });

  test('that meets a narrowed goal tells the user so', () => {
    const { box, task, report, exhaust } = started();
    exhaust('a');
    task().narrow('part', 'make part', 'why');
    report('b', 'check', { result: 'done', ran: 'make part', evidence: 'ok' });
    expect(box.read(INBOX)).toContain('only a narrowed goal');
  });

  test('cannot shed its limits by starting again, or by stopping for another reason', () => {
    const { task, report } = started();
    expect(() => task().start({ ...task().config, maxSteps: 99 })).toThrow(/cannot be changed/);
    for (let at = 0; at < 8; at++) {
      task().start(task().config, 'nobody said this');
      report(`try ${at}`, `edit ${at}`, failed());
    }
    expect(() => task().stop({ reason: 'interrupted', detail: 'bye' })).toThrow(/stopped \(no-progress\)/);
    expect(() => task().start()).toThrow(/waits for the user/);
  });

  test('is warned of a failed action under another step, until something has passed', () => {
    const { task, report } = started();
    report('a', 'make', failed());
    expect(task().objectionTo({ step: 'b', action: ' make ' }).kind).toBe('failed');
    report('c', 'install');
    expect(task().objectionTo({ step: 'b', action: 'make' })).toBeUndefined();
    expect(task().objectionTo({ step: 'a', action: 'make' }).kind).toBe('failed');
  });
});
