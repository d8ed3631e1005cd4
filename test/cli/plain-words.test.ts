import { expect, test } from 'vitest';
import { headingOf } from '../../lib/pain/episode.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { misled, SHOP } from '../support/instructions.ts';
import { inSessions, wrongTurn } from '../support/sessions.ts';

test('a help text explains the terms that it uses, and no others', async () => {
  const box = sandbox();
  const termsOf = async (command) =>
    (await box.atlas([command, '--help'])).stdout.split('Words:')[1]?.match(/(?<=^ {2})\w+/gm);
  expect(await termsOf('dismiss')).toEqual(['pain', 'ledger', 'ticket']);
  expect(await termsOf('pause')).toBeUndefined();
});

test('a heading says how a command failed, and quotes no lint message but that of its error', () => {
  const error = 'cat: docs: Is a directory';
  expect(headingOf({ kind: 'failed-command', subject: { name: 'cat' }, error })).toContain(`failed with \`${error}\``);
  const lint = { kind: 'failed-check', subject: { name: 'revive', scope: 'golangci-lint', note: 'unused' } };
  expect(headingOf({ ...lint, error: 'a.go:1: unused (revive)' })).toContain('as in `unused`');
  expect(headingOf({ ...lint, error: 'a.go:1: shadowed (revive)' })).toBe('Broke the golangci-lint rule `revive`');
});

test('before init, a scan advises one step, and lessons lists what fix wrote', async () => {
  const box = misled({ 'CLAUDE.md': '# Shop\n' }, wrongTurn);
  const { stdout } = await box.atlas(['scan']);
  expect(stdout.match(/Run `atlas \w+`/g)).toEqual(['Run `atlas fix`']);
  await box.atlas(['fix', '--yes']);
  expect((await box.atlas(['lessons'])).stdout).toMatch(
    /^`lib\/auth\.ts` does not exist.*\n.* written in CLAUDE\.md\n$/,
  );
});

test("a ticket in an earlier release's words still counts as untouched", async () => {
  const box = await sandbox(SHOP).init();
  await inSessions(box, 3, () => wrongTurn(box));
  const older = box.plan().replace(' (`atlas why` if that is not found)', '');
  expect(older).not.toBe(box.plan());
  box.write('.atlas/overnight-plan.md', older);
  await box.atlas(['purge', '--yes']);
  expect(box.plan()).toBe('');
});
