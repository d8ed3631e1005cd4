import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { trainingWorkflow } from '../../../lib/install/schedule/workflows.ts';
import { bashFails } from '../../support/calls.ts';
import { injectClock } from '../../support/days.ts';
import { Sandbox } from '../../support/sandbox.ts';

const AWKWARD = `it's 100% "(répo)" <&> $HOME`;
const LOOP = 'skill-discovery-loop --once --yes';
const THEIRS = 'MAILTO=me\n\n# caf\xe9\n5 4 * * * backup +\\%F\n';

const STAND_INS = {
  crontab: `[ -f "$0.broken$1" ] && { echo 'permission denied' >&2; exit 1; }
    if [ "$1" = - ]; then /bin/cat > "$0.table"
    elif [ -f "$0.table" ]; then /bin/cat "$0.table"
    else echo 'no crontab for me' >&2; exit 1; fi`,
  launchctl: `case $1 in
    print) [ -f "$0.loaded" ];; bootstrap) printf %s "$3" > "$0.loaded";; bootout) /bin/rm "$0.loaded";; *) exit 64;; esac`,
  claude: `[ -n "$ANTHROPIC_API_KEY" ] && echo '{"loggedIn": true}' || echo '{"loggedIn": false}'`,
  bwrap: '',
  socat: '',
};

/** Preloaded, it takes the place of the commands that the job starts. */
const STEP_STAND_IN = `const [, , ...args] = process.argv;
if (args[0] !== 'nightly') {
  const fs = require('node:fs');
  const step = { command: args.join(' '), cwd: process.cwd(), script: process.argv[1], key: process.env.ANTHROPIC_API_KEY };
  fs.appendFileSync(__dirname + '/steps', JSON.stringify(step) + '\\n');
  if (process.env.REPORT) fs.writeFileSync(1, process.env.REPORT.repeat(Number(process.env.TIMES ?? 1)));
  process.exit(args[0] === 'evolve' ? 0 : Number(process.env.STATUS ?? 0));
}`;

async function machine(...initFlags) {
  const box = new Sandbox(undefined, AWKWARD);
  onTestFinished(() => box.remove());
  for (const [name, script] of Object.entries(STAND_INS)) box.write(`../bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  box.write('../step.cjs', STEP_STAND_IN);
  const atlasHome = join(box.home, `${AWKWARD} \\\\%`);
  Object.assign(box.env, { PATH: `${box.path('../bin')}:${box.env.PATH}`, ATLAS_HOME: atlasHome, TZ: 'UTC' });
  await box.init(...initFlags);
  const pass = injectClock(box);
  pass((Date.parse('2031-03-10T15:30Z') - Date.now()) / 86_400_000);
  const onPlatform = (name) => {
    box.write('../platform.cjs', `Object.defineProperty(process, 'platform', { value: '${name}' });`);
    box.env.NODE_OPTIONS += ` --require ${JSON.stringify(box.path('../platform.cjs'))}`;
  };
  const clock = box.env.NODE_OPTIONS;
  onPlatform('linux');
  const table = () => readFileSync(box.path('../bin/crontab.table'), 'latin1');
  const routine = (...flags) => box.atlas(['skill-discovery-loop', ...flags]);
  const runBare = ([program, ...args], env = {}) => {
    const NODE_OPTIONS = `${clock} --require ${JSON.stringify(box.path('../step.cjs'))}`;
    const bare = { PATH: '/usr/bin:/bin', HOME: box.home, CLOCK_FILE: box.env.CLOCK_FILE, NODE_OPTIONS, ...env };
    return spawnSync(program, args, { cwd: box.home, env: bare }).status;
  };
  return {
    box,
    atlasHome,
    table,
    routine,
    runBare,
    onPlatform,
    clock,
    passHours: (hours) => pass(hours / 24),
    create: (...flags) => routine('--routine-create', '--yes', ...flags),
    steps: () => box.records('../steps').map(({ command }) => command),
    doctor: async () => (await box.json(['doctor'])).checks.filter(({ name }) => name === 'schedule'),
    /** As Debian's cron does: the command ends at a bare %, and a backslash quotes % or itself. */
    tick(env = {}) {
      const [, line] = /^0 \* \* \* \* (.*spiral-atlas.*)$/m.exec(box.read('../bin/crontab.table'));
      const command = /^(?:\\.|[^%])*/.exec(line)[0].replace(/\\([%\\])/g, '$1');
      return runBare(['/bin/sh', '-c', command], env);
    },
  };
}

describe('the local job', () => {
  test('is previewed, installed once beside the other lines, and removed without a trace', async () => {
    const { box, routine, create, table, atlasHome } = await machine();
    box.write('../bin/crontab.table', Buffer.from(THEIRS, 'latin1'));
    const before = box.snapshot();
    expect((await routine('--routine-create', '--dry-run')).stdout).toContain('to your crontab: 0 * * * * /bin/sh');
    expect((await routine('--routine-create')).stderr).toContain('Add --yes');
    expect(box.snapshot()).toEqual(before);

    expect((await create()).status).toBe(0);
    expect(table().slice(0, THEIRS.length)).toBe(THEIRS);
    const installed = box.snapshot();
    expect(JSON.parse((await create('--json')).stdout)).toMatchObject({ applied: false, files: [], scheduler: [] });
    expect(box.snapshot()).toEqual(installed);

    await routine('--routine-remove', '--yes');
    expect(table()).toBe(THEIRS);
    expect(readdirSync(join(atlasHome, 'schedule'))).toEqual([]);
  });

  test('runs once a day from 03:00, catches up after sleep, and rests while paused', async () => {
    const { box, create, tick, passHours, steps, doctor } = await machine();
    await create();
    const runsAfter = (hours) => {
      passHours(hours);
      expect(tick()).toBe(0);
      return steps().length;
    };
    // 16:30, 02:30, 03:30 and 04:30.
    expect([1, 10, 1, 1].map(runsAfter)).toEqual([0, 0, 1, 1]);
    expect(box.records('../steps')).toEqual([
      { command: LOOP, cwd: box.root, script: join(box.plugin, 'dist/atlas.cjs') },
    ]);
    expect((await doctor())[0].detail).toMatch(/in cron\. Its last run, at 2031-03-11T03:3.*went through/);
    passHours(3 * 24 + 6);
    expect((await doctor()).at(-1).detail).toContain('missed a whole day');
    expect([0, 1].map(runsAfter)).toEqual([2, 2]);
    await box.atlas(['pause']);
    expect(runsAfter(24)).toBe(2);
    await box.atlas(['resume']);
    expect(runsAfter(0)).toBe(3);
  });

  test('goes on after a failed step, tells the user, and keeps its log small', async () => {
    const { box, create, tick, passHours, steps, doctor } = await machine();
    await create('--with-evolve');
    passHours(24);
    expect(tick({ STATUS: '1', REPORT: 'Rejected.' })).toBe(0);
    expect(box.read('.git/spiral-atlas/inbox.jsonl')).toBe('');

    passHours(24);
    box.write('.git/spiral-atlas/nightly.log', 'old\n'.repeat(100_000));
    expect(tick({ STATUS: '2', REPORT: 'No forge.\n', TIMES: '5000' })).toBe(1);
    expect(steps()).toEqual([LOOP, 'evolve --yes', LOOP, 'evolve --yes']);
    expect(box.read('.git/spiral-atlas/nightly.log')).toContain(`${LOOP}: exit 2`);
    expect(statSync(box.path('.git/spiral-atlas/nightly.log')).size).toBeLessThan(70_000);
    expect(JSON.stringify(await box.deliver(['SessionStart']))).toContain('daily job failed in skill-discovery-loop.');
    expect((await doctor())[0]).toMatchObject({
      result: 'warn',
      detail: expect.stringContaining('failed in skill-disc'),
    });
  });

  test("starts the real commands, from the project's copy where there is no plugin", async () => {
    const { box, create, tick, passHours, clock } = await machine('--settings');
    await create('--with-evolve');
    passHours(24);
    tick({ NODE_OPTIONS: clock });
    expect(box.read('.git/spiral-atlas/nightly.log')).toContain('atlas evolve --yes: exit 0\nNo ticket is waiting');
  });

  test('holds no secret, names those that only the shell has, and reads them from the file that it suggests', async () => {
    const { box, create, tick, passHours, atlasHome } = await machine();
    Object.assign(box.env, { ANTHROPIC_API_KEY: 'dummy-key-value', GITHUB_TOKEN: 'dummy-token-value' });
    expect((await create()).stdout).toMatch(
      /Only your shell has ANTHROPIC_API_KEY, GITHUB_TOKEN.*schedule\.env[\s\S]*not logged in/,
    );
    expect(JSON.stringify(box.snapshot())).not.toMatch(/dummy-(?:key|token)-value/);

    box.write(join(atlasHome, 'schedule.env'), 'ANTHROPIC_API_KEY=from-file\nGITHUB_TOKEN=too\n', 0o600);
    expect((await create()).stdout).not.toMatch(/Only your shell|not logged in|mode 600/);
    passHours(24);
    tick();
    expect(box.records('../steps')[0].key).toBe('from-file');
  });

  test('is refused where a program is missing, or works only in the shell', async () => {
    const { box, create } = await machine();
    box.write('../bin/claude', '#!/bin/sh\n[ -n "$VERSION_MANAGER" ]\n');
    box.env.VERSION_MANAGER = 'loaded';
    box.env.PATH = box.path('../bin');
    symlinkSync(process.execPath, box.path('../bin/node'));
    const absent = existsSync(join(dirname(process.execPath), 'git')) ? '' : 'git, ';
    expect(await create()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`cannot run ${absent}claude in`),
    });
    expect(existsSync(box.path('../bin/crontab.table'))).toBe(false);
  });

  test.each(['-l', '-'])('changes nothing when `crontab %s` fails', async (flag) => {
    const { box, create, table, doctor } = await machine();
    box.write('../bin/crontab.table', 'theirs\n');
    box.write(`../bin/crontab.broken${flag}`, '');
    expect((await create()).stderr).toContain(`\`crontab ${flag}\` failed (permission denied)`);
    expect(table()).toBe('theirs\n');
    expect(await doctor()).toEqual([]);
  });

  test('doctor sees a lost copy and a lost line', async () => {
    const { box, create, doctor } = await machine();
    await create();
    rmSync(join(box.plugin, 'dist/atlas.cjs'));
    expect((await doctor())[1]).toMatchObject({ result: 'fail', detail: expect.stringContaining('cannot start') });
    box.write('../bin/crontab.table', '');
    expect((await doctor())[0].detail).toContain('gone from cron');
  });

  test('goes with uninstall, which shows it first', async () => {
    const { box, create, table, atlasHome } = await machine();
    await create();
    expect((await box.atlas(['uninstall', '--dry-run'])).stdout).toContain('daily job from your crontab');
    expect(table()).toContain('spiral-atlas');
    await box.atlas(['uninstall', '--yes']);
    expect(table()).toBe('');
    expect(existsSync(join(atlasHome, 'schedule'))).toBe(false);
    expect((await box.atlas(['nightly'])).stdout).toContain('does not take part');
    expect(existsSync(box.path('.git/spiral-atlas'))).toBe(false);
  });

  test('on macOS is a launch agent whose arguments run', async ({ skip }) => {
    skip(spawnSync('python3', ['-V']).status !== 0, 'python3, whose plistlib reads the plist, is not installed');
    const { box, create, onPlatform, passHours, runBare, steps } = await machine();
    onPlatform('darwin');
    await create();
    const file = box.read('../bin/launchctl.loaded');
    expect(dirname(file)).toBe(join(box.home, 'Library/LaunchAgents'));
    const reader = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
    const plist = JSON.parse(spawnSync('python3', ['-c', reader, file], { encoding: 'utf8' }).stdout);
    expect(plist.StandardErrorPath).toBe(plist.ProgramArguments[1].replace(/sh$/, 'log'));
    expect(box.read(plist.ProgramArguments[1])).toMatch(/^export USER=./m);
    expect(plist.StartCalendarInterval).toEqual({ Minute: 0 });
    passHours(24);
    expect(runBare(plist.ProgramArguments)).toBe(0);
    expect(steps()).toEqual([LOOP]);
    expect((await create()).stdout).toContain('Nothing to change.');
    box.write(plist.StandardErrorPath, 'sh: cd: Operation not permitted\n');
    passHours(-24 - (Date.parse('2031-03-10T15:30Z') - Date.now()) / 3_600_000);
    expect((await box.atlas(['doctor'])).stdout).toContain('said: sh: cd: Operation not permitted');
    await box.atlas(['uninstall', '--yes']);
    expect([file, plist.StandardErrorPath, box.path('../bin/launchctl.loaded')].filter(existsSync)).toEqual([]);
  });
});

function expectToPassActionlint(text, skip) {
  const { error, status, stdout } = spawnSync('actionlint', ['-'], { input: text, encoding: 'utf8' });
  if (error) console.warn('actionlint is not installed, so a workflow was not linted.');
  skip(error !== undefined);
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
}

const scriptsOf = (job) => job.steps.flatMap(({ run }) => run ?? []);

describe.each(['github', 'forgejo'])('on %s', (kind) => {
  test('the daily workflow needs the committed copy, says its limits, and leaves a stranger alone', async ({
    skip,
  }) => {
    const { box, create, routine } = await machine();
    const path = `.${kind}/workflows/atlas-discovery.yml`;
    expect((await create('--target', kind)).stderr).toContain('atlas init --settings');
    await box.init('--settings');
    expect((await create('--target', kind, '--with-evolve')).stdout).toMatch(
      /sees no sessions[\s\S]*canary can fill only/,
    );
    const text = box.read(path);
    const scripts = scriptsOf(parse(text).jobs.discover);
    expect(scripts.join()).not.toContain('${{');
    const env = { ...box.env, NODE_OPTIONS: `--require ${JSON.stringify(box.path('../step.cjs'))}` };
    const statusOf = (STATUS) =>
      spawnSync('/bin/sh', ['-ec', scripts[1]], { cwd: box.root, env: { ...env, STATUS } }).status;
    expect(['0', '1', '2'].map(statusOf)).toEqual([0, 0, 1]);
    expect(box.records('../steps')[0].command).toBe(LOOP);
    expect(scripts[2]).toContain('evolve --yes');

    await routine('--routine-remove', '--target', kind, '--yes');
    expect(existsSync(box.path(path))).toBe(false);
    box.write(path, 'name: mine\n');
    expect((await create('--target', kind)).stderr).toContain('was not written by atlas');
    expectToPassActionlint(text, skip);
  });

  test('the training workflow evaluates in shards, and then merges and trains', ({ skip }) => {
    const { path, text } = trainingWorkflow({ kind, skills: ['notes', '123'], shards: 3 });
    const { jobs } = parse(text);
    expect(path).toBe(`.${kind}/workflows/atlas-training.yml`);
    expect(Object.keys(jobs)).toEqual(['eval-notes', 'train-notes', 'eval-123', 'train-123']);
    expect(jobs['eval-notes'].strategy.matrix.shard).toEqual([1, 2, 3]);
    expect(jobs['train-notes'].needs).toBe('eval-notes');
    expect(scriptsOf(jobs['train-notes']).join()).toMatch(/--merge .* train "\$SKILL" --yes/);
    expect(JSON.stringify(jobs['eval-notes'])).not.toMatch(/write"|FORGE_TOKEN/);
    expect(Object.values(jobs).flatMap(scriptsOf).join()).not.toMatch(/\$\{\{|notes/);
    expectToPassActionlint(text, skip);
  });
});

test.each([
  [[], 2, 'no skill to train'],
  [['my notes'], 2, "no skill's name"],
  [['notes'], 257, '1 to 256'],
])('a training workflow for %j in %i shards is refused', (skills, shards, message) => {
  expect(() => trainingWorkflow({ kind: 'github', skills, shards })).toThrow(message);
});

test('--target schedule prints what to type and its limits, and writes nothing', async () => {
  const { box, routine } = await machine('--settings');
  const before = box.snapshot();
  expect((await routine('--routine-create', '--target', 'schedule')).stdout).toMatch(
    /^\/schedule Every day at 03:00.*atlas\.cjs skill-discovery-loop --once --yes[\s\S]*fresh clone/,
  );
  expect((await routine('--target', 'schedule')).stderr).toContain('Add --routine-create');
  expect(box.snapshot()).toEqual(before);
});

test('--export-evidence shows the text before it writes it', async () => {
  const { box, routine } = await machine();
  expect((await routine('--export-evidence', '--yes')).stdout).toContain('no session is recorded here');
  for (const session of ['one', 'two'])
    await box.deliver([bashFails('pnpm test', 'bash: pnpm: command not found', 127)], { session });
  const preview = (await routine('--export-evidence', '--dry-run')).stdout;
  expect(existsSync(box.path('.atlas/evidence.json'))).toBe(false);
  await routine('--export-evidence', '--yes');
  expect(JSON.parse(box.read('.atlas/evidence.json'))).toHaveProperty('gaps');
  for (const line of box.read('.atlas/evidence.json').trimEnd().split('\n')) expect(preview).toContain(`+${line}`);
});
