// The hooks load their own bundle, so a pattern with text outside ASCII can work in a scan and still fail live.
import { expect, test } from 'vitest';
import { bash, bashFails, prompt, read, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

const keys = ({ pains }) => pains.map(({ kind, key }) => `${kind} ${key}`);

const CASES = [
  ['a correction with a curly apostrophe', /^correction /, () => [bash('make'), prompt('That’s wrong, use tabs.')]],
  [
    'a path in the quotes of GNU find',
    /^dead-path app$/,
    (box) => [
      bashFails('find app -name auth.ts', 'find: ‘app’: No such file or directory'),
      read(box.path('src/auth.ts')),
    ],
  ],
  [
    'a flag in curly quotes',
    /^bad-command .*--fast$/,
    () => [bashFails('gcc --fast a.c', 'gcc: error: unrecognized option ‘--fast’')],
  ],
];

test.each(CASES)('%s is the same pain live, in the catch-up and in a scan', async (_, pain, stepsIn) => {
  const [live, late] = [await sandbox().init(), await sandbox().init()];
  await live.deliver(stepsIn(live));
  const transcript = late.transcriptPath('session-1');
  writeTranscript(transcript, stepsIn(late), { session: 'session-1', cwd: late.root });
  await late.deliver(['SessionEnd']);

  const found = [await late.json(['scan', transcript]), await live.json(['status']), await late.json(['status'])];
  expect(found.map(keys)).toEqual(Array(3).fill([expect.stringMatching(pain)]));
});
