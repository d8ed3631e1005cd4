// A shell command, flattened to the pipelines that it would run, in order. Nothing is ever executed.
import {
  type Command,
  forEachChild,
  type Pipeline as PipelineNode,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
} from 'unbash';
import { isAbsolute } from '../../util/portable-path.ts';
import { REDACTED, redact } from '../../util/redact.ts';
import { replaceSpans, type Span } from '../../util/spans.ts';
import { dataSpansIn } from './data-spans.ts';
import { MAX_DEPTH, MAX_PIPELINES, MAX_REREAD_CHARACTERS, MAX_WORDS, readablePart } from './limits.ts';
import { programName, unwrap } from './wrappers.ts';

const SHELLS = ['sh', 'bash', 'zsh', 'dash'];

/** One command of a pipeline. */
export interface PipelineStep {
  /** The program's name without its folder, once wrappers such as `timeout` or `xargs` are taken off. */
  program: string;
  /** For a PowerShell cmdlet, its own name. `program` and `args` are then those of the POSIX command that does the same. */
  cmdlet?: string;
  /** The program as it was typed. */
  typed: string;
  args: string[];
  wrappers: string[];
  source: string;
  /** The source with `…` for its data. */
  withoutData: string;
  /** The variables that the call sets for this command, in front of it or by an earlier `export`. */
  variables: [name: string, value: string][];
  /** What standard input is redirected from: a file, or inline text. */
  input?: { file?: string };
  /** Files that standard output is redirected to. */
  outputs: string[];
  hidesErrors: boolean;
  /** Whether the command has `2>&1`. */
  mergesErrors: boolean;
}

type Redirections = Pick<PipelineStep, 'input' | 'outputs' | 'hidesErrors' | 'mergesErrors'>;

export interface Pipeline {
  steps: PipelineStep[];
  /** Where earlier `cd`s lead, from the starting folder. Undefined when that depends on a variable. */
  folder: string | undefined;
  /** The operator that joins this pipeline to the one before. */
  joinedBy?: '&&' | '||';
  /** Whether the script expects that the pipeline may fail: it is a condition, or `||` follows. */
  guarded: boolean;
  /** Whether the output goes to a substitution or a file, and not to the model. */
  captured: boolean;
  /** Whether the pipeline is in a loop or a branch, and so may run any number of times. */
  uncertain: boolean;
}

export interface ShellScript {
  pipelines: Pipeline[];
  /** Where the shell is at the end, from the starting folder. */
  finalFolder: string | undefined;
  /** The spans of the command that hold data, such as a commit message. Evidence leaves them out. */
  values: Span[];
  /** Whether some of the command was not read: its syntax was not understood, or it is past a limit. */
  isPartial: boolean;
}

type Context = Pick<Pipeline, 'joinedBy' | 'guarded' | 'captured' | 'uncertain'> & { depth: number };

export function parseScript(command: string): ShellScript {
  const reader = new ScriptReader();
  reader.read(command, 0, { guarded: false, captured: false, uncertain: false, depth: 0 });
  const { pipelines, folder, values, isPartial } = reader;
  return { pipelines, finalFolder: folder, values, isPartial };
}

/** Where `cd target` leads from `folder`. Undefined when that depends on a variable. */
export function folderAfter(folder: string | undefined, target: string): string | undefined {
  if (target === '-' || /[$`]/.test(target)) return undefined;
  if (isAbsolute(target) || folder === '.') return target;
  return folder === undefined ? undefined : `${folder}/${target}`;
}

class ScriptReader {
  readonly pipelines: Pipeline[] = [];
  folder: string | undefined = '.';
  isPartial = false;
  readonly #variables = new Map<string, string>();
  readonly #exported = new Map<string, string>();
  readonly values: Span[] = [];
  #source = '';
  /** Where `#source` starts in the whole command. Undefined for an inline script whose escapes make it differ there. */
  #offset: number | undefined;
  #wordsLeft = MAX_WORDS;
  #rereadLeft = MAX_REREAD_CHARACTERS;

  read(source: string, offset: number | undefined, context: Context): void {
    const outer = [this.#source, this.#offset] as const;
    [this.#source, this.#offset] = [readablePart(source), offset];
    try {
      const script = parse(this.#source);
      this.#visit(script, context);
      this.isPartial ||= this.#isFull() || (script.errors?.length ?? 0) > 0;
    } catch (error) {
      // The parser overflows the stack on some endless nesting, such as `f() f() …`.
      if (!(error instanceof RangeError)) throw error;
      this.isPartial = true;
    }
    [this.#source, this.#offset] = outer;
  }

  #isFull(): boolean {
    return this.pipelines.length >= MAX_PIPELINES || this.#wordsLeft <= 0;
  }

  /** Counts text that is read once more, as each level of nesting is. Returns whether the limit allows it. */
  #mayReread(characters: number): boolean {
    this.#rereadLeft -= characters;
    return this.#rereadLeft >= 0;
  }

  #noteValues(spans: readonly Span[]): void {
    const offset = this.#offset;
    if (offset === undefined) return;
    for (const { start, end } of spans) this.values.push({ start: offset + start, end: offset + end });
  }

  #visit(node: SyntaxNode, outer: Context): void {
    if (outer.depth > MAX_DEPTH || this.#isFull()) return;
    const context = { ...outer, depth: outer.depth + 1 };
    const children = (): void => forEachChild(node, (child) => this.#visit(child, context));
    switch (node.type) {
      case 'Command':
        this.#pipeline([node], context);
        break;
      case 'Pipeline':
        context.guarded ||= node.prefixes.some(({ type }) => type === 'Negation');
        this.#pipeline(node.commands, context);
        break;
      case 'AndOr':
        for (const [index, command] of node.commands.entries()) {
          if (this.#isFull()) break;
          this.#wordsLeft--;
          context.guarded = outer.guarded || node.operators.includes('||', index);
          context.joinedBy = node.operators[index - 1] ?? outer.joinedBy;
          this.#visit(command, context);
        }
        break;
      case 'If':
      case 'Elif':
      case 'While':
        forEachChild(node, (child) => {
          this.#visit(child, { ...context, uncertain: true, guarded: context.guarded || child === node.clause });
        });
        break;
      case 'For':
      case 'ArithmeticFor':
      case 'Case':
        context.uncertain = true;
        children();
        break;
      case 'Redirected':
        context.captured ||= this.#redirections(node.redirects).outputs.length > 0;
        this.#visit(node.command, context);
        break;
      case 'Subshell':
        this.#inSubshell(children);
        break;
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        context.captured = true;
        this.#inSubshell(children);
        break;
      case 'Word':
        if (mayRunCommands(node) && this.#mayReread(node.text.length)) children();
        break;
      case 'Function':
      case 'HereDoc':
        break;
      default:
        children();
    }
  }

  #inSubshell(visit: () => void): void {
    const folder = this.folder;
    visit();
    this.folder = folder;
  }

  #pipeline(nodes: PipelineNode['commands'], context: Context): void {
    const steps: PipelineStep[] = [];
    for (const node of nodes) {
      if (this.#wordsLeft-- <= 0) break;
      if (node.type === 'Command') {
        const step = this.#step(node, context, node !== nodes.at(-1));
        if (step) steps.push(step);
      } else {
        this.#inSubshell(() => this.#visit(node, { ...context, uncertain: true }));
        const words = { program: '', typed: '', args: [], wrappers: [], source: '', withoutData: '', variables: [] };
        steps.push({ ...words, ...this.#redirections([]) });
      }
    }
    const [first] = steps;
    if (!first) return;
    const inline = steps.length === 1 ? inlineScript(first) : undefined;
    if (inline !== undefined) {
      const at = this.#source.indexOf(inline, nodes[0]?.pos);
      const offset = at === -1 || this.#offset === undefined ? undefined : this.#offset + at;
      if (this.#mayReread(inline.length)) this.#inSubshell(() => this.read(inline, offset, context));
      return;
    }
    const { joinedBy, guarded, uncertain } = context;
    const captured = context.captured || (steps.at(-1)?.outputs.length ?? 0) > 0;
    this.pipelines.push({ steps, folder: this.folder, joinedBy, guarded, captured, uncertain });
    if (steps.length === 1 && (first.program === 'cd' || first.program === 'pushd'))
      this.folder = folderAfter(this.folder, first.args.at(-1) ?? '~');
    else if (first.program === 'popd') this.folder = undefined;
  }

  #step(node: Command, context: Context, isPiped: boolean): PipelineStep | undefined {
    const words: string[] = [];
    const assigned: [string, string][] = [];
    for (const part of node.name ? [...node.prefix, node.name, ...node.suffix] : node.prefix) {
      if (this.#wordsLeft-- <= 0) break;
      if (part.type === 'Word') {
        if (mayRunCommands(part)) this.#visit(part, context);
        words.push(this.#valueOf(part));
      } else if (part.type === 'Assignment' && part.value.type === 'Word') {
        this.#visit(part.value, context);
        // A secret is redacted here, since it is recognised by its variable's name, which is gone once it is expanded.
        const value = this.#valueOf(part.value).slice(0, 1000);
        const kept = redact(`${part.name}=${value}`).includes(REDACTED) ? REDACTED : value;
        this.#variables.set(part.name, kept);
        assigned.push([part.name, kept]);
      }
    }
    const { wrappers, command } = unwrap(words);
    const [typed] = command;
    const program = programName(typed ?? '');
    const { input, outputs, hidesErrors, mergesErrors } = this.#redirections(node.redirects);
    const data = dataSpansIn(node, program, isPiped || outputs.length > 0);
    this.#noteValues(data);
    if (typed === undefined) return undefined;
    const end = node.suffix.findLast((part) => part.type === 'Word')?.end ?? node.name?.end;
    const start = node.name?.pos ?? node.pos;
    const source = this.#source.slice(start, end);
    const ownData = data.filter((span) => span.start >= start);
    const withoutData =
      ownData.length > 0 ? replaceSpans(this.#source.slice(0, end), ownData, '…').slice(start) : source;
    // `export` and `env` take their assignments as arguments.
    for (const word of program === 'export' ? command : words.slice(0, -command.length)) {
      const [, name, value = ''] = /^(\w+)=(.*)/s.exec(word) ?? [];
      if (name) assigned.push([name, value]);
    }
    if (program === 'export') for (const [name, value] of assigned) this.#exported.set(name, value);
    const variables = [...this.#exported, ...assigned];
    const args = command.slice(1);
    return {
      program,
      typed,
      args,
      wrappers,
      source,
      withoutData,
      variables,
      input,
      outputs,
      hidesErrors,
      mergesErrors,
    };
  }

  #redirections(redirects: readonly Redirection[]): Redirections {
    const found: Redirections = { input: undefined, outputs: [], hidesErrors: false, mergesErrors: false };
    for (const redirect of redirects) {
      if (this.#wordsLeft-- <= 0) break;
      if (redirect.type !== 'Redirect') {
        const text = redirect.type === 'HereDoc' ? redirect.body : redirect.target;
        if (text && text.end > text.pos) this.#noteValues([{ start: text.pos, end: text.end }]);
        found.input = {};
        continue;
      }
      const target = redirect.target ? this.#valueOf(redirect.target) : '';
      const descriptor = redirect.descriptor?.type === 'FileDescriptor' ? redirect.descriptor.value : undefined;
      if (redirect.operator === '<') found.input = { file: target };
      else if (redirect.operator === '>&')
        found[found.outputs.length > 0 ? 'hidesErrors' : 'mergesErrors'] ||= descriptor === 2;
      else if (descriptor === 2) found.hidesErrors = true;
      else if (redirect.operator.includes('>')) {
        found.outputs.push(target);
        found.hidesErrors ||= redirect.operator.startsWith('&');
      }
    }
    return found;
  }

  /** Fills in variables that the same command set to plain text. */
  #valueOf(word: Word): string {
    if (!/["'\\$]/.test(word.text)) return word.text;
    if (mayRunCommands(word) && this.#rereadLeft < 0) return word.text;
    if (this.#variables.size === 0 || !word.text.includes('$') || word.text.startsWith("'")) return word.value;
    return word.value.replace(/\$(?:\{(\w+)\}|(\w+))/g, (whole, braced, bare) => {
      const value = this.#variables.get(braced ?? bare);
      return value !== undefined && this.#mayReread(value.length) ? value : whole;
    });
  }
}

function mayRunCommands({ text }: Word): boolean {
  return text.includes('(') || text.includes('`');
}

/** The script that a step such as `bash -c '…'` runs. */
function inlineScript({ program, args, wrappers }: PipelineStep): string | undefined {
  if (!SHELLS.includes(program) || wrappers.includes('xargs')) return undefined;
  return /^-[a-z]*c$/.test(args[0] ?? '') ? args[1] : undefined;
}
