import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bash, bashFails } from '../support/calls.ts';
import { eventOf } from '../support/observed.ts';

const queries = (command) => eventOf(bash(command)).searches?.map(({ query }) => query) ?? [];
const outcomes = (step) => eventOf(step).searches.map(({ outcome }) => outcome);

describe('finding searches', () => {
  test.each([
    ['grep -rn -A 3 --include "*.ts" needle src', ['needle']],
    ['rg -t go -g "!vendor" -e one -e two', ['one|two']],
    ['ugrep -r needle', ['needle']],
    ['git -C app --no-pager grep -n needle -- "*.go"', ['needle']],
    ['find . -path ./tmp -prune -o -name "*.md" -not -name "a*" -print', ['*.md']],
    ['bfs src -iname "conf*"', ['conf*']],
    ['fd -e ts needle src', ['needle']],
    ['rg --files | grep needle', ['*']],
    ['find . -name "*.go" | xargs -n 9 grep -l needle', ['needle']],
    ['find . -type f -exec grep -l needle {} \\;', ['needle']],
    ['cat package.json | grep needle', ['needle']],
    ['ls src | grep needle', ['needle']],
    ['grep needle < notes.txt', ['needle']],
    ['LC_ALL=C timeout 5 /usr/bin/grep -r needle .', ['needle']],
    ['for f in $(grep -rl needle .); do wc "$f"; done', ['needle']],
    ["bash -c 'rg needle'", ['needle']],
    ['ls # grep no\ngrep -r one . && rg two', ['one', 'two']],
    ['npm test | grep FAIL', []],
    ['git log | rg fix', []],
    ['cat a.json | python3 report.py | grep total', []],
    ['echo "grep -r x ."', []],
    ['git commit -m "$(cat <<EOF\ngrep -r x .\nEOF\n)"', []],
    ['grep x <<< "$text"', []],
    ['grep --version', []],
    ['which rg', []],
    ['find . -name "*.tmp" -delete', []],
    ['find . -name "*.tmp" | xargs rm', []],
  ])('%s', (command, expected) => expect(queries(command)).toEqual(expected));

  test('any text at all is read without an error', () => {
    const piece = fc.constantFrom(
      'grep',
      'find',
      'cd',
      'xargs',
      'git',
      'bash -c',
      'echo',
      '-e',
      '-exec',
      '|',
      '&&',
      '||',
      ';',
      '$(',
      ')',
      '(',
      '`',
      '"',
      "'",
      '<<E\n',
      '\n',
      '2>',
      '>',
      '..',
      'if',
      'then',
      'constructor',
      '__proto__',
    );
    fc.assert(
      fc.property(fc.array(fc.oneof(piece, fc.string()), { maxLength: 25 }), fc.string(), (pieces, output) => {
        expect(
          eventOf(bashFails(pieces.join(' '), `${output}\nx: ${pieces[1]}: No such file or directory`)).status,
        ).toBe('failed');
      }),
      { numRuns: 1000 },
    );
    expect(queries(`${'$('.repeat(5000)}grep -r x .`)).toEqual([]);
  });
});

describe('the outcome of a search in a compound command', () => {
  test('echoed markers divide the output', () => {
    const step = bash(
      'echo "== a =="; grep -rn aaa .; echo "== b =="; grep -rn bbb .',
      '== a ==\n== b ==\nsrc/b.ts:1:bbb',
    );
    expect(outcomes(step)).toEqual(['empty', 'hit']);
  });

  test('output that another command could have printed proves nothing', () => {
    expect(outcomes(bash('ls; grep -rn aaa . | head', 'src'))).toEqual(['unknown']);
    expect(outcomes(bash('grep -q aaa a.txt && touch b'))).toEqual(['unknown']);
    expect(outcomes(bash('grep -r aaa . > hits.txt'))).toEqual(['unknown']);
    expect(outcomes(bashFails('test -d gen && grep -r aaa gen'))).toEqual(['unknown']);
    expect(outcomes(bash('grep -r aaa .', '', { backgroundTaskId: 'b1' }))).toEqual(['unknown']);
  });

  test('a count of zero is empty, and hits only in dependencies are next to it', () => {
    expect(outcomes(bash('grep -rl aaa . | wc -l', '       0'))).toEqual(['empty']);
    expect(outcomes(bash('grep -rn aaa .', 'node_modules/x/a.js:1:aaa\n./.claude/.search_history:3:aaa'))).toEqual([
      'noise',
    ]);
    expect(outcomes(bash('grep -rn aaa node_modules', 'node_modules/x/a.js:1:aaa'))).toEqual(['hit']);
  });

  test('a slow build is not the fault of the search beside it', () => {
    expect(outcomes(bash('npm run build && grep -r aaa dist', '', { timedOutAfterMs: 9 }))).toEqual(['unknown']);
  });
});

describe('refusals', () => {
  test.each([
    ['tree src', 'bash: line 1: tree: command not found', 'program', 'tree', 'tree'],
    ['timeout 5 make | tail', 'zsh: command not found: timeout', 'program', 'timeout', 'timeout'],
    ['./run.sh', '/bin/bash: line 1: ./run.sh: No such file or directory', 'program', './run.sh', './run.sh'],
    ['npm run build', 'sh: 1: tsc: not found', 'program', 'tsc', 'tsc'],
    ['sed -n 1p a | cat -A', 'cat: illegal option -- A', 'flag', 'cat', '-A'],
    ['grep -oP x a', "grep: invalid option -- 'P'", 'flag', 'grep', '-P'],
    ['gh pr diff 12 --stat', 'unknown flag: --stat', 'flag', 'gh pr diff', '--stat'],
    ['git status --cached', "error: unknown option `cached'", 'flag', 'git status', '--cached'],
    ['pytest --timeout=5', 'pytest: error: unrecognized arguments: --timeout=5', 'flag', 'pytest', '--timeout'],
    ['cargo test --fast', "error: unexpected argument '--fast' found", 'flag', 'cargo test', '--fast'],
    ['grep -r x --include=*.go .', '(eval):1: no matches found: --include=*.go', 'unquoted', 'grep', '--include=*.go'],
    ['npm run e2e', 'npm error Missing script: "e2e"', 'script', 'npm', 'e2e'],
    ['make lint', "make: *** No rule to make target 'lint'.  Stop.", 'script', 'make', 'lint'],
    ['git comit', "git: 'comit' is not a git command. See 'git --help'.", 'subcommand', 'git', 'comit'],
    ['python3 a.py', "ModuleNotFoundError: No module named 'yaml'", 'module', 'python3', 'yaml'],
    ['node a.js', "Error: Cannot find module 'left-pad'", 'module', 'node', 'left-pad'],
  ])('%s, even with exit 0', (command, output, cause, program, token) => {
    expect(eventOf(bash(command, output)).refusal).toMatchObject({ cause, program, token });
  });

  test.each([
    ['cat notes.md', 'bash: tree: command not found'],
    ['git diff', '+  return errors.New("unknown flag: --stat")'],
    ['npm test', '(pass) throws for unknown flag: --bogus'],
    ['go build -o bin/app . && bin/app --bogus', 'unknown flag: --bogus'],
    ['command -v ruby; ruby --version', 'bash: ruby: command not found'],
  ])('%s is none', (command, output) => expect(eventOf(bash(command, output)).refusal).toBeUndefined());
});

describe('linters', () => {
  test.each([
    ['eslint', 'no-unused-vars', "/p/a.js\n  1:7  error  'x' is assigned a value but never used  no-unused-vars\n"],
    [
      'eslint',
      '@typescript-eslint/no-explicit-any',
      'web:lint:   3:9  \x1b[33mwarning\x1b[39m  Unexpected any  \x1b[2m@typescript-eslint/no-explicit-any\x1b[22m',
    ],
    ['biome', 'lint/style/useConst', 'src/a.ts:2:1 lint/style/useConst  FIXABLE  ━━━━━━'],
    ['golangci-lint', 'errcheck', 'cmd\\a.go:9:2: Error return value of `f.Close` is not checked (errcheck)\r\n'],
    [
      'biome',
      'lint/suspicious/noDebugger',
      '! a.js:4:6: lint/correctness/noUnusedVariables: This variable unused is unused.\n× a.js:2:1: lint/suspicious/noDebugger: This is an unexpected use of the debugger statement.',
    ],
    ...[
      '  ! eslint(no-eval): eval can be harmful.\n\n  x eslint(no-debugger): `debugger` statement is not allowed\n   ,-[a.js:2:1]',
      'a.js:2:1: error eslint(no-debugger): `debugger` statement is not allowed help: Remove the debugger statement\na.js:3:16: warning eslint(no-eval): eval can be harmful.',
      'a.js:2:1: `debugger` statement is not allowed [Error/eslint(no-debugger)]\na.js:3:16: eval can be harmful. [Warning/eslint(no-eval)]',
      '  2:1   error  `debugger` statement is not allowed  eslint(no-debugger)\n  3:16  warning  eval can be harmful.  eslint(no-eval)',
      '::error file=a.js,line=2,endLine=2,col=1,endColumn=10,title=eslint(no-debugger)::a.js:2:1: `debugger` statement is not allowed',
    ].map((output) => ['oxlint', 'no-debugger', output]),
    ['oxlint', 'typescript/no-explicit-any', '  × typescript(no-explicit-any): Unexpected `any`.'],
    ...[
      'a.css\n  1:18  ⚠  Unknown property "colr"   property-no-unknown\n  2:3   ✖  Empty block               block-no-empty\n',
      '/p/a.css:1:18: Unknown property "colr" (property-no-unknown) [warning]\n/p/a.css:2:3: Empty block (block-no-empty) [error]',
      '/p/a.css: line 1, col 18, warning - Unknown property "colr" (property-no-unknown)\n/p/a.css: line 2, col 3, error - Empty block (block-no-empty)',
    ].map((output) => ['stylelint', 'block-no-empty', output]),
    ['golangci-lint', 'gosec', '2 issues:\n* gosec: 2'],
    ['ruff', 'F401', 'a.py:1:8: F401 [*] `os` imported but unused'],
    ['ruff', 'E711', 'E711 Comparison to `None` should be `cond is None`\n --> a.py:3:9\n  |'],
    [
      'clippy',
      'clippy::needless_return',
      '  = help: for further information visit https://rust-lang.github.io/rust-clippy/master/index.html#needless_return\n  = note: `-D clippy::needless-return` implied by `-D warnings`',
    ],
    ['shellcheck', 'SC2086', 'In a.sh line 2:\necho $1\n     ^-- SC2086 (info): Double quote to prevent globbing.'],
    ['shellcheck', 'SC2164', 'a.sh:3:1: warning: Use cd ... || exit in case cd fails. [SC2164]'],
    ['pylint', 'unused-import', 'a.py:1:0: W0611: Unused import os (unused-import)'],
    ['mypy', 'arg-type', 'a.py:4: error: Argument 1 has incompatible type "str"  [arg-type]'],
    ['markdownlint', 'MD013', 'a.md:3:81 error MD013/line-length Line length [Expected: 80; Actual: 99]'],
    ['rubocop', 'Style/StringLiterals', 'a.rb:1:5: C: [Correctable] Style/StringLiterals: Prefer single quotes.'],
  ])('%s names %s', (linter, rule, output) => {
    expect(eventOf(bashFails('make lint', output)).findings).toEqual([expect.objectContaining({ linter, rule })]);
  });

  test('test output, compiler output and a saved report name none', () => {
    expect(
      eventOf(bashFails('go test ./...', '    a_test.go:12: wanted two (got one)\n./a.go:3:2: undefined: x')).findings,
    ).toBeUndefined();
    expect(eventOf(bashFails('npm test', '  × parse(input): keeps the order')).findings).toBeUndefined();
    expect(eventOf(bash('cat lint.txt', 'a.go:9:2: unchecked (errcheck)')).findings).toBeUndefined();
  });

  test("a message keeps none of the user's code", () => {
    const [{ message }] = eventOf(
      bashFails('make lint', 'a.go:1:1: string `hunter2` has 3 occurrences (goconst)'),
    ).findings;
    expect(message).toBe('string … has 3 occurrences');
  });
});
