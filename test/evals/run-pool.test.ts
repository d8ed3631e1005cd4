// Copies, budgets and kept runs, which are the same whichever agent runs.
import { execSync } from 'node:child_process';
import { readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { pruneRuns } from '../../lib/evals/run-cache.ts';
import { crashedRun } from '../../lib/evals/runners/runner.ts';
import { DAY_MS } from '../../lib/util/time.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { job, poolIn } from '../support/run-pool.ts';

/** An agent that costs a dollar a run, and crashes on a prompt that says so. */
function counted() {
  const seen = { started: 0, running: 0, most: 0 };
  async function run({ prompt }, { onAnswering }) {
    seen.started++;
    seen.most = Math.max(seen.most, ++seen.running);
    onAnswering();
    await setImmediate();
    seen.running--;
    if (prompt.startsWith('crash')) return crashedRun('broke');
    return { ending: 'finished', text: prompt, costUsd: 1, tokens: 1, contextTokens: 1 };
  }
  return { seen, runner: () => ({ id: 'counted', isConfined: true, run }) };
}

const questions = (count, word = 'ask') => Array.from({ length: count }, (_, n) => job(`${word} ${n}`, { tools: [] }));
const keptRuns = (box) => readdirSync(box.path('.git/spiral-atlas/runs'));
const inCopy = (pool, command) =>
  pool.withCopy(async ({ folder }) => execSync(command, { cwd: folder, encoding: 'utf8' }));

describe('the copy', () => {
  it('has uncommitted work, and no remote, history, ignored file, skill or case', async () => {
    const box = await sandbox({
      '.gitignore': 'built\n',
      'a.txt': 'old',
      'gone.txt': '',
      'docs/s/SKILL.md': '',
    }).init();
    box.git('remote', 'add', 'origin', box.folder('../origin'));
    box.git('init', '-q', 'nested');
    box.write('nested/.gitignore', 'cache\n');
    for (const path of ['a.txt', 'new.txt', 'built', 'docs/s/evals/one.md', 'nested/b.txt', 'nested/cache', 'held/out'])
      box.write(path, 'new');
    rmSync(box.path('gone.txt'));
    const pool = poolIn(box, { hidden: ['held'] });
    expect((await inCopy(pool, 'git ls-files')).trim().split('\n')).toEqual(
      '.atlas/ARCHITECTURE_MAP.md .gitignore a.txt docs/s/SKILL.md nested/.gitignore nested/b.txt new.txt'.split(' '),
    );
    expect(await inCopy(pool, 'git remote; git status -s; git rev-list --all --count; cat a.txt')).toBe('1\nnew');
  });

  it('is prepared once by agent.setup, and again only when a run has changed what that made', async () => {
    const box = sandbox();
    const setup = `mkdir deps && echo made > deps/lib && echo ran >> '${box.base}/setups'`;
    const pool = poolIn(box, { agent: { setup } });
    const state = 'find . -path ./.git -prune -o -type f -print -exec cat {} + | sort; git log --format=%s';
    const first = await inCopy(pool, state);
    expect(first).toContain('made');
    await inCopy(
      pool,
      'echo x > src/auth.ts; mkdir -p new/deep; touch new/deep/a; git commit -qam Mine; chmod 500 new/deep',
    );
    expect([await inCopy(pool, state), box.read('../setups')]).toEqual([first, 'ran\n']);
    await inCopy(pool, 'echo MADE > deps/lib');
    expect([await inCopy(pool, state), box.read('../setups')]).toEqual([first, 'ran\nran\n']);
  });

  it('of another evaluation is left alone, though its process cannot be seen from here', async () => {
    const box = sandbox();
    const [elsewhere, killed] = ['0000-abcdef', 'abcdef'].map((name) => `../tmp/atlas-run-99999999-${name}/file`);
    for (const path of [elsewhere, killed]) box.write(path, 'kept');
    await inCopy(poolIn(box), 'true');
    expect([box.read(elsewhere), box.read(killed)]).toEqual(['kept', '']);
  });

  it('says why the set-up failed, before any run', async () => {
    const { seen, runner } = counted();
    const pool = poolIn(sandbox(), { runner, agent: { setup: 'echo no lockfile >&2; exit 1' } });
    await expect(pool.run(job('Go.'))).rejects.toThrow(/agent\.setup.*no lockfile/s);
    expect(seen.started).toBe(0);
  });

  it("keeps git on the copy when we were started by one of git's hooks", async () => {
    const box = sandbox();
    const pool = poolIn(box, { env: { GIT_DIR: box.path('.git') }, agent: { setup: 'git tag prepared' } });
    await pool.withCopy(async () => {});
    expect(box.git('tag')).toBe('');
  });

  it("does not write a job's file through a link that leads out", async () => {
    const box = sandbox();
    symlinkSync(box.folder('../outside'), box.path('shared'));
    const pool = poolIn(box, { runner: counted().runner });
    await expect(pool.run(job('Go.', {}, { files: { 'shared/deep/a': 'x' } }))).rejects.toThrow(
      'leads out of the copy',
    );
    expect(box.snapshot(box.path('../outside'))).toEqual({});
  });
});

describe('the budget, with four workers', () => {
  it.each([
    ['runs', { maxRuns: 6 }, 6],
    ['money', { maxUsd: 6 }, 6 + 3],
    ['the week', { weeklyUsd: 6 }, 6 + 3],
  ])('holds for %s, and keeps the runs in flight', async (_, agent, most) => {
    const box = sandbox();
    const { seen, runner } = counted();
    const pool = poolIn(box, { runner, agent, isUnattended: true });
    await expect(pool.runAll(questions(40))).rejects.toMatchObject({ why: 'budget' });
    expect(seen.most).toBe(4);
    expect(seen.started).toBeGreaterThanOrEqual(6);
    expect(seen.started).toBeLessThanOrEqual(most);
    expect(keptRuns(box)).toHaveLength(seen.started);
  });

  it('carries the weekly ceiling across commands, for unattended work and for seven days', async () => {
    const box = sandbox();
    const options = { runner: counted().runner, agent: { weeklyUsd: 2 }, isUnattended: true };
    await poolIn(box, options).runAll(questions(2));
    await expect(poolIn(box, options).runAll(questions(1, 'more'))).rejects.toThrow('weekly ceiling of $2.00');
    await poolIn(box, { ...options, isUnattended: false }).runAll(questions(1, 'attended'));
    await poolIn(box, { ...options, clock: () => new Date(Date.now() + 8 * DAY_MS) }).runAll(questions(1, 'later'));
    expect(keptRuns(box)).toHaveLength(4);
  });
});

describe('runs', () => {
  it('are made once when asked for twice at the same time', async () => {
    const { seen, runner } = counted();
    await poolIn(sandbox(), { runner }).runAll([...questions(2), ...questions(2)]);
    expect(seen.started).toBe(2);
  });

  it('are tried twice when they crash, and are an outage only when nothing works', async () => {
    const box = sandbox();
    const { seen, runner } = counted();
    const mixed = ['crash 1', 'a', 'crash 2', 'b', 'crash 3', 'c', 'crash 4', 'd'].map((prompt) => job(prompt));
    const outcomes = await poolIn(box, { runner, agent: { parallel: 1 } }).runAll(mixed);
    expect([outcomes.filter(({ crash }) => crash).length, seen.started, keptRuns(box).length]).toEqual([4, 12, 4]);
    await expect(poolIn(box, { runner }).runAll(questions(40, 'crash'))).rejects.toMatchObject({ why: 'outage' });
    expect(seen.started).toBeLessThan(12 + 10);
  });

  it('are pruned by age and by number, oldest first', async () => {
    const box = sandbox();
    for (const days of [2, 29, 31]) {
      const [file, time] = [box.path(`.git/spiral-atlas/runs/${days}.json`), new Date(Date.now() - days * DAY_MS)];
      box.write(file, '{}');
      utimesSync(file, time, time);
    }
    const old = () => keptRuns(box).filter((name) => name.length < 10);
    const pool = poolIn(box, { runner: counted().runner });
    await pool.runAll(questions(1));
    await pool.close();
    expect(old()).toEqual(['2.json', '29.json']);
    pruneRuns(pool.project, new Date(), 2);
    expect([old(), keptRuns(box).length]).toEqual([['2.json'], 2]);
  });
});
