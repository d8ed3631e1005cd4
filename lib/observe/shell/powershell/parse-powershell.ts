// A PowerShell command, flattened to the pipelines that it would run, in order. Nothing is ever executed.
import { REDACTED, redact } from '../../../util/redact.ts';
import { replaceSpans, type Span } from '../../../util/spans.ts';
import { dataSpansIn } from '../data-spans.ts';
import { MAX_DEPTH, MAX_PIPELINES, MAX_REREAD_CHARACTERS, MAX_WORDS } from '../limits.ts';
import { folderAfter, type Pipeline, type PipelineStep, type ShellScript } from '../parse-script.ts';
import { GREPS } from '../programs.ts';
import { programName, unwrap } from '../wrappers.ts';
import { type CmdletCall, cmdletCall } from './cmdlets.ts';
import { CODE, matchAt, readWord, type Word } from './read-word.ts';

const BLANKS = /(?:[^\S\n]|`\r?\n|<#[\s\S]*?(?:#>|$)|#.*)*/y;
const KEYWORD = /(?:if|elseif|else|foreach|for|while|do|until|switch|try|catch|finally|function|param)(?=[\s({])/iy;
const ASSIGNMENT = /(?:\[[\w.[\]]{1,60}\])?\$\{?([\w:]{1,100})\}?([.[][^\s=;|]{0,100})?[ \t]*([-+*/]?)=\s*/y;
const REDIRECTION = /([1-6*]?)>(?:(&1)|>?[ \t]*)/y;
const CALL_OPERATOR = /[&.][ \t]+|&(?=["'$({])/y;
const COMMAND_END = /[\n;|)}]|&&|$/y;
const EXPRESSION = /^(?:["'‘“$@([{!,+-]|\d[\d.]*$)/;
const WRITES_FILES = /::(?:Write|Append)All\w+\(|\.Save\(/i;
/** A quoted word may be a pattern, so its backslashes are taken for a path's only if it starts as a path does. */
const QUOTED_PATH = /^["'](?:[A-Za-z]:|\.\.?|~|\$[\w:]+)\\/;

interface Context extends Pick<Pipeline, 'joinedBy' | 'guarded' | 'captured' | 'uncertain'> {
  depth: number;
  /** Set in a function or a table, whose code is not run where it stands. */
  isInert?: boolean;
  /** Set in a block that is an argument. What its expressions give is for that command to print. */
  isArgument?: boolean;
}

type Redirections = Pick<PipelineStep, 'outputs' | 'hidesErrors' | 'mergesErrors'>;
type Command = Redirections & { words: Word[]; isCalled: boolean };

/** `text` is the command with `/` in its paths. The script's spans fit it. */
export function parsePowerShell(command: string): ShellScript & { text: string } {
  const reader = new PowerShellReader(command);
  reader.readStatements(undefined, { guarded: false, captured: false, uncertain: false, depth: 0 });
  const { pipelines, folder, values, isPartial } = reader;
  return { pipelines, finalFolder: folder, values, isPartial, text: reader.respelt(0, command.length) };
}

class PowerShellReader {
  readonly pipelines: Pipeline[] = [];
  readonly values: Span[] = [];
  folder: string | undefined = '.';
  isPartial = false;
  readonly #source: string;
  /** The source's characters, with `/` in the paths that have been read. */
  readonly #characters: string[];
  readonly #variables = new Map([
    ['env:temp', '/tmp'],
    ['env:tmp', '/tmp'],
    ['null', '/dev/null'],
  ]);
  readonly #exported = new Map<string, string>();
  #at = 0;
  #wordsLeft = MAX_WORDS;
  #expansionLeft = MAX_REREAD_CHARACTERS;

  constructor(source: string) {
    this.#source = source;
    this.#characters = source.split('');
  }

  respelt(start: number, end: number): string {
    return this.#characters.slice(start, end).join('');
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    const match = matchAt(pattern, this.#source, this.#at);
    if (match) this.#at += match[0].length;
    return match;
  }

  /** Gives up on the rest of the command if a limit is reached. */
  #isAtEnd({ depth }: Context): boolean {
    if (this.#at >= this.#source.length) return true;
    if (depth <= MAX_DEPTH && this.pipelines.length < MAX_PIPELINES && this.#wordsLeft-- > 0) return false;
    this.isPartial = true;
    this.#at = this.#source.length;
    return true;
  }

  readStatements(closer: string | undefined, context: Context): void {
    let joinedBy: Pipeline['joinedBy'];
    let chain: Pipeline[] = [];
    for (this.#take(BLANKS); !this.#isAtEnd(context); this.#take(BLANKS)) {
      const mark = this.#take(/&&\s*|\|\|\s*|[\n;|)}]\s*/y)?.[0].trimEnd();
      if (mark === undefined) {
        const before = this.pipelines.length;
        this.#statement({ ...context, joinedBy });
        chain.push(...this.pipelines.slice(before));
      } else if (mark === closer) {
        // What follows the bracket is not its to take.
        this.#at = this.#source.lastIndexOf(mark, this.#at - 1) + 1;
        return;
      } else if (mark === '&&' || mark === '||') {
        joinedBy = mark;
        if (mark === '||') for (const pipeline of chain) pipeline.guarded = true;
      } else {
        this.isPartial ||= mark === ')' || mark === '}';
        [joinedBy, chain] = [undefined, []];
      }
    }
    this.isPartial ||= closer !== undefined;
  }

  #statement(context: Context): void {
    const keyword = this.#take(KEYWORD)?.[0].toLowerCase();
    const assignment = keyword ? null : this.#take(ASSIGNMENT);
    if (keyword) {
      const isInert = context.isInert || keyword === 'function' || keyword === 'param';
      const guarded = context.guarded || keyword === 'try';
      // In `foreach ($x in …)`, what follows `in` is a statement of its own.
      const isLoop = keyword === 'foreach' && this.#take(/\s*\(\s*\$\w+\s+in\s/iy);
      if (isLoop) this.readStatements(')', { ...context, isInert, captured: true, depth: context.depth + 1 });
      this.#command({ ...context, isInert, guarded }, true);
    } else if (assignment) {
      this.#assignment(assignment, context);
    } else {
      this.#pipeline(context);
    }
  }

  #assignment([, name = '', member, operator]: RegExpExecArray, context: Context): void {
    const inner = { ...context, captured: true, depth: context.depth + 1 };
    const key = name.toLowerCase();
    const start = this.#at;
    const isKeyword = matchAt(KEYWORD, this.#source, start) !== null;
    if (isKeyword) this.#statement(inner);
    const [first, ...piped] = isKeyword ? [] : this.#pipeline(inner);
    const isExpression = first !== undefined && piped.length === 0 && isValue(first);
    const end = first?.words.at(-1)?.end ?? start;
    if (isExpression && !/^["']?(?:[01]?|\$?true|\$?false)["']?$/i.test(this.#source.slice(start, end)))
      this.values.push({ start, end });
    if (context.isInert) return;
    const [word, ...others] = isExpression && !member && !operator ? first.words : [];
    const literal = word && others.length === 0 && word.items.length === 1 ? argumentOf(word).slice(0, 1000) : CODE;
    // A secret is redacted here, since it is recognised by its variable's name, which is gone once it is expanded.
    const value = redact(`${name.replace(/.*:/, '')}=${literal}`).includes(REDACTED) ? REDACTED : literal;
    if (value.includes(CODE)) this.#variables.delete(key);
    else this.#variables.set(key, value);
    if (!key.startsWith('env:')) return;
    const variable = name.slice('env:'.length);
    this.#exported.set(variable, value);
    const source = `export ${variable}=…`;
    this.#add([{ ...this.#plainStep('export', source), args: [`${variable}=${value}`] }], context);
  }

  #pipeline(context: Context): Command[] {
    const commands = [this.#command(context)];
    while (this.#take(/\s*\|(?!\|)\s*/y) && !this.#isAtEnd(context)) commands.push(this.#command(context));
    const steps: PipelineStep[] = [];
    let getsFiles = false;
    for (const command of commands) {
      const [first, ...rest] = command.words;
      if (!first) continue;
      const isFed = command !== commands.at(-1) || command.outputs.length > 0;
      if (command === commands[0] && isValue(command)) {
        const step = this.#expressionStep(command, isFed, context);
        if (step) steps.push(step);
        continue;
      }
      const { givesFiles = false, ...call }: Partial<CmdletCall> = cmdletCall(argumentOf(first), rest, getsFiles) ?? {};
      getsFiles = givesFiles;
      steps.push(this.#commandStep(command, call, isFed));
    }
    this.#add(steps, context);
    return commands;
  }

  #add(steps: PipelineStep[], { joinedBy, guarded, captured, uncertain, isInert }: Context): void {
    const [first] = steps;
    if (!first || isInert) return;
    const isSaved = (steps.at(-1)?.outputs.length ?? 0) > 0;
    this.pipelines.push({ steps, folder: this.folder, joinedBy, guarded, captured: captured || isSaved, uncertain });
    if (first.program === 'cd') this.folder = folderAfter(this.folder, first.args.at(-1) ?? '~');
    else if (first.program === 'popd') this.folder = undefined;
  }

  /** Reads words up to the end of a command. The code in their brackets is read on the way. */
  #command(context: Context, isKeyword = false): Command {
    const isCalled = this.#take(CALL_OPERATOR) !== null;
    const command: Command = { words: [], isCalled, outputs: [], hidesErrors: false, mergesErrors: false };
    for (this.#take(BLANKS); !matchAt(COMMAND_END, this.#source, this.#at); this.#take(BLANKS)) {
      if (this.#isAtEnd(context)) break;
      const [redirection, stream, merge] = this.#take(REDIRECTION) ?? [];
      if (merge) {
        command.mergesErrors = true;
        continue;
      }
      const word = this.#word(context, isKeyword);
      if (!redirection) command.words.push(word);
      else if (stream === '2' || stream === '*') command.hidesErrors = true;
      if (redirection && /^[1*]?$/.test(stream ?? '')) command.outputs.push(argumentOf(word));
    }
    return command;
  }

  #word(context: Context, isKeyword: boolean): Word {
    const source = this.#source;
    const readGroup = (at: number): number => {
      const opening = /^[$@]?./.exec(source.slice(at, at + 2))?.[0] ?? '';
      const isBlock = opening.endsWith('{');
      this.#at = at + opening.length;
      this.readStatements(isBlock ? '}' : ')', {
        ...context,
        depth: context.depth + 1,
        captured: context.captured || !isBlock,
        guarded: context.guarded || (isKeyword && !isBlock),
        uncertain: context.uncertain || isBlock,
        isInert: context.isInert || opening === '@{',
        isArgument: context.isArgument || !isKeyword,
      });
      return this.#at;
    };
    const variable = (name: string): string | undefined => {
      const value = this.#variables.get(name.toLowerCase());
      this.#expansionLeft -= value?.length ?? 0;
      return this.#expansionLeft >= 0 ? value : undefined;
    };
    const word = readWord({ source, readGroup, variable, unclosed: () => (this.isPartial = true) }, this.#at);
    this.#at = word.end;
    if (/^@['"]/.test(word.text)) this.values.push({ start: word.pos, end: word.end });
    else if (holdsPath(word))
      for (let at = word.pos; at < word.end; at++) if (source[at] === '\\') this.#characters[at] = '/';
    return word;
  }

  #plainStep(program: string, source: string): PipelineStep {
    const names = { program, typed: program, source, withoutData: source, variables: [...this.#exported] };
    return { ...names, args: [], wrappers: [], outputs: [], hidesErrors: false, mergesErrors: false };
  }

  /** An expression that stands as a statement prints its value, as `echo` does. */
  #expressionStep({ words, outputs }: Command, isFed: boolean, context: Context): PipelineStep | undefined {
    const span = { start: words[0]?.pos ?? 0, end: words.at(-1)?.end ?? 0 };
    if (WRITES_FILES.test(this.#source.slice(span.start, span.end))) {
      this.values.push(span);
      return this.#plainStep('patch', '…');
    }
    if (!isFed && (context.captured || context.isArgument)) return undefined;
    if (isFed && words[0]?.isQuoted) this.values.push(span);
    const args = words.length === 1 ? words.flatMap(({ items }) => items) : [CODE];
    return { ...this.#plainStep('echo', 'echo …'), args, outputs };
  }

  #commandStep({ words, ...redirections }: Command, call: Partial<PipelineStep>, isFed: boolean): PipelineStep {
    const { wrappers, command } = unwrap(words.map(argumentOf));
    const [typed = ''] = command;
    const name = programName(typed).replace(/\.(?:cmd|bat)$/i, '');
    const program = call.program ?? (/^(?:rg|git|findstr)$/i.test(name) ? name.toLowerCase() : name);
    const operands = words.slice(words.length - command.length + 1);
    // A backslash in a search's pattern is no path's.
    const isSearch = GREPS.has(program) || program === 'findstr' || (program === 'git' && command.includes('grep'));
    const args = isSearch ? operands.map(({ items }) => items.join()) : command.slice(1);

    const start = words[0]?.pos ?? 0;
    const end = words.at(-1)?.end ?? 0;
    const data = [
      ...dataSpansIn({ prefix: [], suffix: operands.map((word) => ({ ...word, type: 'Word' })) }, program, isFed),
      ...operands.filter((word) => isWrittenText(word, call)).map(({ pos, end }) => ({ start: pos, end })),
    ];
    this.values.push(...data);
    const own = this.values.flatMap((span) =>
      span.start >= start && span.end <= end ? { start: span.start - start, end: span.end - start } : [],
    );
    const oneLine = (text: string): string => text.replace(/ *`\r?\n */g, ' ');
    const typedText = this.respelt(start, end);
    const source = program === 'cd' ? ['cd', ...(call.args ?? args)].join(' ') : oneLine(typedText);
    return {
      typed,
      args,
      wrappers,
      ...call,
      program,
      source,
      withoutData: own.length > 0 ? oneLine(replaceSpans(typedText, own, '…')) : source,
      variables: [...this.#exported],
      outputs: [...redirections.outputs, ...(call.outputs ?? [])],
      hidesErrors: redirections.hidesErrors || call.hidesErrors === true,
      mergesErrors: redirections.mergesErrors,
    };
  }
}

function isValue({ words: [first], isCalled }: Command): boolean {
  return first !== undefined && (isCalled ? first.text.startsWith('{') : EXPRESSION.test(first.text));
}

function holdsPath({ text, isQuoted, items }: Word): boolean {
  return isQuoted ? QUOTED_PATH.test(text) : !items.some((item) => item.includes(CODE)) && !/['"]/.test(text);
}

/** A word as a program gets it. */
function argumentOf(word: Word): string {
  const value = word.items.join();
  return holdsPath(word) ? value.replaceAll('\\', '/') : value;
}

/** Whether a word is what a cmdlet writes to a file, which evidence leaves out. */
function isWrittenText({ text, items }: Word, { outputs }: Partial<PipelineStep>): boolean {
  return !!outputs && !/^-\w+$/.test(text) && !outputs.includes(items.join().replaceAll('\\', '/'));
}
