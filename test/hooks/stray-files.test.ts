// Hooks make no file outside their own places, whatever a payload holds.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bashFails, edit, miss, prompt, readMissing } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

/** The paths that the steps added, besides our private files. */
async function strayPaths(box, deliver) {
  const before = box.snapshot();
  await deliver();
  const ours = /^my \(répo\)\/(?:\.git\/spiral-atlas\/|\.atlas\/overnight-plan\.md$|\.claude\/\.search_history$)/;
  return Object.keys(box.snapshot()).filter((path) => !(path in before) && !ours.test(path));
}

test('shell syntax and addresses in a payload make no file', async () => {
  const box = await sandbox().init();
  const status = box.git('status', '--porcelain');
  const steps = ['a" > made "', "b' >> made '", '$(touch made)', 'https://example.invalid/a/b'].flatMap((text) => [
    miss(`grep -rn x src > made; echo ${text}`),
    bashFails(`cat ${text}`, `cat: ${text}: No such file or directory`),
    readMissing(text),
    edit(text),
  ]);
  const session = ['SessionStart', ...steps, prompt("No, that's wrong. Redo it > made"), 'SessionEnd'];
  expect(await strayPaths(box, () => box.deliver(session))).toEqual([]);
  expect([box.git('status', '--porcelain'), (await box.json(['status'])).faults]).toEqual([status, 0]);
  expect(box.plan()).toContain('Redo it > made');
});

test('calls from a subfolder, through a link and from outside keep their state in one place', async () => {
  const box = await sandbox().init();
  symlinkSync(box.path('src'), box.path('../link'));
  const folders = [box.path('src'), box.path('../link'), box.folder('../elsewhere')];
  const stray = await strayPaths(box, async () => {
    for (const [at, cwd] of folders.entries()) {
      const payload = box.payload(miss(`grep -rn term${at} .`), { cwd });
      await box.runHook(payload, { cwd, env: { CLAUDE_PROJECT_DIR: box.root } });
    }
  });
  expect([stray, box.history().map(({ query }) => query)]).toEqual([[], ['term0', 'term1', 'term2']]);
});
