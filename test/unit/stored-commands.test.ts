import { describe, expect, test } from 'vitest';
import { parseScript } from '../../lib/observe/shell/parse-script.ts';
import { storedEvent } from '../../lib/observe/stored-event.ts';
import { detect } from '../../lib/pain/detect.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { commandsAndLookupsIn } from '../../lib/remedies/habits/commands.ts';
import { lessonFor } from '../../lib/remedies/lessons/lesson.ts';
import { shortHash } from '../../lib/util/hash.ts';
import { bash, bashFails, miss, prompt } from '../support/calls.ts';
import { episodesOf, eventOf } from '../support/observed.ts';
import { SECRETS_IN_COMMANDS } from '../support/secrets.ts';

test.each(SECRETS_IN_COMMANDS)('no field of an event holds the secret in $text', ({ text, secret }) => {
  const events = [bash(text, secret), bashFails(text, `bash: ${secret}: command not found`)].map((step) =>
    eventOf(step),
  );
  expect(JSON.stringify(events)).not.toContain(secret);
});

test.each([
  bashFails('deploy --password quokka*', 'zsh: no matches found: quokka*'),
  bashFails('mysql -pquokka*', 'zsh: no matches found: -pquokka*'),
  bashFails('deploy --password quokka', 'unknown command "quokka"'),
  bashFails('cat --password quokka', 'cat: quokka: No such file or directory'),
  miss('P=quokka; mysql -p$P; grep -r "$P" .'),
  miss('echo quokka7 | sudo -S grep -r quokka7 /etc'),
  bashFails(`echo quokka ${'a '.repeat(30)}| ${'cat | '.repeat(500)} sudo -S true`),
])('a part of $input.command is stored without the secret that the whole marks', (step) =>
  expect(JSON.stringify(eventOf(step))).not.toContain('quokka'),
);

test('a secret that is also an ordinary word of the command leaves that word alone', () => {
  expect(eventOf(bash('TOKEN=test npm test')).ran).toEqual(['npm test']);
});

test.each([
  ['STAGE=blue CI=1 make MODE=fast', 'STAGE=… CI=1 make MODE=…'],
  ['export A="x y"; env B=z run', 'export A=…; env B=… run'],
  ['FILE=$(ls src); run', 'FILE=$(ls src); run'],
  ['git commit -m "$(cat <<EOF\nwhy\nEOF\n)" && git push', 'git commit -m … && git push'],
  ['gh pr create --title=x --body "y z"', 'gh pr create --title=… --body …'],
  ["curl -d '{}' localhost && python3 -m pytest", 'curl -d … localhost && python3 -m pytest'],
  ['cat > a <<EOF\nbody\nEOF\nmake', 'cat > a <<EOF …EOF make'],
  ['echo == && echo data | run <<< more', 'echo == && echo … | run <<< …'],
  ["bash -c 'A=blue run'", "bash -c 'A=… run'"],
])('the evidence of %j is %j', (command, summary) => expect(eventOf(bashFails(command)).summary).toBe(summary));

describe("a session's log", () => {
  function logged(steps) {
    const log = [];
    for (const step of steps) log.push(storedEvent(eventOf(step), log));
    return log;
  }
  const refused = bashFails('gh pr diff 12 --stat', 'unknown flag: --stat');

  test('keeps the outline of a command that merely ran, and of one that failed once', () => {
    const log = logged([
      refused,
      prompt('Next.'),
      bash('gh pr edit --title "a --quokka" --label=quokka --json url && ./run.sh "quokka"'),
      bashFails('STAGE=quokka make'),
    ]);
    expect(log[2].ran).toEqual(['gh pr edit --title --label --json url', './run.sh']);
    expect(JSON.stringify(log)).not.toContain('quokka');
  });

  test.each(['python3 -m pytest -q', 'atlas skills resolve "fill in pdf forms"'])('keeps the habit in %j', (command) =>
    expect(commandsAndLookupsIn(logged([bash(command)])[0])).toEqual(commandsAndLookupsIn(eventOf(bash(command)))),
  );

  test('gives the same episodes as the whole events', () => {
    const steps = [refused, bash('gh pr diff 12 --color never'), prompt('Next.')];
    steps.push(...[1, 2, 3].map(() => bashFails('STAGE=blue make')));
    const episodes = detect(logged(steps), defaultConfig().detect);
    expect(episodes).toEqual(episodesOf(steps));
    expect(episodes).toMatchObject([
      { fix: { text: 'gh pr diff 12 --color never' } },
      { subject: { name: 'STAGE=… make' } },
    ]);
  });

  test.each([
    ['make', 'make'],
    ['FOO=quokka make', 'FOO=quokka make'],
    ['git commit -m quokka', 'git commit -m quokka'],
    ['cat > .env <<EOF\nDB_URL=quokka\nEOF\nmake', 'cat > .env <<EOF DB_URL=quokka EOF make'],
  ])('being stuck on %j stores no value, and keeps the id of the whole command', (command, whole) => {
    const log = logged([1, 2, 3].map(() => bashFails(command)));
    const episodes = detect(log, defaultConfig().detect);
    expect(episodes).toMatchObject([{ kind: 'stuck', pain: shortHash(`stuck\n${whole}`) }]);
    expect(JSON.stringify([log, episodes])).not.toContain('quokka');
  });

  test.each([
    ['python3 -m pytest -q', '/usr/bin/python3: No module named pytest', 'python3 -m unittest -q'],
    ['npm run -s lint', 'npm error Missing script: "lint"', 'npm run -s build'],
    ['make -C web lint', "make: *** No rule to make target 'lint'.  Stop.", 'make -C web all && echo a | wc -l lint'],
    ['docker --context x compose up', "docker: 'compose' is not a docker command.", 'docker --context x ps'],
    ['find . -newerBt x', "find: unknown predicate `-newerBt'", 'find . -newer x'],
    ['gh pr view 1 --json=url,stat', 'unknown flag: --json', 'gh pr view 1'],
  ])('shows that %j has come to work', (command, complaint, other) => {
    const [episode] = episodesOf([bashFails(command, complaint)]);
    const { isContradictedBy } = lessonFor({ ...episode, fixes: [] });
    const log = logged([bash(`${command} --token-name quokka`), bash(other)]);
    expect(log.map(isContradictedBy)).toEqual([true, false]);
    expect(JSON.stringify(log.map(({ ran, ranHashes }) => [ran, ranHashes]))).not.toContain('quokka');
  });
});

describe('limits', () => {
  const programsOf = (command) =>
    parseScript(command).pipelines.flatMap(({ steps }) => steps.map(({ program }) => program));

  test.each(['$(', '"$(', '<(', '${a:-', '$[', '<<a ', 'a|', 'a ', 'f() ', '`', '{ '])(
    'what comes before 190 KB of %j is still read',
    (unit) => {
      const { searches } = eventOf(
        bash(`grep -r login src\nx ${unit.repeat(190_000 / unit.length)}\ngrep -r other src`),
      );
      expect(searches[0].query).toBe('login');
    },
  );

  test.each([
    ['open substitutions', (count) => `x ${'${a:-'.repeat(count)}${'}'.repeat(count)}`, 60],
    ['here-documents', (count) => `x '${'<< '.repeat(count)}'`, 2000],
    ['characters, with many substitutions', (count) => `x '${'$(a)'.repeat(61)}'`.padEnd(count), 29_990],
    ['words', (count) => `x${' a'.repeat(count)}`, 9990],
  ])('a command is read up to its limit of %s', (_, command, limit) => {
    expect(programsOf(`${command(limit)}; last`)).toContain('last');
    expect(programsOf(`${command(limit + 10)}; last`)).not.toContain('last');
  });

  test('a script that runs itself twice ends', () => {
    expect(programsOf(`a='bash -c "$a; $a"'; bash -c "$a"; last`).length).toBeLessThanOrEqual(200);
  });

  test('a long here-document of code hides nothing after it', () => {
    expect(programsOf(`cat > a.ts <<'EOF'\n${'f(`${a[0]}`); // :(\n'.repeat(5000)}EOF\nnpm test`)).toEqual([
      'cat',
      'npm',
    ]);
  });
});
