// What steps have logged is validated where it is read.
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { WorkLog } from '../../lib/evolve/loop/work-log.ts';
import { notesIn } from '../../lib/evolve/training/history.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { systemClock } from '../../lib/util/time.ts';
import { sandbox } from '../support/in-sandbox.ts';

function logOpener() {
  const project = projectAround(sandbox({ '.atlas/config.yaml': 'version: 1\n' }).root);
  return () => new WorkLog(project, 'job', systemClock);
}

const pass = (log, step, data) => log.attempt({ step, approach: step, action: step, result: 'passed' }, data);

test('a result of another shape is refused with the name of its file', () => {
  const open = logOpener();
  pass(open(), 'count', 'three');
  expect([open().resultOf('count', z.string()), open().resultOf('later', z.string())]).toEqual(['three', undefined]);
  expect(() => open().resultOf('count', z.number())).toThrow('job.jsonl is damaged');
});

test.each([
  ['The forge failed, and is asked again in an hour: 502', 'git-host-failed'],
  [
    'Its canary has 0 of 50 invocations. That will take about 90 days in all; set gates.canary_preset to solo',
    'slow-canary',
  ],
  ['Its canary has 0 of 50 invocations.', undefined],
])('a stop that an earlier release logged without a code gets it when it is read: %s', (detail, code) => {
  const open = logOpener();
  open().stop({ reason: 'waiting', detail });
  expect(open().stopped.code).toBe(code);
  expect(open().stop({ reason: 'waiting', detail, code })).toBe(false);
});

test("training understands an earlier release's notes, and passes over damaged ones", () => {
  const open = logOpener();
  pass(open(), 'reflect-1', { last: 'the optimizer gave no edits that could be used' });
  pass(open(), 'gate-1', { ruling: 'kept' });
  expect(notesIn(open())).toEqual([expect.objectContaining({ hasNoEdits: true }), {}]);
});
