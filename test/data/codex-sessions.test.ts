// Checks the reader against public Codex sessions, and against a count that shares no code with it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HISTORIES, sessionsAt } from '../../lib/hosts/histories.ts';
import { sandbox } from '../support/in-sandbox.ts';

const FOLDER = join(process.env.ATLAS_TEST_DATA, 'codex/git-sync');

/** Counts by call id over all files at once. A poll that works is no call, and its exit code is its command's. */
function independentCount() {
  const [calls, failed, sessions] = [new Set(), new Set(), new Set()];
  for (const name of readdirSync(FOLDER).filter((file) => file.endsWith('.jsonl'))) {
    const lines = readFileSync(join(FOLDER, name), 'utf8').trim().split('\n');
    const payloads = lines.map((line) => JSON.parse(line).payload);
    if (!payloads[0].source.subagent?.thread_spawn) sessions.add(payloads[0].id);
    const outputs = new Map(payloads.filter((one) => 'output' in one).map((one) => [one.call_id, one.output]));
    const starters = new Map();
    for (const { name: tool, call_id: id, arguments: input, exit_code: code } of payloads) {
      if (code) failed.add(id);
      if (!tool) continue;
      const head = (outputs.get(id) ?? '').split('\nOutput:')[0];
      const isRefused = /^[\w/ ]+ failed:/.test(head);
      const owner = tool === 'write_stdin' && !isRefused ? starters.get(JSON.parse(input).session_id) : id;
      if (owner === id) calls.add(id);
      if (head.includes('running with session')) starters.set(Number(/session ID (\d+)/.exec(head)[1]), owner);
      if (isRefused || /exited with code [1-9]/.test(head)) failed.add(owner);
    }
  }
  return { calls, failed, sessions };
}

test('the calls, and those that the host reports as failed, are the ones that an independent count finds', async () => {
  const expected = independentCount();
  const statuses = new Map();
  const activity = ({ type, id, result }) => {
    if (type === 'call' && !statuses.has(id)) statuses.set(id, result.status);
  };
  for (const { id, files } of sessionsAt([FOLDER]))
    for (const { path, agent } of files) HISTORIES.codex.readTranscript(path, id, agent, { activity });
  expect([...statuses.keys()].sort()).toEqual([...expected.calls].sort());
  expect([...statuses].flatMap(([id, status]) => (status === 'failed' ? id : [])).sort()).toEqual(
    [...expected.failed].sort(),
  );
  expect(await sandbox().json(['scan', FOLDER])).toMatchObject({
    calls: expected.calls.size,
    sessions: expected.sessions.size,
  });
});

test('the sandbox is blamed for the lost network, and no lesson is drawn from a probe or hides its condition', async () => {
  const { pains } = await sandbox().json(['scan', FOLDER]);
  expect(pains.find(({ error }) => error === 'error connecting to api.github.com')).toMatchObject({
    hostPart: 'sandbox',
    sessions: 2,
  });
  expect(pains.flatMap(({ lesson }) => lesson ?? []).sort()).toEqual([
    expect.stringMatching(/^`.*GOOS=windows .*go test` failed until run with `-c`/),
    '`pkg` does not exist.',
    'golangci-lint often fails here; write code that passes `errcheck`.',
  ]);
});
