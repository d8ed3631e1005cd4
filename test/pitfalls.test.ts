// Forty ways in which tools like this one have failed their users, and the tests that keep each from happening here.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bashFails, edit, miss, prompt, readMissing } from './support/calls.ts';
import { sandbox } from './support/in-sandbox.ts';
import { PACKAGE } from './support/sandbox.ts';

/** A number, the failure, and then each test as `<file>: <title>`. */
const PITFALLS = [
  [
    1,
    'A test of triggering scores a working skill as broken',
    'proving/graders: a skill that is loaded after other calls has triggered',
    'proving/runner: scores the same with one worker as with four',
  ],
  [
    2,
    'Every session pays for text that helps nobody',
    'hooks/robustness: a painless session says nothing and shows nothing in git status, even in a fresh clone',
    'hooks/levels: a session files one, costliest first, and the user hears of each once',
  ],
  [3, 'Hooks litter the checkout', 'pitfalls: shell syntax and addresses in a payload make no file'],
  // Every sandbox has a space, brackets and an accent in its path. Only Linux is tested.
  [
    4,
    'An odd character in a path stops the hook',
    'host/real-host: history, a notice, a stale tag and a ticket appear under %s',
  ],
  [
    5,
    'Our own agent runs set our hooks off again',
    "proving/runner: keeps the user's hooks, memory, plugins and skills, and ours, out of a run",
  ],
  [
    6,
    'The agent is asked to write where the host forbids it',
    'evolve/tickets: goes to DONE by /evolve, with the agent following the contract',
  ],
  [
    7,
    'A slip in frontmatter makes a skill vanish in silence',
    'library/lint: reports each bad skill with file, line and fix, and still lists the others',
    'library/files: with an unquoted colon is read as the host reads it, in %s',
  ],
  [
    8,
    'A skill is installed and never used',
    'hooks/canary: never passes by silence',
    'cli/one-feel: doctor warns of a listing over budget, and of a skill that one agent sees twice',
    'library/lint: finds near-duplicates in any script, skills left in place among them, and a listing over its budget',
  ],
  [
    9,
    "Installing wipes out the user's settings",
    'cli/install: refuses the settings %j and writes nothing',
    'cli/install: previews with --dry-run, asks first, and changes nothing the second time',
  ],
  [
    10,
    'Agents outlive the command that started them',
    'proving/runner: is no score when it runs out of time, and leaves no process',
    'proving/command-runner: ends with a grandchild in another session, when interrupted',
  ],
  [
    11,
    'A stray key pays for the runs',
    "proving/runner: never takes a key from the project's .env",
    'proving/spending: says the terms, and spends nothing with no terminal and no --yes',
  ],
  [
    12,
    'Removal leaves things behind, or takes too much',
    'cli/install: is undone exactly by uninstall, case %#',
    'cli/install: --settings merges the template, says its limit, and keeps a symlink and later additions',
  ],
  [
    13,
    'Worktrees share too little, or too much',
    'hooks/levels: pain in three worktrees makes one ticket, in the main checkout',
    'hooks/stale: a pull between sessions is seen at the next start, in that checkout only',
  ],
  [
    14,
    'A failing hook stops the session',
    'hooks/robustness: %s input gives exit 0, no noise, and an entry that doctor shows',
    'hooks/robustness: a read-only folder gives exit 0, no noise, and an entry that doctor shows',
  ],
  // Time itself is measured by `npm run bench hooks`, since a timed test would be flaky.
  [15, 'Hooks slow every call down', 'hooks/robustness: the %s bundle stays under %i KB, and cannot open a socket'],
  [
    16,
    'Hooks that run at once overwrite each other',
    'hooks/robustness: sixty hooks at once lose no event and file one ticket',
  ],
  [
    17,
    'Harmless or machine-made text counts as a correction',
    'unit/payloads: a task notification is not a prompt',
    'data/real-sessions: corrections reach precision 0.9 with recall 0.5, and none counts inside machine text',
  ],
  // Each correction gets its own ticket on purpose; it is drafts that need recurrence.
  [
    18,
    'The library fills with skills that say the same',
    'evolve/gaps: corrections that say the same are one gap',
    "hooks/levels: one linter's rules share a ticket",
  ],
  [
    19,
    "A skill is rewritten behind the user's back",
    'library/lifecycle: elevated permissions take an approval of this exact content',
    'library/lifecycle: restores each earlier revision exactly, and sets aside what it undoes',
  ],
  [20, 'A password ends up in our files', 'hooks/robustness: planted secrets reach no file of ours, and no output'],
  [21, 'The host cannot find Node', 'cli/install: doctor names a double registration, and a pinned Node that is gone'],
  [
    22,
    'Two installs count everything double',
    'hooks/robustness: each payload delivered twice, together or much later, changes no count',
  ],
  [
    23,
    'State follows the shell into other folders',
    'pitfalls: calls from a subfolder, through a link and from outside keep their state in one place',
  ],
  [
    24,
    'An update takes away the files that hooks point to',
    'package/npm: a packed tarball works, and moving or upgrading it keeps hooks and evidence',
    'cli/install: doctor tells never fired, quiet and failing apart, and init repairs a broken hook',
  ],
  [
    25,
    'Unattended runs spend without end',
    'proving/runner: stops all the others after one request that gets a %i',
    'proving/lab: holds for %s, and keeps the runs in flight',
  ],
  [
    26,
    'Broken looks the same as quiet',
    'cli/install: doctor tells never fired, quiet and failing apart, and init repairs a broken hook',
  ],
  [
    27,
    'Calls that fail are never seen',
    'unit/payloads: the recorded payload %s is understood',
    'unit/payloads: a call that ended with "%s" never ran',
  ],
  [
    28,
    'Some ways of loading a skill go uncounted',
    'hooks/canary: counts each route once a turn, and passes only when the last turn has ended',
  ],
  [
    29,
    'It cannot be switched off',
    'hooks/robustness: without init, when paused and under ATLAS_OFF nothing is written',
  ],
  [
    30,
    'Huge or endless input hangs a hook, or comes back out',
    'hooks/robustness: %s input gives exit 0, no noise, and an entry that doctor shows',
    'hooks/robustness: a whole payload is handled even if its input never closes',
  ],
  [31, 'Searches made through the shell are missed', 'unit/detect: fires on the third, by either route'],
  [32, 'We misread what the host sends', 'unit/payloads: the unknown response %j is never an empty search'],
  [
    33,
    'A bad lesson is kept for ever',
    'evolve/discovery-failures: a %s skill fails the eval gate',
    'hooks/lessons: retires when a later call contradicts it, and loses confidence',
  ],
  [
    34,
    'Our files fill the disk',
    'simulation/year: a year of heavy use stays under the documented cap, and loses no episode',
  ],
  [
    35,
    'A crash or no data is shown as a score',
    'proving/eval: in which every run times out is no score, and cannot verify',
    'cli/backtest: with no repeats there is no share, rather than 0%',
  ],
  [
    36,
    'What we tell the agent is out of date, or reads as an order',
    'hooks/stale: %s is tagged when %s is changed or deleted, and cleared by a revert',
    'hooks/lessons: never holds the hostile text %j',
  ],
  [
    37,
    'A synced skill does not reach the agent',
    'host/mirrors: a skill synced in %s mode is listed and delivered from %s, and a draft is not',
  ],
  [
    38,
    'An agent lists one skill once for each mirror',
    'cli/one-feel: doctor warns of a listing over budget, and of a skill that one agent sees twice',
    'library/mirrors: switches modes without leftovers, and follows the settings',
  ],
  [
    39,
    'Syncing destroys a file, or forgets one',
    'library/mirrors: in %s mode, a foreign or edited file is kept, and blocks only its own name',
    'library/mirrors: in %s mode mirrors what is live, once, and prunes what no longer is',
  ],
  [
    40,
    'Something leaves the machine unasked',
    'hooks/robustness: the %s bundle stays under %i KB, and cannot open a socket',
    'sources/consent: nothing is sent without approval, which holds for one source and one query',
  ],
];

test.each(PITFALLS)('%i. %s', (_number, _failure, ...tests) => {
  expect(tests).not.toEqual([]);
  for (const named of tests) {
    const [, file, title] = /^(.+?): (.+)$/.exec(named);
    const source = readFileSync(join(PACKAGE, `test/${file}.test.ts`), 'utf8');
    // A title is a call's first argument, which the rows above are not.
    const titles = [...source.matchAll(/(?:\btest|\bit|\))\(\s*(['"])(.+?)\1,/g)].map((match) => match[2]);
    expect(titles, file).toContain(title);
  }
});

/** The paths that the steps added, besides our private files. */
async function strayPaths(box, deliver) {
  const before = box.snapshot();
  await deliver();
  const ours = /^my \(répo\)\/(?:\.git\/spiral-atlas\/|\.atlas\/overnight-plan\.md$|\.claude\/\.search_history$)/;
  return Object.keys(box.snapshot()).filter((path) => !(path in before) && !ours.test(path));
}

test('shell syntax and addresses in a payload make no file', async () => {
  const box = await sandbox().init();
  const status = box.git('status', '--porcelain');
  const steps = ['a" > made "', "b' >> made '", '$(touch made)', 'https://example.invalid/a/b'].flatMap((text) => [
    miss(`grep -rn x src > made; echo ${text}`),
    bashFails(`cat ${text}`, `cat: ${text}: No such file or directory`),
    readMissing(text),
    edit(text),
  ]);
  const session = ['SessionStart', ...steps, prompt("No, that's wrong. Redo it > made"), 'SessionEnd'];
  expect(await strayPaths(box, () => box.deliver(session))).toEqual([]);
  expect([box.git('status', '--porcelain'), (await box.json(['status'])).faults]).toEqual([status, 0]);
  expect(box.plan()).toContain('Redo it > made');
});

test('calls from a subfolder, through a link and from outside keep their state in one place', async () => {
  const box = await sandbox().init();
  symlinkSync(box.path('src'), box.path('../link'));
  const folders = [box.path('src'), box.path('../link'), box.folder('../elsewhere')];
  const stray = await strayPaths(box, async () => {
    for (const [at, cwd] of folders.entries()) {
      const payload = box.payload(miss(`grep -rn term${at} .`), { cwd });
      await box.runHook(payload, { cwd, env: { CLAUDE_PROJECT_DIR: box.root } });
    }
  });
  expect([stray, box.history().map(({ query }) => query)]).toEqual([[], ['term0', 'term1', 'term2']]);
});
