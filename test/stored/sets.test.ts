// What every later version must make of the sets in test/fixtures/stored/.

import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { spentThisWeek } from '../../lib/evals/budget.ts';
import { readCachedRun } from '../../lib/evals/run-cache.ts';
import { nextIteration } from '../../lib/evolve/discovery/history.ts';
import { discoverySettings } from '../../lib/evolve/discovery/settings.ts';
import { readConfig } from '../../lib/project/config/read.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { readHabits } from '../../lib/remedies/habits/habit-log.ts';
import { enter } from '../support/run-pool.ts';
import { brief } from '../support/sessions.ts';
import { stored } from '../support/skills.ts';
import { unpack } from '../support/stored.ts';

describe.each([
  ['v1', '2026-12-25'],
  ['v2', '2026-12-29'],
])('the set %s', (set, day) => {
  test('the ledger, history, plan, rules and trials', async () => {
    const box = unpack(set);
    expect(await box.json(['status'])).toMatchObject({
      searches: 3,
      episodes: 6,
      pains: [
        { id: '5cb475daaa', key: 'make test-unit', sessions: 3, fix: 'make unit', level: 3, status: 'open', ticket: 1 },
        { id: '9188af983f', key: 'lib/auth.ts', sessions: 2, fix: 'src/auth.ts', status: 'resolved' },
        { kind: 'correction', problem: expect.stringContaining('You skipped the changelog'), ticket: 2 },
      ],
      tickets: [
        { number: 1, pain: '5cb475daaa', status: 'PENDING' },
        { number: 2, status: 'PENDING' },
      ],
      lessons: [
        { id: '9188af983f', rule: 1, state: 'active' },
        { id: '5cb475daaa', rule: null, state: 'active' },
      ],
      trials: { shown: { hits: 1, n: 2 } },
      injected: { characters: 582, sessions: 4 },
    });
    box.write('.atlas/config.yaml', `${box.read('.atlas/config.yaml')}trials:\n  withhold: 0\n`);
    expect(await brief(box)).toContain('use src/auth.ts, never lib/auth.ts');
    expect((await box.json(['status'])).faults).toBe(0);
  });

  test("the map's stamp", async () => {
    const box = unpack(set);
    const sections = async () => (await box.json(['map', 'check'])).sections;
    expect(await sections()).toMatchObject([{ title: 'Login', stamped: true, state: 'fresh' }]);
    box.write('src/auth.ts', 'changed\n');
    expect(await sections()).toMatchObject([{ state: 'stale' }]);
  });

  test('skills, their origin, mirrors and decisions', async () => {
    const box = unpack(set);
    expect((await box.json(['skills', 'list'])).skills).toMatchObject([
      { name: 'deploy', status: 'experimental' },
      { name: 'labels', status: 'experimental', origin: { source: 'folder', validationPrompt: 'Triage a crash' } },
      { name: 'notes', status: 'verified', version: '1' },
      { name: 'retrieval-methodology' },
    ]);
    // Its line endings show that git kept the bytes, and lint that the pin still holds.
    expect(box.read(stored('labels'))).toContain('\r\n');
    expect((await box.atlas(['skills', 'lint', 'labels'])).status).toBe(0);
    expect(await box.json(['skills', 'verify-sync'])).toMatchObject({ current: 12, differences: [] });
    expect((await box.json(['skills', 'log'])).decisions.map(({ skill, action }) => `${action} ${skill}`)).toEqual([
      'propose notes',
      'promote notes',
      'promote notes',
      'propose notes',
      'add labels',
      'promote labels',
    ]);
  });

  test('a recorded run and an approval still pass their gates, and the armory keeps its rows', async () => {
    const box = unpack(set);
    const { to, applied, gates } = await box.json(['skills', 'promote', 'deploy']);
    expect([to, applied, gates.at(-1).detail]).toEqual(['verified', true, 'you approved its permissions']);
    expect(box.read('.atlas/ARMORY.md').match(/^\| `\w+`/gm)).toEqual(['| `deploy`', '| `labels`', '| `notes`']);
    expect(box.read('.atlas/ARMORY.md')).toContain(
      `| \`notes\` | verified | \`passed 1 of 1 recorded run\` | ${day} |`,
    );
  });

  test('a proposal can be promoted, and revisions restored', async () => {
    const box = unpack(set);
    expect((await box.json(['skills', 'promote', 'notes'])).applied).toBe(true);
    expect(box.read(stored('notes'))).toContain('Sort them by date.');
    const rollBack = async () => (await box.json(['skills', 'rollback', 'notes'])).decisions[0].to;
    expect([await rollBack(), await rollBack(), await rollBack()]).toEqual(['verified', 'experimental', 'draft']);
  });

  test('the work logs, the canary and its scorecard', async () => {
    const box = unpack(set);
    expect((await box.json(['loop', 'show'])).work).toMatchObject([
      { name: 'discovery-1', steps: 3, stop: { reason: 'waiting' } },
      { name: 'ticket-5cb475daaa-1', steps: 1, stop: { reason: 'budget' }, needsPerson: true },
    ]);
    expect((await box.json(['skill-discovery-loop', '--status'])).candidates).toMatchObject([
      { name: 'auto-release-routine', stage: 'canary', result: 'in-canary' },
    ]);
    expect((await box.json(['canary'])).canaries).toMatchObject([
      { name: 'auto-release-routine', onOffer: true, state: 'running', invocations: 3, errors: 1, offered: 2 },
    ]);
  });

  test("settings, habits, kept runs, spending and the loop's history, which no command prints whole", async () => {
    const box = unpack(set);
    enter(box);
    const project = projectAround(box.root);
    expect((await readConfig(project)).brief.maxCharacters).toBe(500);
    expect(discoverySettings(project).hitl).toMatchObject({ approvers: ['reviewer'], required_signoffs: 3 });
    expect(readHabits(project).get('habit-1').runs).toEqual([['make release-build', 'make release-check']]);
    expect(readHabits(project).get('wednesday').requests).toMatchObject([{ example: 'Get the unit tests green' }]);
    const runs = readdirSync(project.local('runs')).map((name) => readCachedRun(project.local('runs', name)));
    expect(runs.filter((run) => run?.value)).toHaveLength(14);
    const paid = runs.reduce((sum, { costUsd }) => sum + costUsd, 0);
    expect(spentThisWeek(new Date(`${day}T23:59:59Z`))).toBeCloseTo(paid, 5);
    expect(nextIteration(project, [])).toBe(2);
  });
});
