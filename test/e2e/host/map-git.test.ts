import { expect, test } from 'vitest';
import { claude, readFile, settled, shell, until } from '../../support/claude.ts';
import { withRemote } from '../../support/remote.ts';

const PATH = 'ARCHITECTURE_MAP.md';
const MAP = '# Map\n\n## Auth\n<!-- sources: src/auth.ts -->\nLogin.\n';

test('in real Claude Code, a source committed alone blocks no pull, and its section is told to be stale', async () => {
  const box = await withRemote({ 'src/auth.ts': 'login\n', [PATH]: MAP });
  // An async hook sets the tag, and the scripted model answers at once.
  const onceTagged = (turn) => async () => {
    await until(() => box.read(PATH).includes('[STALE]'));
    return turn;
  };
  const { requests } = await claude(box, [
    shell('echo one >> src/auth.ts'),
    onceTagged(shell('git commit -qm one src/auth.ts')),
    shell('git pull --rebase'),
    shell('echo two >> src/auth.ts'),
    onceTagged(shell('git commit -qm two src/auth.ts && git pull --rebase')),
    shell('git pull --rebase'),
    readFile(box.path(PATH)),
  ]);
  await settled(box);
  const [pull, chained, retry, reading] = [3, 5, 6, 7].map((at) => requests[at]);
  expect(pull.result).toContain('up to date');
  expect(pull.text).not.toContain('spiral-atlas: ');
  expect(chained.result).toContain('You have unstaged changes');
  expect(chained.text).toMatch(/Git refused because of a \[STALE\] tag .* a retry .* will pass/);
  expect(retry.result).toContain('up to date');
  expect(reading.result).not.toContain('[STALE]');
  expect(reading.text).toContain('The map section `Auth` is stale');
  expect(box.git('status', '--porcelain')).toBe('');
});

test.each([
  ['Read', (box) => readFile(box.path(`.atlas/${PATH}`))],
  ['cat', () => shell(`cat .atlas/${PATH}`)],
])('in real Claude Code, a subagent that sees an untagged stale section through %s is told', async (_, reading) => {
  const box = await withRemote({ 'src/auth.ts': 'login\n', [`.atlas/${PATH}`]: MAP });
  box.write('src/auth.ts', 'signIn\n');
  box.commit();
  const input = { description: 'look', prompt: 'HELPER', subagent_type: 'general-purpose', run_in_background: false };
  const { requests } = await claude(box, [{ name: 'Agent', input }], { subagents: { HELPER: [reading(box)] } });
  await settled(box);
  const { text, result } = requests.findLast(({ thread }) => thread === 'HELPER');
  expect([result.includes('[STALE]'), text.match(/The map section `Auth` is stale/g)?.length]).toEqual([false, 1]);
});
