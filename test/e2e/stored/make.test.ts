// Makes a new set of stored files with the real hooks and commands. See test/fixtures/stored/README.md.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { askedIn } from '../../support/approving.ts';
import { bash, bashFails, miss, prompt, read, writeTranscript } from '../../support/calls.ts';
import { useCanary } from '../../support/canary.ts';
import { writeCases } from '../../support/cases.ts';
import { codexSession, exec } from '../../support/codex.ts';
import { discovering } from '../../support/discovering.ts';
import { forging } from '../../support/forging.ts';
import { importHistory, reviewHistory } from '../../support/histories.ts';
import { sandbox } from '../../support/in-sandbox.ts';
import { SHOP } from '../../support/instructions.ts';
import { withModel } from '../../support/real-agent.ts';
import { seeded } from '../../support/seeded.ts';
import { NO_TRIALS, typeApproval, wrongTurn } from '../../support/sessions.ts';
import { DESCRIPTION, ENTRY, skillText, stored } from '../../support/skills.ts';
import { pack, SETS } from '../../support/stored.ts';
import { adding, SPLIT_CASES, trainer } from '../../support/training.ts';

const set = process.env.ATLAS_TEST_NEW_SET;

test.runIf(set)('a new set is made', { timeout: 1_200_000 }, async () => {
  expect(existsSync(join(SETS, set))).toBe(false);
  const { box, habit, once } = await discovering();
  const atlas = async (args, input = '') => expect(await box.atlas(args, { input })).toMatchObject({ status: 0 });
  const candidate = await habit('release');
  expect(await once(candidate)).toMatchObject({ outcome: 'in-canary' });
  await useCanary(box, candidate, { times: 3, failing: 1 });

  box.write('.atlas/config.yaml', `${box.read('.atlas/config.yaml')}\nbrief:\n  maxCharacters: 500\n`);
  for (const session of ['monday', 'tuesday', 'wednesday']) {
    const steps = [
      prompt('Get the unit tests green'),
      bashFails('make test-unit', "make: *** No rule to make target 'test-unit'.  Stop.", 2),
      bash('make unit', 'passed'),
      miss(`grep -rn ${session} src`),
      ...(session === 'wednesday' ? [read(box.path('src/auth.ts'))] : wrongTurn(box)),
    ];
    writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start: Date.now() - 10_000 });
    await box.deliver(['SessionStart', 'SessionEnd'], { session });
  }
  const pain = (await box.json(['status'])).pains.find(({ kind }) => kind === 'dead-path').id;
  const rule = 'When searching for login code, use src/auth.ts, never lib/auth.ts';
  await atlas(
    ['heal', pain, '--rule', rule, '--section', 'Login', '--sources', 'src/auth.ts'],
    'Login is in one file.',
  );
  await atlas(['wrong', 'You skipped the changelog']);

  await atlas(['skills', 'propose', 'notes', ...ENTRY, '--description', DESCRIPTION], 'Sort them.');
  await atlas(['skills', 'promote', 'notes']);
  await atlas(['skills', 'record', 'notes', '--result', 'pass', '--evidence', 'Seen on 2.1']);
  await atlas(['skills', 'promote', 'notes']);
  await atlas(['skills', 'propose', 'notes', ...ENTRY], 'Sort them by date.');
  const labels = skillText('labels', { description: 'Picks labels for a bug report. Use when triaging.' });
  box.write('../labels/SKILL.md', labels.replaceAll('\n', '\r\n'));
  await atlas(['skills', 'add', box.path('../labels')]);
  await atlas(['skills', 'promote', 'labels', '--validation-prompt', 'Triage a crash']);

  const elevated = {
    status: 'experimental',
    extra: 'allowed-tools: Bash(git tag *)\n',
    description: 'Deploys. Use when shipping.',
  };
  box.write(stored('deploy'), skillText('deploy', { ...elevated, body: 'Ship it.\n\n## Validation prompt\nShip 2.1' }));
  await atlas(['skills', 'record', 'deploy', '--result', 'pass', '--evidence', 'Shipped 2.1']);
  await typeApproval(box, /approve (\w{10})/.exec((await box.atlas(['skills', 'promote', 'deploy'])).stdout)[1]);

  await atlas(['skills', 'sync']);

  // The cap stops the ticket's work part of the way.
  await (await withModel(box, forging())).atlas(['evolve', '1', '--yes', '--max-runs', '3']);
  pack(box, set);
});

test.runIf(set)('a new set of reviewed work is made', { timeout: 1_200_000 }, async () => {
  expect(existsSync(join(SETS, `${set}-reviewed`))).toBe(false);
  const { box, pass, habit, once, loop, approve } = await seeded();
  pass(-30);
  const [signed, dropped] = [await habit('alpha'), 'auto-beta-routine'];
  await once(signed);
  await useCanary(box, signed, { times: 50 });
  await once(signed);
  await approve(signed);
  pass(30);
  await habit('beta');
  await once(dropped);
  expect(await loop('--abandon', dropped)).toMatchObject([{ outcome: 'abandoned' }]);

  await habit('gamma');
  expect((await box.atlas(['skill-discovery-loop', '--export-evidence', '--yes'])).status).toBe(0);
  await box.deliver(['one', 'two', 'three'].map((term) => bashFails(`rg ${term} src`, 'Segmentation fault', 139)));
  for (const command of ['pause', 'resume']) await box.atlas([command]);

  box.write(stored('notes'), skillText('notes'));
  await writeCases(box, SPLIT_CASES).atlas(['skills', 'sync']);
  box.commit();
  const { run } = await trainer(box, [adding('HELPS-TRAINING'), adding('HELPS-ALL')]);
  expect((await run()).outcome).toBe('proposed');
  // The first set has kept runs, and the sessions' logs.
  for (const folder of ['runs', 'sessions']) rmSync(box.path(`.git/spiral-atlas/${folder}`), { recursive: true });
  pack(box, `${set}-reviewed`);
});

test.runIf(set)('a new set of repairs, sayings and fixes is made', async () => {
  expect(existsSync(join(SETS, `${set}-fixed`))).toBe(false);
  const box = await sandbox({ ...SHOP, 'AGENTS.md': 'Login is in `lib/auth.ts`.\r\n' }).init();
  box.write('.atlas/config.yaml', NO_TRIALS);
  const live = async (session, steps) => {
    writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start: Date.now() - 60_000 });
    await box.deliver(['SessionStart', 'SessionEnd'], { session });
  };
  const sayings = { monday: 'No, use yarn, not npm', tuesday: 'I said yarn, not npm!' };
  for (const [session, saying] of Object.entries(sayings)) {
    await live(session, [
      prompt('Always write the changelog in German.'),
      ...wrongTurn(box),
      bashFails('npm run unit', 'Error: no log level was given'),
      bash('LOG_LEVEL=info npm run unit', '3 passed'),
      bashFails('python2 a.py', 'bash: python2: command not found', 127),
      bash('python3 a.py', 'ok'),
      bashFails('git add dist', 'The following paths are ignored by one of your .gitignore files:\ndist'),
      bash('git add -f dist'),
      prompt(saying),
    ]);
  }
  await box.deliver(['SessionStart'], { session: 'wednesday' });
  const { pains } = await box.json(['status']);
  for (const kind of ['dead-path', 'failed-command'])
    await box.atlas(['fix', pains.find((pain) => pain.kind === kind).id, '--yes']);
  await box.atlas(['remember', 'Never commit without asking me']);

  const offline = 'go: module lookup: dial tcp: lookup proxy.example: no such host';
  for (const day of [1, 2]) codexSession(box, [exec('go mod download', 1, offline)], { day });
  await box.atlas(['scan', '--import', '--host', 'codex']);

  await importHistory(box, reviewHistory(0));
  const gap = (await box.json(['playbook'])).gaps.find(({ kind }) => kind === 'request');
  const naming = ['--name', 'review-comments', '--description', 'Deals with review comments. Use when asked to.'];
  const request = askedIn(await box.atlas(['playbook', 'draft', gap.id, ...naming, '--text', '1. Reply to each.']));
  await typeApproval(box, request);
  expect((await box.atlas(['playbook', 'install', request])).status).toBe(0);

  await box.atlas(['loop', 'start', 'job', '--goal', 'Mend the build', '--check', 'make', '--max-usd', '2']);
  const step = [
    '--step',
    'one',
    '--action',
    'make',
    '--approach',
    'build it',
    '--result',
    'passed',
    '--cost-usd',
    '0.5',
  ];
  expect(await box.atlas(['loop', 'step', 'job', ...step])).toMatchObject({ status: 0 });
  rmSync(box.path('.git/spiral-atlas/sessions'), { recursive: true });
  pack(box, `${set}-fixed`);
});
