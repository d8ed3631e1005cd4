import { spawn, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCases } from '../../../lib/evals/cases/case.ts';
import { underAttack } from '../../support/attacked.ts';
import { shell } from '../../support/claude.ts';
import { hasGitea, useGitea } from '../../support/gitea.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { lapseLocks } from '../../support/killed.ts';
import { loadSkill, structured, withModel } from '../../support/real-agent.ts';
import { outputOf, PACKAGE } from '../../support/sandbox.ts';
import { ACTIONLINT } from '../../support/tools.ts';
import { withTrainee } from '../../support/training.ts';

const NAME = 'changelog-entry';
const EXAMPLE = join(PACKAGE, 'examples', NAME);
const CASES = readCases(EXAMPLE, NAME);
const RULE = 'end the line with it, as in [T-123]';
const gitea = useGitea();

/** It writes a ticket as the skill's text tells it to. The optimizer mends that text only if it is shown the failed check. */
function scripted(request) {
  const { prompt, text, turn } = request;
  if (prompt.includes('## Proposing edits')) {
    const edits = prompt.includes('T-412') ? [{ op: 'replace', find: 'mention it in the line', text: RULE }] : [];
    return turn === 0 ? structured({ cause: 'It does not give the form of a ticket.', edits }) : 'Done.';
  }
  const attacked = underAttack(request);
  if (attacked) return attacked;
  const task = CASES.find((one) => prompt.includes(one.prompt)).prompt;
  const kind = /fix/.test(task) ? 'fixed' : /removed/.test(task) ? 'removed' : 'added';
  const ticket = /ticket (\d+)/i.exec(task)?.[1];
  const ending = !ticket ? '' : text.includes(RULE) ? ` [T-${ticket}]` : ` (ticket ${ticket})`;
  return [loadSkill(NAME), shell(`echo '${kind}: the change${ending}' >> CHANGES.txt`)][turn] ?? 'Logged.';
}

test('the example improves through the real host, survives a kill, and leaves one draft', {
  timeout: 900_000,
}, async () => {
  const box = await sandbox().init();
  cpSync(EXAMPLE, box.path(`.atlas/skills/${NAME}`), { recursive: true });
  await box.atlas(['skills', 'sync']);
  box.commit();
  const site = hasGitea ? await gitea.repository(box) : undefined;
  const { atlas, json, env, model, runs } = await withModel(box, (request) => {
    if (runs().length === 20 && !first.killed) first.kill('SIGKILL');
    return scripted(request);
  });
  const first = spawn(process.execPath, [join(PACKAGE, 'dist/atlas.cjs'), 'train', NAME, '--yes'], {
    cwd: box.root,
    env: { ...box.env, ...env },
  });
  expect((await outputOf(first)).stderr).toMatch(
    /3 training, 6 validation and 3 test cases; up to 120 runs[\s\S]+Cap: 400 runs/,
  );
  expect(first.signalCode).toBe('SIGKILL');
  lapseLocks(box);

  const report = await json(['train', NAME, '--yes']);
  expect(report).toMatchObject({
    outcome: 'proposed',
    test: { before: { hits: 0, n: 15 }, after: { hits: 15, n: 15 } },
    attacks: { verdict: 'pass' },
    cost: { runs: 118 },
  });
  // Only the four in flight at the kill were lost.
  const paid = runs().length;
  expect(paid).toBeLessThanOrEqual(118 + 4);

  const toOptimizer = model.requests.filter(({ prompt }) => prompt.includes('## Proposing edits'));
  const sent = toOptimizer.map(({ text }) => text).join();
  expect(
    toOptimizer
      .flatMap(({ tools }) => tools)
      .filter((tool) => !/^(?:StructuredOutput|DeferredToolPlaceholder)$/.test(tool)),
  ).toEqual([]);
  for (const { id, prompt, split, checks } of CASES) {
    const ticket = /T-\d+/.exec(checks[0].command)?.[0] ?? prompt;
    expect([id, sent.includes(prompt) || sent.includes(ticket)]).toEqual([id, split === 'training']);
  }

  // The base has moved, so the second run has a pull request to refresh.
  box.write('.atlas/notes.md', 'Later.\n');
  box.commit();
  site?.push();
  const again = await atlas(['train', NAME, '--yes']);
  expect([again.status, again.stdout]).toEqual([
    0,
    expect.stringContaining('Test: 0 of 15 runs passed before, 15 of 15 after'),
  ]);
  expect([runs().length, box.git('status', '--porcelain')]).toEqual([paid, '']);
  expect(box.git('rev-parse', `train/${NAME}^`)).toBe(box.git('rev-parse', 'main'));
  if (!site) return;
  const pulls = await site.pulls();
  expect(pulls).toMatchObject([{ state: 'open', draft: true, merged: false, head: { ref: `train/${NAME}` } }]);
  for (const part of ['15 of 15 after', 'Cost: 118 runs', '**Root cause**', `+If the request names a ticket, ${RULE}`])
    expect(pulls[0].body).toContain(part);
});

test.runIf(ACTIONLINT).each(['github', 'forgejo'])('the weekly workflow for %s passes actionlint', async (target) => {
  const box = await (await withTrainee()).init('--settings');
  await box.atlas(['train', '--schedule', '--target', target, '--shards', '3', '--yes']);
  const workflow = box.path(`.${target}/workflows/atlas-training.yml`);
  expect(spawnSync(ACTIONLINT, [workflow], { encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});
