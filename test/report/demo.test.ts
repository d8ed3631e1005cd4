import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/in-sandbox.ts';

async function demo(box, flags = [], env = {}) {
  const run = await box.atlas(['demo', ...flags], { env: { TMPDIR: box.folder('../tmp'), ...env } });
  return { ...run, page: /^Report +(.*)$/m.exec(run.stdout)?.[1] };
}

test('the demo tells its week in a screenful, and leaves a labelled report and nothing else', async () => {
  const box = await sandbox().init();
  const theirs = () => [box.snapshot(box.root), box.snapshot(box.home)];
  const before = theirs();
  const { status, stdout, stderr, page } = await demo(box, [], {
    ATLAS_HOME: join(box.home, 'atlas'),
    CLAUDE_CONFIG_DIR: join(box.home, 'claude'),
    CLAUDE_ENV_FILE: join(box.home, 'env'),
    CLAUDE_PROJECT_DIR: box.root,
    GIT_DIR: box.path('.git'),
    ATLAS_OFF: '1',
  });
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(
    /^A made-up week.*Pain .*Lesson .*`npm` has no script `test:unit`; use `unit`.*Stale .*`Billing`.*Ticket .*4 tickets.*Report /s,
  );
  expect(stdout).toMatch(/`APP_ENV=test` in front.*Fix .*and 0 in 9 sessions since.*Rule .*Skill .*\/review-comments/s);
  expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(24);
  expect(theirs()).toEqual(before);
  expect(readdirSync(dirname(page))).toEqual(['report.html']);
  for (const words of [
    'This is made up.',
    'Named in',
    'Fixed: ',
    '5 requests before, 2 since (2 used it)',
    'Your own rules',
    'Cheapest cure',
  ])
    expect(box.read(page)).toContain(words);
});

test('--keep leaves what the hooks wrote, and later reports of it are labelled too', async () => {
  const box = sandbox();
  const cwd = join(dirname((await demo(box, ['--keep'])).page), 'shop');
  expect(box.read(join(cwd, '.atlas/ARCHITECTURE_MAP.md'))).toMatch(/^#.*Billing.*\[STALE\]|^#.*\[STALE\].*Billing/m);
  const { madeUp, trend, trials, tickets, next, pains } = await box.json(['report'], { cwd });
  expect(next).toContain('atlas fix');
  expect([madeUp, trend.periods.length, tickets.length]).toEqual([true, 7, 4]);
  const { id } = pains.find(({ kind }) => kind === 'stale-read');
  const rule = 'When searching for tax rates, use the billing folder, never the routes';
  expect((await box.atlas(['heal', id, '--text', 'A rate for each country.', '--rule', rule], { cwd })).status).toBe(0);
  expect((await box.json(['map', 'check'], { cwd })).sections).toMatchObject([{ state: 'fresh' }]);
  expect(trials.shown.rate).toBeLessThan(trials.withheld.rate);
});

test('without git it says so, and leaves nothing behind', async () => {
  const box = sandbox();
  expect(await demo(box, [], { PATH: box.folder('../empty') })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs git'),
  });
  expect(readdirSync(box.path('../tmp'))).toEqual([]);
});
