import { describe, expect, test } from 'vitest';
import {
  bash,
  bashFails,
  edit,
  failing,
  miss,
  prompt,
  read,
  readMissing,
  together,
  tool,
  write,
} from '../support/calls.ts';
import { episodesOf } from '../support/observed.ts';

const found = (steps, thresholds = {}) =>
  episodesOf(steps, thresholds).map(({ kind, key, level, fix }) => [kind, key, level, fix?.text].filter(Boolean));
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const hit = (command = 'grep -rn login src') => bash(command, 'src/auth.ts:1:login');
const misses = () => [
  miss('grep -rn refreshToken src'),
  miss('rg -i refresh_token'),
  miss('grep -r getRefreshToken .'),
];
const lint = (...rules) => bashFails('make lint', rules.map((rule) => `a.go:1:1: bad (${rule})`).join('\n'));

describe('repeat-search', () => {
  test('fires on the third, by either route', () => {
    const viaTool = tool('Grep', { pattern: 'login', path: 'src' }, { numFiles: 1, filenames: ['src/auth.ts'] });
    expect(found([hit(), viaTool])).toEqual([]);
    expect(found([hit(), viaTool, hit('rg login src')])).toEqual([['repeat-search', 'login', 2]]);
  });

  test('not across folders, an edit, a prompt, a batch or a long gap, nor for polling', () => {
    expect(found(['a', 'b', 'c'].map((folder) => hit(`grep -rn login ${folder}`)))).toEqual([]);
    expect(found([hit(), hit(), edit('/project/a.ts'), hit()])).toEqual([]);
    expect(found([hit(), hit(), bash('sed -i s/a/b/ a.ts'), hit()])).toEqual([]);
    expect(found([hit(), hit(), prompt('go on'), hit()])).toEqual([]);
    expect(found([together(hit(), hit()), hit()])).toEqual([]);
    expect(found([hit(), times(10, () => bash('ls')), hit(), times(10, () => bash('ls')), hit()])).toEqual([]);
    expect(found(times(3, () => miss('grep ready server.log')))).toEqual([]);
  });

  test('follows its threshold', () => {
    expect(found([hit(), hit()], { repeatSearches: 2 })).toHaveLength(1);
  });
});

describe('empty-search and hard-find', () => {
  test('three misses on one term, however spelled, are one pain', () => {
    const [episode, ...others] = episodesOf(misses());
    expect([episode.kind, episode.level, episode.wasted, others]).toEqual(['empty-search', 2, 3, []]);
    expect(episodesOf(times(3, () => miss('rg REFRESH_TOKEN')))[0].pain).toBe(episode.pain);
    expect(found(times(3, () => miss('rg 用户')))).toEqual([['empty-search', '用户', 2]]);
  });

  test('unrelated misses, a sweep of folders and a check after a rename are not', () => {
    expect(found(['func alpha', 'func bravo', 'func charlie'].map((query) => miss(`rg "${query}"`)))).toEqual([]);
    expect(found(['a', 'b', 'c'].map((folder) => miss(`grep -rn refreshToken ${folder}`)))).toEqual([]);
    expect(found([edit('/project/a.ts', 'refreshToken()', 'renew()'), misses()])).toEqual([]);
    expect(found([together(...misses())])).toEqual([]);
  });

  test('a hit that is opened makes it a hard find, which keeps its id and level', () => {
    const steps = misses();
    const ending = [bash('grep -rli refresh .', 'lib/tokens.ts'), read('/project/lib/tokens.ts')];
    expect(found([steps.slice(0, 2), ending[0]])).toEqual([]);
    expect(found([steps.slice(0, 2), ending])).toEqual([['hard-find', expect.any(String), 1, 'lib/tokens.ts']]);
    expect(episodesOf([steps, ending])).toMatchObject([{ kind: 'hard-find', level: 2, id: episodesOf(steps)[0].id }]);
  });
});

describe('dead-path', () => {
  test('learns the path used instead', () => {
    expect(found([readMissing('/project/.golangci.yml'), read('/project/.golangci.yaml')])).toEqual([
      ['dead-path', '.golangci.yml', 1, '.golangci.yaml'],
    ]);
    const noFolder = bashFails('grep -r x cli/commands', 'grep: cli/commands: No such file or directory', 2);
    expect(found([noFolder, readMissing('/project/cli/commands/a.go'), read('/project/cli/root.go')])).toEqual([
      ['dead-path', 'cli/commands', 1, 'cli'],
    ]);
    expect(found([readMissing('/project/src/a.ts'), read('/project/README.md')])).toEqual([
      ['dead-path', 'src/a.ts', 1],
    ]);
  });

  test('being in the wrong folder is a pain of its own', () => {
    const cd = () => bashFails('cd src && make', 'bash: line 1: cd: src: No such file or directory');
    const add = bashFails('git add src/a.go', "fatal: pathspec 'src/a.go' did not match any files", 128);
    expect(found([cd()])).toEqual([['dead-path', 'src', 1]]);
    expect(found([{ ...cd(), cwd: '/project/src' }])).toEqual([['dead-path', 'cd src from inside src', 1]]);
    expect(found([{ ...add, cwd: '/project/src' }])).toEqual([['dead-path', 'src/… from inside src', 1]]);
  });

  test('probes, scratch files and folders that exist are not', () => {
    expect(found([bash('ls docs || echo none', 'ls: docs: No such file or directory\nnone')])).toEqual([]);
    expect(found([readMissing('/project/notes.md'), write('/project/notes.md')])).toEqual([]);
    expect(found([readMissing('/tmp/run.log')])).toEqual([]);
    expect(found([failing('Read', { file_path: '/project/src' }, 'EISDIR: illegal operation on a directory')])).toEqual(
      [['failed-tool', 'Read src: folder', 1]],
    );
    expect(found([bash('cat build.log', 'cat: other.txt: No such file or directory')])).toEqual([]);
  });

  test('comes before empty-search, and is L2 past three retries', () => {
    const step = () => bash('grep -r needle gone | head', 'grep: gone: No such file or directory');
    expect(found(times(4, step))).toEqual([['dead-path', 'gone', 1]]);
    expect(found(times(5, step))).toEqual([['dead-path', 'gone', 2]]);
  });
});

describe('bad-command', () => {
  test.each([
    [bashFails('python a.py', 'bash: python: command not found', 127), 'python3 a.py', 'python', 'python3'],
    [
      bashFails('gh pr diff 7 --stat', 'unknown flag: --stat'),
      'gh pr diff 7 --name-only',
      'gh pr diff --stat',
      '--name-only',
    ],
    [bashFails('npm run e2e', 'npm error Missing script: "e2e"'), 'npm run test:e2e', 'npm e2e', 'test:e2e'],
    [
      bash('grep -r x --include=*.go .', 'zsh: no matches found: --include=*.go'),
      'grep -r x --include="*.go" .',
      'grep --include=*.go',
      undefined,
    ],
  ])('learns the variant that ran, case %#', (refused, variant, key, token) => {
    expect(episodesOf([refused, bash('git status', 'clean'), bash(variant, 'out')])).toMatchObject([
      { kind: 'bad-command', key, fix: { text: variant, ...(token && { token }) } },
    ]);
  });
});

test('a lint run opens an episode for each rule, and its call is charged once', () => {
  const episodes = episodesOf([lint('errcheck', 'gosec'), edit('/project/a.go'), lint('errcheck')]);
  expect(episodes.map(({ key, wasted }) => [key, wasted])).toEqual([
    ['errcheck', 1.5],
    ['gosec', 0.5],
  ]);
  expect(episodes[0].topic).toBe(episodes[1].topic);
});

test('stuck needs the same failure with nothing changed between', () => {
  const run = (at) => bashFails('npm test', `1 failed in ${at}.2s`);
  expect(found([run(1), bash('cat a.ts', 'x'), run(2), run(3)])).toEqual([['stuck', 'npm test', 2]]);
  const stuck = (steps) => found(steps).filter(([kind]) => kind === 'stuck');
  expect(stuck([run(1), run(2), edit('/project/a.ts'), run(3)])).toEqual([]);
  expect(stuck([run(1), run(2), bash('npm install'), run(3)])).toEqual([]);
  expect(stuck([run(1), run(2), bashFails('npm test', 'another error')])).toEqual([]);
  expect(found(times(3, () => failing('Bash', { command: 'npm test' }, 'User rejected tool use')))).toEqual([]);
});

test('a tool fault is L1, L2 on a repeat, and L4 when its channel is down', () => {
  const fault = () => failing('mcp__docs__search', { query: 'x' }, 'index offline');
  const answer = tool('mcp__docs__search', { query: 'y' }, [{ type: 'text', text: 'a page' }]);
  expect([1, 2, 3].map((count) => found(times(count, fault))[0])).toEqual(
    [1, 2, 4].map((level) => ['tool-fault', 'mcp:docs', level]),
  );
  expect(found([fault(), fault(), answer, fault()])).toEqual([['tool-fault', 'mcp:docs', 2]]);
});

test('reading a tagged section is a stale read, but only in the map', () => {
  const text = '# Map\n## Auth [STALE]\nSections get a [STALE] tag.\n## Db\n';
  expect(found([read('/project/.atlas/ARCHITECTURE_MAP.md', text)])).toEqual([['stale-read', 'Auth', 2]]);
  expect(found([bash('cat ARCHITECTURE_MAP.md', text)])).toEqual([['stale-read', 'Auth', 2]]);
  expect(found([read('/project/README.md', text)])).toEqual([]);
});

describe('corrections', () => {
  test.each([
    'No, put it in the service layer',
    "that's not what I asked for",
    'You forgot the migration.',
    'ok but you changed the wrong file',
    'I told you to use tabs',
    'still failing with the same message',
    'Your fix broke the build:\n```\nerror TS2304\n```',
    'You didn’t run the tests',
    'undo that',
  ])('%j is one', (text) => expect(found([prompt(text)])).toEqual([['correction', expect.any(String), 3]]));

  test.each([
    'no',
    'no, thanks',
    'No tests are needed for this one',
    'what is wrong with the cache?',
    'check if you missed any callers',
    'wrong passwords should lock the account',
    'revert commit 12ab34',
    'I was wrong, you were right',
    'the log says "you forgot to close the file"',
    '<task-notification><result>No, you are wrong</result></task-notification>',
    'This session is being continued from a previous conversation. You missed a file.',
    'Stop hook feedback:\nYou forgot to run the tests',
    '/review you missed nothing',
  ])('%j is not', (text) => expect(found([prompt(text)])).toEqual([]));
});
