import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Ledger } from '../../lib/pain/ledger/ledger.ts';
import { painsSaying, ruleOffers } from '../../lib/remedies/rule-offers.ts';
import { bash, failing, prompt, transcriptLines, writeTranscript } from '../support/calls.ts';
import { sandbox } from '../support/in-sandbox.ts';
import { brief, inSessions } from '../support/sessions.ts';
import { toldUser } from '../support/told-user.ts';

const YARN = ['No, use yarn, not npm', "wrong again, it's yarn here and not npm", 'I said yarn, not npm!'];
const REJECTED =
  "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to the file). To tell you how to proceed, the user said:\n";

const status = (box) => box.json(['status']);
const counts = ({ pains }) => pains.map(({ kind, count, sessions }) => [kind, count, sessions]);
const say = async (box, texts) => {
  for (const text of texts) await inSessions(box, 1, () => [prompt(text)]);
};
const record = (box, session, steps) =>
  writeTranscript(box.transcriptPath(session), steps, { session, cwd: box.root, start: Date.now() });
const ledgerPains = async (box) =>
  (await new Ledger({ local: (name) => box.path(`.git/spiral-atlas/${name}`) }, { episodes: 3, sessions: 2 }).readAll())
    .pains;

describe('alike corrections', () => {
  test('are one ticket and one offer, which only a person is told, once', async () => {
    const box = await sandbox().init();
    await say(box, YARN.slice(0, 1));
    expect(await toldUser(box)).not.toContain('remember');
    await say(box, YARN.slice(1));
    const { pains, tickets } = await status(box);
    expect([counts({ pains }), tickets.length]).toEqual([[['correction', 3, 3]], 1]);
    expect(box.plan()).toContain('3 episodes in 3 sessions');

    const headless = { env: { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' } };
    expect((await box.runHook(box.payload('SessionStart', { session: 'p' }), headless)).stdout).not.toContain('yarn');
    expect(await box.deliver(['SessionStart'], { session: 'next' })).toEqual([
      {
        systemMessage: `spiral-atlas: You have said the same thing in 3 sessions. \`/atlas remember Use yarn, not npm\` makes it a rule, as does \`atlas fix ${pains[0].id}\` in a terminal.`,
      },
    ]);
    await say(box, [YARN[0], 'always use yarn, not npm']);
    expect(await toldUser(box)).toBe('');
  });

  test('are one pain in a scan and at catch-up, and an import adds nothing', async () => {
    const box = await sandbox().init();
    for (const [at, text] of YARN.entries()) record(box, `s${at}`, [bash('npm i'), prompt(text)]);
    const scanned = await box.json(['scan']);
    expect(counts(scanned)).toEqual([['correction', 3, 3]]);
    for (const at of YARN.keys()) await box.deliver(['SessionEnd'], { session: `s${at}` });
    expect((await box.json(['scan', '--import'])).imported).toBe(0);
    expect(await status(box)).toMatchObject({ pains: [{ id: scanned.pains[0].id, count: 3 }], tickets: [{}] });
    expect(await toldUser(box)).toContain('/atlas remember Use yarn, not npm');
  });

  test('do not include the opposite, or words with no content', async () => {
    const box = await sandbox().init();
    await say(box, [YARN[0], 'No, use npm, not yarn', "that's wrong", "that's wrong"]);
    expect((await status(box)).tickets).toHaveLength(4);
    expect(await toldUser(box)).not.toContain('remember');
  });

  test('join through `atlas wrong`, and stay silent once dismissed', async () => {
    const box = await sandbox().init();
    const wrong = (text, session) => box.json(['wrong', text], { env: { CLAUDE_CODE_SESSION_ID: session } });
    const first = await wrong('Nein, benutze yarn, nicht npm', 'a');
    expect(await wrong('yarn, nicht npm!', 'b')).toEqual(first);
    expect(box.plan()).toContain('2 episodes in 2 sessions');
    await box.atlas(['dismiss', first.id]);
    expect((await box.atlas(['wrong', 'yarn, nicht npm'])).stdout).toContain('which is dismissed');
    await say(box, ['use yarn, not npm', 'use yarn, not npm']);
    expect(await toldUser(box)).toBe('');
  });

  test('that an earlier version stored apart keep their ids, and make one offer', async () => {
    const box = await sandbox().init();
    await say(box, [YARN[0]]);
    const [old] = box.records('.git/spiral-atlas/pain_ledger.jsonl');
    const other = { ...old, id: 'bb', pain: 'beef', topic: 'beef', session: 'old', subject: { name: YARN[2] } };
    appendFileSync(box.path('.git/spiral-atlas/pain_ledger.jsonl'), `${JSON.stringify(other)}\n`);
    const pains = await ledgerPains(box);
    const [offer, ...others] = ruleOffers(pains);
    expect([offer.pains.toSorted(), offer.sessions, others]).toEqual([[old.pain, 'beef'].sort(), 2, []]);
    expect(painsSaying(offer.text, pains)).toHaveLength(2);
    expect(painsSaying('Use npm, not yarn', pains)).toEqual([]);
    expect(ruleOffers(pains.map((pain) => ({ ...pain, status: 'resolved' })))).toEqual([]);
    expect(await toldUser(box)).toContain('in 2 sessions');
  });

  test("a one-off's ticket closes after the quiet period, and opens when it is said again", async () => {
    const box = await sandbox().init();
    box.write('.atlas/config.yaml', 'tickets:\n  quietSessions: 2\n');
    await say(box, [YARN[0]]);
    await inSessions(box, 2, () => ['SessionStart', bash('ls'), 'SessionEnd']);
    expect((await status(box)).tickets).toMatchObject([{ status: 'DONE' }]);
    await say(box, [YARN[1]]);
    expect((await status(box)).tickets).toMatchObject([{ status: 'PENDING' }]);
  });
});

describe('a standing instruction', () => {
  test('is out of sight until repeated, files no ticket and never reaches the agent', async () => {
    const box = await sandbox().init();
    expect(await box.deliver([prompt('Add the page. Never commit without asking me. Always use tabs.')])).toEqual([]);
    expect((await box.atlas(['status'])).stdout).not.toMatch(/commit|tabs/);
    await say(box, Array(3).fill('always ask before committing'));
    expect(await toldUser(box)).toContain('`/atlas remember Never commit without asking me`');
    expect(await brief(box)).toBe('');
    expect(await status(box)).toMatchObject({
      tickets: [],
      pains: [
        { kind: 'instruction', sessions: 4, level: 1, minor: false, lesson: null },
        { kind: 'instruction', sessions: 1, minor: true },
      ],
    });
  });

  test('and a correction make one offer, if they come from two sessions', async () => {
    const box = await sandbox().init();
    await box.deliver([prompt('always use yarn, not npm'), prompt(YARN[2])]);
    expect(await toldUser(box)).not.toContain('remember');
    await say(box, ['never push to main', 'why did you push to main?']);
    expect((await toldUser(box)).match(/remember [^`]+/g)).toEqual(['remember Never push to main']);
  });

  test('is not stored where the settings keep no trace of prompts', async () => {
    const box = await sandbox().init();
    box.write('.atlas/config.yaml', 'habits:\n  requests: false\n');
    const steps = [prompt('never push to main')];
    record(box, 'session-1', steps);
    await box.deliver(steps);
    expect(JSON.stringify(box.snapshot(box.path('.git/spiral-atlas')))).not.toContain('push');
    await box.deliver(['SessionEnd']);
    await box.atlas(['scan', '--import']);
    expect((await status(box)).pains).toEqual([]);
  });
});

describe('words typed during a turn', () => {
  const timestamp = new Date().toISOString();
  const queue = (operation, fields = {}) => ({ type: 'queue-operation', operation, timestamp, ...fields });
  const attached = (text, fields = {}) => ({
    parentUuid: 'a',
    attachment: { type: 'queued_command', prompt: text, commandMode: 'prompt', ...fields },
    type: 'attachment',
    timestamp,
  });
  const absorbed = (content) => [
    queue('enqueue', { content }),
    attached(content),
    queue('remove', { content, reason: 'absorbed_mid_turn' }),
  ];
  const append = (file, lines) => appendFileSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));

  test.each([
    ['a prompt', 'add the page'],
    ['a notification', '<task-notification>done</task-notification>'],
  ])('count once when queued in a turn that %s started', async (_, text) => {
    const box = await sandbox().init();
    const opening = prompt(text);
    const texts = [YARN[0], 'you forgot the changelog'];
    // The host gives a queued prompt's hook the running turn's id.
    const queued = texts.map((words) => ({ id: opening.id, prompt: words }));
    await box.deliver([opening, opening, queued, queued]);
    const live = await status(box);
    expect(counts(live)).toEqual(Array(2).fill(['correction', 1, 1]));
    append(record(box, 'session-1', [opening]), texts.flatMap(absorbed));
    await box.deliver(['SessionEnd']);
    expect((await box.json(['scan', '--import'])).imported).toBe(0);
    expect((await status(box)).pains).toEqual(live.pains);
    expect((await box.json(['scan'])).pains.map(({ id }) => id)).toEqual(live.pains.map(({ id }) => id));
  });

  test('are read from the queue of an older host, unless taken back or written by a machine', async () => {
    const box = await sandbox().init();
    append(record(box, 'session-1', [prompt('add the page')]), [
      ...[queue('enqueue', { content: 'you missed the docs' }), queue('popAll')],
      ...[queue('enqueue', { content: YARN[0] }), queue('remove')],
      ...[queue('enqueue', { content: 'you broke the header' }), queue('dequeue')],
      ...transcriptLines([prompt('you broke the header')]),
      attached('you forgot the tests', { origin: { kind: 'task-notification' } }),
      attached('you forgot the tests', { commandMode: 'task-notification' }),
    ]);
    const { pains } = await box.json(['scan']);
    expect(pains.map(({ problem, count }) => [problem.split('`')[1], count]).sort()).toEqual([
      [YARN[0], 1],
      ['you broke the header', 1],
    ]);
  });

  test("count a rejection's reason, but not a question or a view on a plan", async () => {
    const box = await sandbox().init();
    record(box, 'session-1', [
      failing('Bash', { command: 'npm i' }, `${REJECTED}we have yarn here\n\nNote: The user's next message may…`),
      failing('Bash', { command: 'jd' }, `${REJECTED}what is jd?`),
      failing('ExitPlanMode', {}, `${REJECTED}add a step for the docs`),
      failing('Bash', { command: 'cat log' }, `Exit code 0\n${REJECTED}you missed a file`),
    ]);
    await box.deliver(['SessionEnd']);
    await box.atlas(['scan', '--import']);
    for (const { pains } of [await status(box), await box.json(['scan'])])
      expect(pains.filter(({ kind }) => kind === 'correction')).toMatchObject([
        { problem: 'The user corrected the agent: `we have yarn here`', count: 1 },
      ]);
  });
});
