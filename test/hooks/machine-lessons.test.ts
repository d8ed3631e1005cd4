import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, bashFails, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { brief, inSessions, NO_TRIALS } from '../support/sessions.ts';

const LESSON = '`ruby2` is not installed; use `ruby3`.';
const renamed = () => [
  bashFails('ruby2 tools/quokka.rb', 'bash: ruby2: command not found', 127),
  bash('ruby3 tools/quokka.rb', 'done'),
];
const behindRunner = () => [
  bashFails('rspec9', 'bash: rspec9: command not found', 127),
  bash('bundle exec rspec9', 'ok'),
];

/** Projects of one user. */
async function projects(count) {
  const boxes = Array.from({ length: count }, () => sandbox());
  for (const box of boxes) {
    box.env.HOME = boxes[0].home;
    (await box.init()).write('.atlas/config.yaml', NO_TRIALS);
  }
  return boxes;
}

const machineLog = (box) => readFileSync(join(box.home, '.atlas/machine_pain.jsonl'), 'utf8');

test('one session in each of two projects teaches a third, unless the repair depends on the project', async () => {
  const [first, second, third] = await projects(3);
  for (const box of [first, second]) await inSessions(box, 1, () => [...renamed(), ...behindRunner()]);
  await inSessions(first, 1, behindRunner);
  expect(await brief(third)).toBe(`spiral-atlas, from earlier sessions here:\n- ${LESSON}`);
  expect(await brief(first)).toContain('use `bundle exec rspec9`');
  expect((await third.json(['lessons'])).lessons).toMatchObject([{ text: LESSON, scope: 'machine', state: 'active' }]);
  expect(machineLog(first)).not.toMatch(/quokka|rspec9/);
});

test("what worked in a project comes before the machine's lesson", async () => {
  const [first, second] = await projects(2);
  await inSessions(first, 3, renamed);
  await inSessions(second, 2, () => [renamed()[0], bash('bundle exec ruby2 tools/quokka.rb', 'done')]);
  expect(await brief(second)).toContain('use `bundle exec ruby2`');
  expect(await brief(second)).not.toContain('ruby3');
});

test('it is never committed, and retiring it in one project retires it in all', async () => {
  const [first, second] = await projects(2);
  await inSessions(first, 2, renamed);
  const [{ id }] = (await second.json(['lessons'])).lessons;
  for (const box of [first, second])
    expect(await box.atlas(['lessons', 'adopt', id])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('never committed'),
    });
  await second.atlas(['lessons', 'retire', id]);
  expect([await brief(first), await brief(second)]).toEqual(['', '']);
  await second.atlas(['lessons', 'retire', id, '--undo']);
  expect(await brief(second)).toContain(LESSON);
});

test("a purge takes that project's episodes out, and leaves the others", async () => {
  const [first, second] = await projects(2);
  for (const box of [first, second]) await inSessions(box, 1, renamed);
  expect((await first.atlas(['purge', '--yes'])).stdout).toContain('machine_pain.jsonl');
  expect(await brief(second)).toBe('');
  await inSessions(second, 1, renamed);
  expect(await brief(first)).toContain(LESSON);
});

test("a project's own past sessions teach the machine, and transcripts from elsewhere do not", async () => {
  const [first, second] = await projects(2);
  for (const session of ['a', 'b'])
    writeTranscript(join(first.base, 'sent', `${session}.jsonl`), renamed(), { session });
  await first.json(['scan', join(first.base, 'sent'), '--import']);
  expect(await brief(second)).toBe('');
  const past = { cwd: first.root, start: Date.now() - 60_000 };
  for (const session of ['c', 'd']) writeTranscript(first.transcriptPath(session), renamed(), { session, ...past });
  await first.json(['scan', '--import']);
  expect(await brief(second)).toContain(LESSON);
});
