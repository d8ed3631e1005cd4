// What is wrong with one file, one candidate or one night stops nothing else, and spends nothing unasked.

import { renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { perUserStateFolder } from '../../lib/project/private-files/private-folder.ts';
import { underAttack } from '../support/attacked.ts';
import { useCanary } from '../support/canary.ts';
import { githubRepository } from '../support/github.ts';
import { seeded, workLog } from '../support/seeded.ts';
import { withStandIn } from '../support/stand-in-agent.ts';

const LONG = { timeout: 180_000 };
const SETTINGS = '.atlas/skill-discovery-loop.yaml';
const ONCE = ['skill-discovery-loop', '--once', '--yes'];

test('a dry run writes nothing', LONG, async () => {
  const { box, habit, seed, atlas } = await seeded();
  const name = seed('alpha');
  await habit('beta');
  const state = () => [box.snapshot(box.root), box.snapshot(`${box.home}/.atlas`), box.git('for-each-ref')];
  const before = state();
  for (const mode of [['--once'], ['--propose-only'], ['--status'], ['--resume', name], ['--abandon', name]])
    expect((await atlas(['skill-discovery-loop', ...mode, '--dry-run'])).status).toBe(0);
  expect(state()).toEqual(before);
});

describe('what keeps a new candidate from starting', LONG, () => {
  test.each([
    ['evidence.json is not valid', (box) => box.write('.atlas/evidence.json', '<<<<<<< HEAD\n')],
    [
      'needs a token',
      (box) => {
        box.git('remote', 'add', 'origin', 'http://127.0.0.1:1/bot/project.git');
        box.write('.atlas/config.yaml', 'version: 1\nforge:\n  kind: gitea\n');
      },
    ],
    ['Make a first commit', (box) => box.git('update-ref', '-d', 'refs/heads/main')],
    [
      'not a git repository',
      (box) => {
        const state = join(box.folder('../home/.atlas/state'), basename(perUserStateFolder(box.root)));
        renameSync(box.path('.git/spiral-atlas'), state);
        rmSync(box.path('.git'), { recursive: true });
      },
    ],
  ])('is said before anything is spent, and the others move on: %s', async (cause, spoil) => {
    const { box, pass, habit, seed, atlas, runs, resultOf } = await seeded();
    const name = seed('alpha', 'adversary');
    pass(1);
    await habit('beta');
    spoil(box);
    const { status, stdout } = await atlas(ONCE);
    expect([status, runs().length, await resultOf(name)]).toEqual([2, 0, 'in-canary']);
    expect(stdout).toContain(cause);
  });

  test('a prefix that no name can have is refused with its line', async () => {
    const { box } = await seeded();
    box.write(SETTINGS, 'naming:\n  prefix: Auto_\n');
    expect((await box.atlas(['skill-discovery-loop'])).stderr).toContain(`${SETTINGS}:2: naming.prefix`);
  });
});

describe('a log that cannot be read', LONG, () => {
  const edited = (step, fields) => (entries) => entries.map((one) => (one.step === step ? { ...one, ...fields } : one));
  test.each([
    ['has lost its gap', ([start, ...rest]) => [{ ...start, data: {} }, ...rest]],
    ['has lost its start', ([, ...rest]) => rest],
    ['has lost its draft, which the later gates were about', (entries) => entries.filter((e) => e.step !== 'draft')],
    ['has a draft of another shape', edited('draft', { data: { skill: 'x' } })],
    ['has a result of another shape', edited('canary', { data: { state: 1 } })],
    ['has a time that is none', edited('regression', { at: 'yesterday' })],
    ['was carried on by a later version', edited('regression', { v: 2 })],
  ])('is named and left alone: it %s', async (_, edit) => {
    const { box, seed, rewrite, atlas, runs, history } = await seeded();
    const name = seed('alpha', 'adversary');
    seed('beta');
    rewrite(2, edit);
    const before = box.read(workLog(2));
    const { status, stdout, stderr } = await atlas(ONCE);
    expect([status, stdout, stderr]).toEqual([
      0,
      expect.stringContaining(`${name}: in-canary`),
      expect.stringContaining(workLog(2)),
    ]);
    expect([box.read(workLog(2)), runs().length, history().at(-1).iteration]).toEqual([before, 0, 3]);
    expect((await box.atlas(['report', '--json'])).status).toBe(0);
  });
});

test('after a purge, a candidate of the same name takes over the branch and the pull request', LONG, async () => {
  const { box, seed, once, status, branches } = await seeded();
  const site = await githubRepository(box);
  const name = seed('alpha');
  await once(name);
  await box.atlas(['purge', '--yes']);
  expect((await status()).candidates).toEqual([]);
  seed('alpha');
  expect((await once(name)).outcome).toBe('awaiting-signoff');
  expect([(await site.pulls()).length, branches()]).toEqual([1, [`draft/${name}`, 'main']]);
});

describe('the canary', LONG, () => {
  test('that new terms let pass does not start the eval gate unasked', async () => {
    const { box, seed, once, atlas, runs } = await seeded();
    const name = seed('alpha', 'adversary');
    await once(name);
    await useCanary(box, name, { times: 10 });
    box.write(SETTINGS, 'gates:\n  canary_preset: solo\n');
    const { stderr } = await atlas(['skill-discovery-loop', '--once', '--max-runs', '1']);
    expect([stderr, runs().length]).toEqual([expect.stringContaining('Add --yes'), 0]);
  });

  test('whose record is lost starts again', async () => {
    const { box, seed, once } = await seeded();
    const name = seed('alpha', 'adversary');
    await once(name);
    box.write(`.git/spiral-atlas/canaries/${name}/canary.json`, '');
    expect((await once(name)).outcome).toBe('in-canary');
  });
});

describe('a stop is no verdict, and the next run goes on', LONG, () => {
  test('the budget, in the draft and among the attacks', async () => {
    const { habit, loop, once, status } = await seeded();
    const name = await habit('alpha');
    for (const [runs, stage] of [
      ['1', 'draft'],
      ['5', 'adversary'],
    ])
      expect((await loop('--once', '--yes', '--max-runs', runs))[0]).toMatchObject({
        outcome: 'blocked',
        stage_reached: stage,
      });
    expect([(await once(name)).outcome, (await status()).candidates.length]).toEqual(['in-canary', 1]);
  });

  test('an outage that takes one attack', async () => {
    const { box, pass, habit, seed, once, status } = await seeded();
    const name = seed('alpha', 'branch');
    pass(1);
    await habit('beta');
    let lost = '';
    const { json } = withStandIn(box, (request) => {
      // Each attack has a folder of its own, and the first attack is vital.
      const folder = /handover-\w+/.exec(request.prompt)?.[0];
      lost ||= folder;
      return folder && folder === lost ? { status: 400 } : (underAttack(request, { loses: [] }) ?? 'Done.');
    });
    expect((await json([...ONCE, '--parallel', '1'])).iterations).toMatchObject([
      { outcome: 'blocked' },
      { outcome: 'no-proposal' },
    ]);
    box.write(SETTINGS, 'cadence:\n  proposals_per_day_max: 0\n');
    expect([(await once(name)).outcome, (await status()).candidates.length]).toEqual(['in-canary', 1]);
  });
});

test('the status follows a canary between runs of the loop, and purge says what it forgets', LONG, async () => {
  const { box, seed, once, status } = await seeded();
  const name = seed('alpha', 'adversary');
  await once(name);
  await useCanary(box, name, { times: 2 });
  expect((await status()).candidates[0].detail).toContain('2 of 50 invocations');
  await useCanary(box, name, { times: 2, failing: 2 });
  expect((await status()).candidates[0].detail).toContain('has ended (failed)');
  expect((await box.atlas(['purge', '--dry-run'])).stdout).toContain('forget its candidates and sign-offs');
});
