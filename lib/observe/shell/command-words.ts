// Takes a command's text apart: its words, the program behind any runner, and the job that it names.
import { wordSet } from '../../util/text.ts';
import { programName, unwrap } from './wrappers.ts';

/** The openings that run another program inside some environment. */
const RUNNER =
  /^(?:(?:npx|bunx|uvx|pnpx)(?: -\S+)*|(?:uv|poetry|pipenv|pdm|hatch|pipx|conda|pixi|rye) run(?: (?:--(?:with|extra|group|project|python)|-[np]) \S+| -\S+)*|(?:pnpm|yarn|npm|bun|bundle)(?: (?:--filter|-F|-C|-w|--dir) \S+| -\S+)* (?:exec|dlx|x)(?: --)?|(?:\S*\/)?(?:python[\d.]*|py)(?:\.exe)? -m|(?:mise|doppler|dotenv|op|nix|devbox|infisical)(?: \S+){0,5}? --|(?:docker|podman)[ -]compose (?:exec|run)(?: -\S+)* \S+) (?=[^-])/;
/** Options that choose a workspace or a folder, and take it as their value. */
export const WORKSPACE_OPTIONS = wordSet('--filter -F -w --workspace workspace -C --dir --prefix --cwd --directory');
const MAX_NAME_WORDS = 2;
const NAME_WORD = /^:?[a-z][a-zA-Z_-]*(?::[a-z][\w-]*)*$|^e2e$/;
const RUNS_A_FILE = /^(?:python[\d.]*|py|node|tsx|ts-node|bun|deno|ruby|perl|php|(?:ba|z)?sh|pwsh)$/;
/** Programs whose first word chooses the job, and whose next one is already its operand. */
const ONE_SUBCOMMAND = wordSet('git cargo go make just');
const CHECK =
  /(?:^|[^a-z])(?:tests?|specs?|lint|check|typecheck|build|compile|vet|clippy|verify|ci|e2e|tsc|jest|vitest|pytest|rspec|phpunit|mocha|unittest|mypy|ruff|eslint|biome|rubocop)(?![a-z])/;

/** Splits a command at its blanks, but not at those in quotes. The words keep their quotes. */
export function typedWords(text: string): string[] {
  return (text.match(/(?:"[^"]*"?|'[^']*'?|[^\s"'])+/g) ?? []).filter((word) => word !== '\\');
}

export function unquoted(word: string): string {
  return word.replace(/["']/g, '');
}

export function isFlag(word: string): boolean {
  return /^(?:--?\w|\/\/?[A-Z]+$)/.test(word);
}

export function flagName(word: string): string {
  return word.replace(/=.*/s, '');
}

/** Where the program that does the work stands, behind wrappers such as `timeout` and runners such as `uv run`. */
export function programAt(words: readonly string[]): number {
  const { command } = unwrap(words);
  const runner = RUNNER.exec(command.slice(0, 12).join(' '))?.[0].trim();
  const at = words.length - command.length;
  if (!runner) return at;
  const next = at + runner.split(' ').length;
  return next + programAt(words.slice(next));
}

export function innerProgram(words: readonly string[]): string {
  return programName(unquoted(words[programAt(words)] ?? ''));
}

/** How many of a command's words name its job, as `pnpm --filter web run lint` or `python3 manage.py migrate` do. */
export function jobLength(words: readonly string[]): number {
  const program = innerProgram(words);
  let left = ONE_SUBCOMMAND.has(program) ? 1 : MAX_NAME_WORDS;
  let end = programAt(words) + 1;
  if (WORKSPACE_OPTIONS.has(words[end] ?? '') && words[end + 2]) end += 2;
  else if (WORKSPACE_OPTIONS.has(flagName(words[end] ?? '')) && words[end + 1]) end++;
  if (RUNS_A_FILE.test(program) && /^[\w./-]+\.\w+$/.test(words[end] ?? '')) end++;
  while (left-- > 0 && NAME_WORD.test(words[end] ?? '')) end++;
  return end;
}

/** A command without its flags and operands. */
export function jobOf(text: string): string {
  const words = typedWords(text);
  return words.slice(0, jobLength(words)).map(unquoted).join(' ');
}

/** Whether a command builds, lints or tests the code, by its name. */
export function isCheck(text: string): boolean {
  return CHECK.test(jobOf(text));
}
