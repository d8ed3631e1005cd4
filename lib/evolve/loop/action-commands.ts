// Finds the commands in an agent's action, which may be a shell script, a sentence, or a sentence that holds a command.

import { typedWords, unquoted } from '../../observe/shell/command-words.ts';
import { parseScript, type ShellScript } from '../../observe/shell/parse-script.ts';
import { programName } from '../../observe/shell/wrappers.ts';
import { wordSet } from '../../util/text.ts';

const MAX_NESTING = 4;

/** Programs that run the text that they are given, as an argument or on standard input, and verbs that say so. */
const RUNS_TEXT =
  wordSet(`sh bash zsh dash ksh fish pwsh powershell cmd eval ssh su watch parallel flock trap env script
  concurrently python python3 node perl ruby psql mysql mariadb sqlite3 sqlcmd duckdb clickhouse-client cockroach wrangler
  foreach run execute exec`);
/** Programs that only print or search for their arguments. */
export const ONLY_MENTIONS = wordSet('echo printf grep egrep fgrep rg ag man tldr which type help');
/** Programs and verbs whose arguments are never a command. */
const TAKES_NO_COMMAND = wordSet(`git gh glab cat ls head tail less wc sed awk cp mv mkdir touch cd rm diff test
  edit document describe explain mention read`);

export interface ActionCommand {
  /** In lower case, without its folder. */
  program: string;
  args: string[];
  /** What the shell takes off a command: its variables, wrappers such as `sudo`, and the files that it writes. */
  variables: string[];
  wrappers: string[];
  outputs: string[];
  /** The word before it, if it stands inside a sentence or among another program's arguments. */
  after?: string;
}

const nameOf = (word: string): string => programName(word).toLowerCase();

export function commandsIn(action: string): ActionCommand[] {
  // An apostrophe in a sentence opens no quote, so the action is read without those too.
  const readings = new Set([action, action.replace(/(?<=\p{L})'(?=\p{L})/gu, '')]);
  return [...readings].flatMap((text) => commandsOfScript(text, 0));
}

function commandsOfScript(text: string, depth: number): ActionCommand[] {
  if (depth > MAX_NESTING || text.trim() === '') return [];
  const script = parseScript(text);
  const commands: ActionCommand[] = [];
  const inner = new Set(unreadParts(text, script));
  // A sentence that opens with a word of the shell, such as "do", is no script at all.
  if (inner.delete(text) && !text.trimStart().startsWith('#'))
    return clausesOf(typedWords(text).map(unquoted)).flatMap((words) =>
      commandsOfWords(words, { variables: [], wrappers: [], outputs: [] }),
    );
  for (const { steps } of script.pipelines) {
    for (const [at, step] of steps.entries()) {
      const { typed, args, wrappers, outputs, input } = step;
      const variables = step.variables.map((pair) => pair.join('='));
      for (const words of clausesOf([typed, ...args])) {
        const found = commandsOfWords(words, { variables, wrappers, outputs });
        commands.push(...found);
        const runsText = found.some(({ program, args }) =>
          RUNS_TEXT.has(program === 'git' ? (args[1] ?? '') : program),
        );
        for (const word of runsText ? words : words.slice(0, 1))
          if (word.includes(' ')) inner.add(word.replace(/^--[\w-]+=/, ''));
        if (!runsText) continue;
        const feeder = steps[at - 1];
        if (feeder && ONLY_MENTIONS.has(feeder.program)) inner.add(feeder.args.join(' '));
        if ((input ?? feeder?.input) === undefined) continue;
        for (const { start, end } of script.values) inner.add(text.slice(start, end));
      }
    }
  }
  return [...commands, ...[...inner].flatMap((part) => commandsOfScript(part, depth + 1))];
}

/** What the parser gave as neither command nor data: a function's body, words in brackets, or text past its limits. */
function unreadParts(text: string, { pipelines, values }: ShellScript): string[] {
  const rest = text.split('');
  const searchFrom = new Map<string, number>();
  for (const { source } of pipelines.flatMap(({ steps }) => steps)) {
    const start = text.indexOf(source, searchFrom.get(source));
    if (start === -1) continue;
    searchFrom.set(source, start + source.length);
    rest.fill('\n', start, start + source.length);
  }
  for (const { start, end } of values) rest.fill('\n', start, end);
  return rest.join('').split(/[;&|(){}\n]/);
}

/** Splits a sentence such as "commit and push" into its parts, and drops its punctuation. */
function clausesOf(words: readonly string[]): string[][] {
  const clauses: string[][] = [[]];
  for (const word of words) {
    if (word === 'and' || word === 'then') clauses.push([]);
    else clauses.at(-1)?.push(word.replace(/(?<=\w)[,.]$/, ''));
    if (word.endsWith(',')) clauses.push([]);
  }
  return ONLY_MENTIONS.has(nameOf(words[0] ?? '')) ? [[...words]] : clauses;
}

/** Any word may start a command, since no list holds every wrapper, until a program is met that is known to run none. */
function commandsOfWords(
  words: readonly string[],
  around: Pick<ActionCommand, 'variables' | 'wrappers' | 'outputs'>,
): ActionCommand[] {
  const commands: ActionCommand[] = [];
  for (const [at, word] of words.entries()) {
    const program = nameOf(word);
    commands.push({ ...around, program, args: words.slice(at + 1), after: words[at - 1]?.toLowerCase() });
    const endsSearch = ONLY_MENTIONS.has(program) || TAKES_NO_COMMAND.has(program);
    // Further on, a word such as `test` or `type` is more often a noun than a program.
    if (endsSearch && (at === 0 || ['git', 'echo', 'grep'].includes(program))) break;
  }
  return commands;
}
