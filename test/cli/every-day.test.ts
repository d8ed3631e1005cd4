import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { statusScreen } from '../../lib/cli/status-text.ts';
import { reportTrial } from '../../lib/report/lessons.ts';
import { read, readMissing, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';

let count = 0;

function stumbleIn(box, root, { cwd = root, dead = 'lib/auth.ts' } = {}) {
  const session = `s${++count}`;
  const steps = [readMissing(join(root, dead)), read(join(root, 'src/auth.ts'))];
  return writeTranscript(box.transcriptPath(session, cwd), steps, { session, cwd });
}

function withPastPain(box = sandbox()) {
  for (const _ of [1, 2]) stumbleIn(box, box.root);
  return box;
}

describe('why', () => {
  test('explains an id from a scan before init, writes nothing, and agrees with the ledger later', async () => {
    const box = withPastPain();
    const [{ id }] = (await box.json(['scan'])).pains;
    const before = box.snapshot();
    const { stdout } = await box.atlas(['why', id.slice(0, 5)]);
    expect(stdout).toMatch(/Lesson: .*use `src\/auth\.ts`[\s\S]*2 sessions[\s\S]*`Read lib\/auth\.ts`/);
    expect(await box.json(['why', id])).toMatchObject({ id, recorded: false, episodes: { length: 2 } });
    expect(box.snapshot()).toEqual(before);
    await box.init('--no-import');
    expect((await box.atlas(['why', id])).stdout).toBe(stdout);
    await box.atlas(['scan', '--import']);
    expect(await box.json(['why', id])).toMatchObject({ id, recorded: true, episodes: { length: 2 } });
  });

  test('takes the paths or the sample that the scan took', async () => {
    const box = sandbox();
    for (const source of [stumbleIn(box, '/elsewhere'), '--sample']) {
      const [{ id, count }] = (await box.json(['scan', source])).pains;
      expect((await box.json(['why', id, source])).episodes).toHaveLength(count);
      expect(await box.atlas(['why', id])).toMatchObject({ status: 2, stderr: expect.stringContaining('same paths') });
    }
  });
});

test("a scan of the project's own sessions ends with fix, until the pain is settled", async () => {
  const box = withPastPain();
  expect((await box.atlas(['scan'])).stdout).toMatch(/\nNext: Run `atlas fix`.*\n$/);
  expect((await box.atlas(['scan', join(box.home, '.claude/projects')])).stdout).not.toContain('atlas fix');
  await (await box.init()).atlas(['dismiss', (await box.json(['scan'])).pains[0].id]);
  expect((await box.atlas(['scan'])).stdout).not.toContain('atlas fix');
});

test('status fits one screen however much there is, and shows intervals once there is a verdict', async () => {
  const status = await (await withPastPain().init()).json(['status']);
  const long = 'very long '.repeat(40);
  const escalation = { tried: [long], why: long, decision: long, recommendation: long, next: long };
  const busy = {
    ...status,
    pains: Array(30).fill({ ...status.pains[0], problem: long, lesson: long }),
    tickets: [{ number: 1, status: 'PENDING' }],
    candidates: Array(9).fill({ name: long, result: 'blocked' }),
    staleSections: Array(9).fill(long),
    faults: 3,
    trials: reportTrial({ shown: { hits: 10, n: 400 }, withheld: { hits: 90, n: 100 } }),
  };
  const stopped = {
    ...busy,
    waiting: Array(4).fill({ name: 'job', goal: long, reason: 'blocked', detail: long, escalation }),
  };
  for (const lines of [statusScreen(busy), statusScreen(stopped)]) {
    expect(lines.length).toBeLessThan(24);
    expect(lines.filter((line) => line.length > 100)).toEqual([]);
    expect(lines.join(' ')).toMatch(/^Next: Run `atlas fix`.*10 of 400 \(3%, .*Add --all for \d+ /);
  }
  expect(statusScreen(stopped).at(-1)).toContain('all that waits for you');
});

describe('--all-projects', () => {
  async function projects() {
    const box = withPastPain(sandbox(undefined, 'app'));
    const repository = (path, settings) => {
      box.git('init', '-q', `../${path}`);
      if (settings) box.write(`../${path}/.atlas/config.yaml`, settings);
      stumbleIn(box, join(box.base, path), { dead: `lib/${path}.ts` });
      return join(box.base, path);
    };
    box.git('worktree', 'add', '-q', '../tree');
    stumbleIn(box, join(box.base, 'tree'));
    stumbleIn(box, box.root, { cwd: box.path('src') });
    repository('work/api');
    repository('play/api');
    repository('broken', 'version: 1\nbrief: [\n');
    await box.init();
    await box.atlas(['init', '--yes'], { cwd: repository('deleted') });
    rmSync(box.path('../deleted'), { recursive: true });
    return box;
  }
  const byName = ({ projects }) => Object.fromEntries(projects.map((project) => [project.name, project]));

  test('scan and status cover each repository under its name, from outside any, past a broken one', async () => {
    const box = await projects();
    const outside = { cwd: box.home };
    const failed = {
      broken: { error: expect.stringContaining('config.yaml') },
      deleted: { error: expect.stringContaining('no longer there') },
    };
    const scanned = await box.json(['scan', '--all-projects'], outside);
    expect([scanned.projects.length, scanned.unreadSessions]).toEqual([5, 2]);
    expect(byName(scanned)).toMatchObject({
      app: { root: box.root, error: null, sessions: 4, pains: [{ key: 'lib/auth.ts', sessions: 4 }] },
      'work/api': { pains: [{ key: 'lib/work/api.ts' }] },
      'play/api': { pains: [{ key: 'lib/play/api.ts' }] },
      ...failed,
    });
    expect(byName(await box.json(['status', '--all-projects'], outside))).toMatchObject({
      app: await box.json(['status']),
      'work/api': { participation: 'not-initialised' },
      ...failed,
    });
    expect((await box.atlas(['scan', '--all-projects'], outside)).stdout).toMatch(
      /\napp \(.*\nRead 4 sessions[\s\S]*`atlas fix`[\s\S]*\nbroken \(.*\nNot scanned: /,
    );
    expect((await box.atlas(['status', '--all-projects'], { cwd: box.path('../broken') })).stdout).toMatch(
      /^app \(.*\n {2}Next: Run `atlas fix`[\s\S]*Not set up: play\/api, work\/api\./,
    );
  });

  test('flags that do not combine are named, and no project is no error', async () => {
    const box = sandbox();
    for (const other of [['--import'], ['--sample'], ['--html', 'a.html'], ['--include', 'a'], ['paths']]) {
      const { status, stderr } = await box.atlas(['scan', '--all-projects', ...other]);
      expect([status, stderr.includes('--all-projects'), stderr.includes(other[0])]).toEqual([2, true, true]);
    }
    expect(await box.json(['status', '--all-projects'], { cwd: box.home })).toEqual({ projects: [] });
    expect((await box.atlas(['scan', '--all-projects'])).stdout).toContain('No Claude Code sessions found');
  });
});
