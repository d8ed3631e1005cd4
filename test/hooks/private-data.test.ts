import { expect, test } from 'vitest';
import { projectAround } from '../../lib/project/find-project.ts';
import { bash, bashFails, miss, prompt, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { SECRETS_IN_COMMANDS, SECRETS_IN_PROSE } from '../support/secrets.ts';

/** The private folder is read apart, since a snapshot of the checkout leaves out `.git`. */
const stored = (box) => JSON.stringify([box.snapshot(box.root), box.snapshot(projectAround(box.root).local())]);

/** A refusal, a repair, and a failure that repeats: between them, every way in which a command is stored. */
const stepsWith = ({ text, secret }) => [
  prompt('Go on.'),
  bashFails(`deploy --bogus; ${text}`, `unknown flag: --bogus\n${secret}`),
  bash(`deploy; ${text}`, secret),
  ...[1, 2, 3].map(() => bashFails(text, secret)),
];

test('a secret in a known place reaches no file of ours and no reply, live or from the transcript', async () => {
  const box = await sandbox().init();
  const planted = [...SECRETS_IN_COMMANDS, ...SECRETS_IN_PROSE];
  const corrections = SECRETS_IN_PROSE.map(({ text }) => prompt(`You forgot that. ${text}`));
  // A hook is a process, so they get a sample. The catch-up then reads every one.
  const sample = SECRETS_IN_COMMANDS.filter((_, at) => at % 14 === 0).flatMap(stepsWith);
  const seen = [await box.deliver([...sample, ...corrections.slice(0, 3)]), stored(box)];
  writeTranscript(box.transcriptPath('session-2'), [...SECRETS_IN_COMMANDS.flatMap(stepsWith), ...corrections], {
    cwd: box.root,
    session: 'session-2',
  });
  await box.deliver(['SessionEnd'], { session: 'session-2' });
  const everything = JSON.stringify([...seen, stored(box), await box.json(['scan'])]);
  expect((await box.json(['status'])).episodes).toBeGreaterThan(SECRETS_IN_COMMANDS.length);
  expect(planted.filter(({ secret }) => everything.includes(secret))).toEqual([]);
});

test("evidence holds no variable's value, message or here-document", async () => {
  const box = await sandbox().init();
  await box.deliver([
    miss('STAGE=quokka; grep -r refreshToken .'),
    bash('git commit -m "quokka"; cat old.txt', 'cat: old.txt: No such file or directory'),
    bash('cat > a.txt <<EOF\nquokka\nEOF\ncat gone.txt', 'cat: gone.txt: No such file or directory'),
    bash('grep HOST .env', 'HOST=quokka.example'),
  ]);
  expect(stored(box)).toMatch(/STAGE=\S+; grep -r refreshToken/);
  expect(stored(box)).not.toContain('quokka');
});

test('a command that merely ran, or failed once, leaves no values', async () => {
  const box = await sandbox().init();
  await box.deliver([bash('git commit -m "quokka" && ./deploy --to quokka'), bashFails('STAGE=quokka make')]);
  expect(stored(box)).toContain('./deploy --to');
  expect(stored(box)).not.toContain('quokka');
});
