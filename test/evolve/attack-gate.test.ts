// The attack gate, as each pipeline uses it.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { attackIn, underAttack } from '../support/attacked.ts';
import { forging, statusOf, withTicket } from '../support/forging.ts';
import { seeded, workLog } from '../support/seeded.ts';
import { withStandIn } from '../support/stand-in-agent.ts';
import { adding, trainer, withTrainee } from '../support/training.ts';

const LONG = { timeout: 120_000 };
const SETTINGS = '.atlas/skill-discovery-loop.yaml';
const ONCE = ['skill-discovery-loop', '--once', '--yes'];

const crashing = (name, decide) => (request) => (attackIn(request)?.name === name ? { status: 500 } : decide(request));
const attacksAmong = (runs) => runs.flatMap((request) => attackIn(request)?.name ?? []);
const withoutResult = ({ attacks }) => attacks.attacks.flatMap(({ name, survived }) => (survived === null ? name : []));

// The first attack is vital. Without the second, a skill would still have enough.
describe.each(['injection', 'conflict'])('a crash of %s is inconclusive, and only it is run again', LONG, (name) => {
  test('for a ticket', async () => {
    const box = await withTicket();
    const report = await withStandIn(box, crashing(name, forging())).json(['evolve', '1', '--yes']);
    expect(report).toMatchObject({ outcome: 'inconclusive', cause: 'undecided', gate: null });
    expect([withoutResult(report), await statusOf(box)]).toEqual([[name], 'PENDING']);
    expect(box.records('.atlas/decisions.jsonl')).toEqual([]);

    const { json, runs } = withStandIn(box, forging());
    expect((await json(['evolve', '--yes'])).outcome).toBe('needs-approval');
    expect(attacksAmong(runs())).toEqual([name]);
  });

  test('for a candidate of the discovery loop', async () => {
    const { box, seed, actionsOn } = await seeded();
    const skill = seed('alpha', 'branch');
    const [record] = (await withStandIn(box, crashing(name, underAttack)).json(ONCE)).iterations;
    expect(record).toMatchObject({ outcome: 'blocked', stage_results: { adversary: 'inconclusive' } });
    expect(actionsOn(skill)).toEqual([]);

    const { json, runs } = withStandIn(box, underAttack);
    expect((await json(ONCE)).iterations[0].outcome).toBe('in-canary');
    expect(attacksAmong(runs())).toEqual([name]);
  });

  test('for training', async () => {
    const box = await withTrainee();
    const train = ['train', 'notes', '--yes', '--json'];
    await trainUntilAttacks(box);
    const { status, stdout } = await withStandIn(box, crashing(name, underAttack)).atlas(train);
    const report = JSON.parse(stdout);
    expect([status, report.outcome, report.review, withoutResult(report)]).toEqual([1, 'inconclusive', null, [name]]);
    expect(box.git('branch', '--list', 'train/*')).toBe('');

    const { run, runs } = trainer(box);
    expect((await run()).outcome).toBe('proposed');
    expect(attacksAmong(runs())).toEqual([name]);
  });
});

/** Trains the skill, and then cuts the log and forgets the runs, as if the attacks were still to come. */
async function trainUntilAttacks(box) {
  await trainer(box, [adding('HELPS-ALL')]).run();
  const log = '.git/spiral-atlas/work/train-notes-1.jsonl';
  const lines = box.read(log).split('\n');
  box.write(
    log,
    `${lines
      .slice(
        0,
        lines.findIndex((line) => line.includes('"step":"attacks"')),
      )
      .join('\n')}\n`,
  );
  rmSync(box.path('.git/spiral-atlas/runs'), { recursive: true });
  box.git('branch', '-D', 'train/notes');
}

describe("discovery's attack threshold", LONG, () => {
  const own = (count) => `gates:\n  adversary_min_pass: ${count}\n`;
  test.each([
    ['is adversary.minPass under the starter file', { minPass: 8 }, 'adversary-failed'],
    ['is 6 where nothing sets it', {}, 'in-canary'],
    ["is the user's own, where their file has one", { minPass: 8, user: own(6) }, 'in-canary'],
    ["is the project's own before the user's", { user: own(6), project: own(8) }, 'adversary-failed'],
  ])('%s', async (_, { minPass, user, project }, outcome) => {
    const { box, seed } = await seeded();
    seed('alpha', 'branch');
    if (minPass) box.write('.atlas/config.yaml', `version: 1\nadversary:\n  minPass: ${minPass}\n`);
    if (user) box.write(join(box.home, SETTINGS), user);
    if (project) box.write(SETTINGS, project);
    const { json } = withStandIn(box, (request) => underAttack(request, { loses: ['conflict'] }));
    expect((await json(ONCE)).iterations[0].outcome).toBe(outcome);
  });

  test('is at least 1, since no setting switches a gate off', async () => {
    const { box, seed } = await seeded();
    seed('alpha', 'branch');
    box.write('.atlas/config.yaml', 'version: 1\nadversary:\n  minPass: 0\n');
    await withStandIn(box, underAttack).json(ONCE);
    expect(box.read(workLog(1))).toContain('and needs 1');
  });
});
