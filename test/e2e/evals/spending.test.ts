// The built command: what it says before spending, how it stops, and what it leaves.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AtlasCommand } from '../../../lib/cli/atlas-command.ts';
import { runnerOptions, spend, spendOptions } from '../../../lib/cli/spending.ts';
import { caseFile } from '../../../lib/evals/cases/case.ts';
import { shell, until } from '../../support/claude.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { withModel } from '../../support/real-agent.ts';
import { currentOf, enter, inTurn, job, sleeper } from '../../support/run-pool.ts';
import { outputOf, PACKAGE } from '../../support/sandbox.ts';
import { DROPPED } from '../../support/scripted-model.ts';
import { withSkills } from '../../support/skills.ts';

const EVAL = ['eval', 'notes', '--yes', '--parallel', '1'];

async function withCases() {
  const box = await withSkills({ notes: {} });
  for (let n = 0; n < 6; n++)
    box.write(`.atlas/skills/notes/evals/${n}.md`, caseFile({ prompt: `Task ${n}.`, checks: [{ answer: 'Done' }] }));
  return box;
}

const keptRuns = (box) => Object.entries(box.snapshot(box.folder('.git/spiral-atlas/runs')));
const leftovers = (box) => readdirSync(box.path('../tmp')).filter((name) => name.startsWith('atlas-run-'));
const started = (box, args, env) =>
  spawn(process.execPath, [join(PACKAGE, 'dist/atlas.cjs'), ...args], { cwd: box.root, env: { ...box.env, ...env } });

/** A PATH with the host, git and these of the system's programs. */
function pathWith(box, ...programs) {
  const folder = box.folder('../bin');
  for (const name of ['git', ...programs]) symlinkSync(`/usr/bin/${name}`, join(folder, name));
  symlinkSync(process.execPath, join(folder, 'node'));
  return `${join(PACKAGE, 'node_modules/.bin')}:${folder}`;
}

describe('before spending', () => {
  it('says the terms, and spends nothing with no terminal and no --yes', async () => {
    const { atlas, model } = await withModel(await withCases(), inTurn());
    const { status, stderr } = await atlas(['eval', 'notes', '--model', 'haiku', '--max-runs', '70', '--max-usd', '3']);
    expect(stderr).toContain('Model: haiku. Paid by: an API key (ANTHROPIC_API_KEY).\nCap: 70 runs and $3.00');
    expect(stderr).toContain('Add --yes');
    expect([status, model.requests]).toEqual([2, []]);
  });

  it('gives the terms of a dry run as JSON', async () => {
    const { json, model } = await withModel(await withCases(), inTurn());
    expect(await json(['eval', 'notes', '--dry-run', '--max-usd', '3'])).toMatchObject({
      applied: false,
      terms: { plan: expect.stringContaining('60 runs'), payer: expect.stringContaining('API key'), maxUsd: 3 },
    });
    expect(model.requests).toEqual([]);
  });

  it.each([
    [['socat'], 'apt-get install bubblewrap`'],
    [['bwrap'], 'apt-get install socat`'],
  ])('finds out that the sandbox cannot start with %j alone', async (programs, remedy) => {
    const box = await withCases();
    const { atlas, model } = await withModel(box, inTurn());
    const { status, stderr } = await atlas(EVAL, { env: { PATH: pathWith(box, ...programs) } });
    expect(stderr).toContain(remedy);
    expect([status, model.requests]).toEqual([2, []]);
  });

  it.each([
    ['--no-sandbox', () => ['--no-sandbox']],
    ['--agent-command', (command) => ['--agent-command', command]],
  ])('says that %s gives up the sandbox, before the run that does', async (_, flags) => {
    const box = sandbox();
    const command = `touch '${box.base}/outside'`;
    enter(box, (await withModel(box, inTurn(shell(command)))).env);
    const written = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => written.mockRestore());
    const program = new AtlasCommand().use(spendOptions).use(runnerOptions);
    await spend(currentOf(box), program.parse(['--yes', ...flags(command)], { from: 'user' }).opts(), {
      plan: () => 'one run',
      work(pool) {
        expect(written.mock.calls.join('')).toContain('No sandbox');
        return pool.run(job('Go.'));
      },
    });
    expect(existsSync(join(box.base, 'outside'))).toBe(true);
  });
});

describe('an evaluation', () => {
  it('finishes through a burst of 429s, 529s and dropped connections, and scores each run once', async () => {
    const box = await withCases();
    const [throttle, overload] = [{ status: 429, headers: { 'retry-after': '1' } }, { status: 529 }];
    const work = shell('echo once >> tally; cat tally');
    // The first request is refused. Later, the host gets over a throttle and a drop, and gives up at the third 529.
    const script = [throttle, work, 'Done.', work, throttle, DROPPED, 'Done.', work, overload, overload, overload];
    const { atlas, model } = await withModel(box, ({ turn }) => script.shift() ?? (turn === 0 ? work : 'Done.'));
    const { stdout, stderr } = await atlas([...EVAL, '--anyway', '--pairs', '1', '--json']);
    const { candidate, baseline } = JSON.parse(stdout);
    expect([candidate.passed, baseline.passed]).toEqual(Array(2).fill({ hits: 6, n: 6 }));
    expect(keptRuns(box)).toHaveLength(12);
    expect(new Set(model.requests.map(({ result }) => result))).toEqual(new Set(['', 'once']));
    expect(stderr).toMatch(/busy, so runs wait for 1 second .*429[\s\S]*busy.*529[\s\S]*Spent: 13 runs/);
  });

  it('stops at a spent quota, and keeps its finished runs', async () => {
    const box = await withCases();
    const script = ['Done.', DROPPED, 'Done.'];
    const { atlas } = await withModel(
      box,
      () => script.shift() ?? { status: 400, message: 'Your credit balance is too low' },
    );
    const { status, stderr } = await atlas(EVAL);
    expect(stderr).toContain('for its quota (Credit balance is too low)');
    expect([status, keptRuns(box).length]).toEqual([2, 2]);
  });

  it.each(['SIGINT', 'SIGKILL'])('leaves no process after %s, and goes on from its finished runs', async (signal) => {
    const box = await withCases();
    const sleep = sleeper();
    const { atlas, env, runs } = await withModel(box, ({ turn }) =>
      turn === 0 && runs().length === 3 ? shell(`sh -c '${sleep.command} & wait'`) : 'Done.',
    );
    const child = started(box, EVAL, env);
    const output = outputOf(child);
    await until(() => runs().length === 3);
    await until(sleep.isAsleep);
    child.kill(signal);
    expect((await output).status).toBe(signal === 'SIGINT' ? 130 : null);
    await until(() => sleep.isGone() && sleep.mentioning(box.base).length === 0);
    const finished = keptRuns(box);
    expect([finished.length, leftovers(box).length]).toEqual([2, signal === 'SIGINT' ? 0 : 1]);

    expect((await atlas([...EVAL, '--max-runs', '1', '--anyway'])).stderr).toContain('the cap of 1 run');
    expect(keptRuns(box)).toEqual(expect.arrayContaining(finished));
    expect([keptRuns(box).length, runs().length, leftovers(box)]).toEqual([3, 4, []]);
  });

  it("leaves no trace in the user's checkout, transcripts, history or ledger", async () => {
    const box = await withCases();
    const painful = shell(
      'grep -rn nowhere src; cd missing; touch made; git add made; git commit -qm Mine; git tag mine',
    );
    const { atlas, model } = await withModel(box, inTurn(painful));
    const state = () => ({
      git: [box.git('status', '--short'), box.git('for-each-ref'), box.git('worktree', 'list')],
      files: Object.entries(box.snapshot(box.root)).filter(([path]) => !path.startsWith('.git/spiral-atlas/runs')),
      transcripts: Object.keys(box.snapshot(box.home)).filter((path) => /^\.claude\/(projects|history)/.test(path)),
    });
    const before = state();
    await atlas([...EVAL, '--max-runs', '2', '--anyway']);
    expect(model.requests.at(-1).result).toContain('missing');
    expect(keptRuns(box)).toHaveLength(2);
    expect(state()).toEqual(before);
    expect(box.read('../home/.claude.json')).not.toContain('atlas-run-');
  });
});

describe('atlas doctor --agent', () => {
  const AGENT = ['doctor', '--agent', '--yes'];
  const results = ({ checks }) => checks.slice(-2).map(({ name, result }) => `${name} ${result}`);

  it('says the terms, then makes one call with no tools, each time', async () => {
    const box = await sandbox().init();
    let said = '';
    const { env, json, model } = await withModel(box, async () => {
      await until(() => said.includes('Paid by'));
      return 'ready';
    });
    const child = started(box, AGENT, env);
    const output = outputOf(child);
    child.stderr.on('data', (text) => (said += text));
    expect(await output).toMatchObject({ status: 0, stdout: expect.stringMatching(/ok +sandbox.*\nok +agent/) });
    expect(results(await json(AGENT))).toEqual(['sandbox ok', 'agent ok']);
    expect(model.requests.map(({ tools }) => tools)).toEqual([[], []]);
  });

  it.each([
    [401, 'refused the login'],
    [500, 'The call failed'],
  ])('fails after one request that gets a %i', async (status, detail) => {
    const { json, model } = await withModel(await sandbox().init(), () => ({ status }));
    const { state, checks } = await json(AGENT);
    expect(checks.at(-1).detail).toContain(detail);
    expect([state, model.requests.length]).toEqual(['failing', 1]);
  });

  it.each([
    ['a throttle', { status: 429 }],
    ['a dropped connection', DROPPED],
  ])('only warns of %s', async (_, turn) => {
    const { json, model } = await withModel(await sandbox().init(), () => turn);
    expect([results(await json(AGENT)), model.requests.length]).toEqual([['sandbox ok', 'agent warn'], 1]);
  });

  it('asks no model without a login or without consent', async () => {
    const { json, model } = await withModel(await sandbox().init(), inTurn());
    expect((await json(AGENT, { env: { ANTHROPIC_API_KEY: undefined } })).checks.at(-1).detail).toContain(
      'not logged in',
    );
    expect((await json(['doctor', '--agent'])).checks.at(-1).detail).toContain('Add --yes');
    expect(model.requests).toEqual([]);
  });

  it('tries the login even where the sandbox is broken, and leaves a project that takes no part as it is', async () => {
    const box = sandbox();
    const PATH = pathWith(box, 'socat');
    writeFileSync(box.path('../bin/bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n', { mode: 0o755 });
    const diagnosis = await (await withModel(box, inTurn())).json(AGENT, { env: { PATH } });
    expect(results(diagnosis)).toEqual(['sandbox fail', 'agent ok']);
    expect(diagnosis.checks.at(-2).detail).toMatch(/No permissions.*user namespaces/);
    expect(existsSync(box.path('.atlas'))).toBe(false);
  });
});
