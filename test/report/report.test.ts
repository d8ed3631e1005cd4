import { existsSync, rmSync } from 'node:fs';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { sandbox } from '../support/in-sandbox.ts';
import { append, onDay, recordCandidate, recordSessions, trialSessions } from '../support/recorded.ts';

async function pageOf(box, args = ['report'], file = '.atlas/local/report.html') {
  expect(await box.atlas(args)).toMatchObject({ status: 0, stderr: '' });
  const { document } = parseHTML(box.read(file));
  const section = (title) =>
    [...document.querySelectorAll('section')].find((one) => one.querySelector('h2').textContent.includes(title));
  return { document, section, headline: document.querySelector('h1').textContent };
}

test('an empty project shows no data and no chart, and git sees no new file', async () => {
  const box = await sandbox().init();
  box.commit();
  const { document, section, headline } = await pageOf(box);
  expect([headline, document.querySelector('svg'), box.git('status', '--porcelain')]).toEqual([
    'There are no sessions to report on yet.',
    null,
    '',
  ]);
  for (const title of ['going wrong', 'lessons', 'cost', 'Tickets', 'discovery'])
    expect(section(title).textContent).toContain('No data.');
  expect(document.body.textContent).not.toMatch(/NaN|undefined|0%|made up/);
});

test('a report never opts a project in', async () => {
  const box = sandbox();
  expect(await box.atlas(['report'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('atlas scan --html'),
  });
  expect((await box.json(['report', '--out', 'out/page.html'])).sessions).toBe(0);
  expect([existsSync(box.path('out/page.html')), existsSync(box.path('.atlas'))]).toEqual([true, false]);
});

test('it replaces its own page, and nothing else', async () => {
  const box = sandbox({ 'session.jsonl': '{}\n', 'src/a.ts': '' });
  const scanTo = (file) => box.atlas(['scan', '--sample', '--html', file]);
  expect(await scanTo('session.jsonl')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not one of our reports'),
  });
  expect(box.read('session.jsonl')).toBe('{}\n');
  expect((await scanTo('src')).stderr).toContain('is not a file');
  expect((await scanTo('session.jsonl/page.html')).stderr).toContain('could not be written');
  expect([(await scanTo('page.html')).status, (await scanTo('page.html')).status]).toEqual([0, 0]);
});

test("a scan's page holds the scan's pain, and says that the sample is made up", async () => {
  const box = sandbox();
  const { document, section } = await pageOf(
    box,
    ['scan', '--sample', '--backtest', '--html', 'page.html'],
    'page.html',
  );
  const recurring = (await box.json(['scan', '--sample'])).pains.filter(({ sessions }) => sessions > 1);
  const rows = [...section('going wrong').querySelectorAll('li')];
  expect(rows.map((row) => /\w+$/.exec(row.textContent)[0])).toEqual(recurring.map(({ id }) => id));
  expect(document.body.textContent).toMatch(/This is made up[\s\S]*Foreseen: \d+ of/);
});

test('the trend counts quiet sessions, keeps gaps, and widens its periods with the history', async () => {
  const trendOf = async (...sessions) => {
    const box = await sandbox().init();
    recordSessions(box, sessions);
    return (await box.json(['report'])).trend;
  };
  expect(await trendOf({ pains: ['aaaa', 'bbbb'] }, {}, { day: 2, pains: ['aaaa'] })).toEqual({
    days: 1,
    periods: [
      { start: '2026-03-02', sessions: 2, recurring: 2, once: 2, struck: { aaaa: 1 } },
      { start: '2026-03-03', sessions: 0, recurring: 0, once: 0, struck: {} },
      { start: '2026-03-04', sessions: 1, recurring: 2, once: 0, struck: { aaaa: 1 } },
    ],
  });
  const weeks = await trendOf({ day: 6 }, { day: 60 });
  expect([weeks.days, weeks.periods[0].start, weeks.periods.length]).toEqual([7, '2026-03-02', 9]);
  expect((await trendOf({ day: -20_000 }, {})).periods).toHaveLength(31);
});

test('days from before the trial log rotated are left out of the trend, since their quiet sessions are gone', async () => {
  const box = await sandbox().init();
  recordSessions(box, [{ pains: ['aaaa'] }]);
  rmSync(box.path('.git/spiral-atlas/trials.jsonl'));
  const days = async () => (await box.json(['report'])).trend.periods.map(({ start }) => start);
  expect(await days()).toEqual(['2026-03-02']);
  append(box, '.git/spiral-atlas/trials.jsonl.1', [
    { type: 'start', session: 'new', at: onDay(3), shown: [], withheld: [] },
  ]);
  expect(await days()).toEqual(['2026-03-05']);
});

test.each([
  [
    'a clear trial',
    { shown: [10, 100], withheld: [20, 25] },
    /About 140 wasted calls95% interval: 99 to 160/,
    /10% of the time, and without it 80%/,
  ],
  [
    'a 95% interval above zero with no verdict',
    { shown: [8, 40], withheld: [6, 11] },
    /No saving shown.* is \d+ to \d+/,
    /too early/,
  ],
  [
    'a lesson that does harm',
    { shown: [80, 100], withheld: [5, 25] },
    /No saving shown.* is -\d+ to -\d+/,
    /did not help/,
  ],
  ['an empty arm', { shown: [2, 30] }, /AvoidedNo data/, /too early/],
])('what was avoided, given %s', async (_, arms, avoided, answer) => {
  const box = await sandbox().init();
  recordSessions(box, trialSessions(arms));
  const { section, headline } = await pageOf(box);
  expect(section('cost').textContent).toMatch(avoided);
  expect(headline).toMatch(answer);
  expect(section('lessons').querySelector('li').textContent).toContain(`With: ${arms.shown.join(' of ')} (`);
  expect(section('lessons').querySelectorAll('li circle')).toHaveLength(Object.keys(arms).length);
});

test('the cost adds up what was injected and what runs cost', async () => {
  const box = await sandbox().init();
  const injected = (characters) => ({
    type: 'injected',
    session: 'a',
    at: onDay(0),
    event: 'SessionStart',
    characters,
  });
  append(box, '.git/spiral-atlas/trials.jsonl', [injected(500), injected(700)]);
  for (const costUsd of [0.5, 1.25, 'damaged']) append(box, `.git/spiral-atlas/runs/${costUsd}.json`, [{ costUsd }]);
  expect((await pageOf(box)).section('cost').textContent).toMatch(
    /1,200 characters.*about 300 tokens.*\$1\.75Spent on 2 finished runs/,
  );
});

test('evidence that cannot be read is owned up to', async () => {
  const box = await sandbox().init();
  append(box, '.git/spiral-atlas/pain_ledger.jsonl', [{ type: 'episode' }]);
  expect((await pageOf(box)).document.querySelector('header').textContent).toContain(
    '1 line of evidence could not be read',
  );
});

test('a candidate counts at each stage that it passed', async () => {
  const box = await sandbox().init();
  recordCandidate(box, 1, 'draft', 'draft-malformed');
  recordCandidate(box, 2, 'canary', 'canary-failed');
  recordCandidate(box, 3, 'survive', 'rolled-back');
  recordCandidate(box, 4, 'survive', 'survived');
  expect((await box.json(['report'])).funnel.map(({ count }) => count)).toEqual([4, 3, 3, 2, 2, 2, 1]);
});

test('long lists are capped with a count of the rest, so ten times the data makes no more rows', async () => {
  const rowsWith = async (count) => {
    const box = await sandbox().init();
    const ids = Array.from({ length: count }, (_, at) => `aa${at}`);
    recordSessions(
      box,
      ids.flatMap((id) => [{ pains: [id] }, { day: 1, pains: [id] }]),
    );
    append(
      box,
      '.atlas/decisions.jsonl',
      ids.map((id) => ({ at: onDay(0), skill: 'one', action: 'note', reason: id })),
    );
    const { document, section } = await pageOf(box);
    expect(section('going wrong').textContent).toContain(`And ${count - 10} more`);
    expect(section('trail').textContent).toContain(`And ${count - 6} more`);
    return document.querySelectorAll('li').length;
  };
  expect(await rowsWith(500)).toBe(await rowsWith(50));
});
