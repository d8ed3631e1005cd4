import { expect, test } from 'vitest';
import { claude, readFile, settled, shell, until, waitFor } from '../support/claude.ts';
import { withRemote } from '../support/remote.ts';

const PATH = 'ARCHITECTURE_MAP.md';
const MAP = '# Map\n\n## Auth\n<!-- sources: src/auth.ts -->\nLogin.\n';

test('in real Claude Code, a source committed alone blocks no pull, and its section is told to be stale', async () => {
  const box = withRemote({ 'src/auth.ts': 'login\n', [PATH]: MAP });
  // The scripted model answers at once. This gives the async hook the moment that a real model's answer takes.
  const onceTagIs = (isSet, turn) => async () => {
    await until(() => box.read(PATH).includes('[STALE]') === isSet);
    return turn;
  };
  const { requests } = await claude(box, [
    shell('echo one >> src/auth.ts'),
    onceTagIs(true, shell('git commit -qm one src/auth.ts')),
    onceTagIs(false, shell('git pull --rebase')),
    shell('echo two >> src/auth.ts'),
    onceTagIs(true, shell('git commit -qm two src/auth.ts && git pull --rebase')),
    shell('git pull --rebase'),
    readFile(box.path(PATH)),
    ...waitFor('`Auth` is stale'),
  ]);
  await settled(box);
  const [pull, chained, retry, reading] = [3, 5, 6, 7].map((at) => requests[at]);
  expect(pull.result).toContain('up to date');
  expect(pull.text).not.toContain('spiral-atlas: ');
  expect(chained.result).toContain('You have unstaged changes');
  expect(chained.text).toMatch(/Git refused because of a \[STALE\] tag .* a retry .* will pass/);
  expect(retry.result).toContain('up to date');
  expect(reading.result).not.toContain('[STALE]');
  expect(requests.at(-1).text).toContain('The map section `Auth` is stale');
  expect(box.git('status', '--porcelain')).toBe('');
});
