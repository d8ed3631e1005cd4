// Finds the commands that a skill names, and tells whether a call shows one of them failing.
import type { ToolCall } from '../../hosts/activity.ts';
import type { CallEvent } from '../../observe/event.ts';
import { type PipelineStep, parseScript } from '../../observe/shell/parse-script.ts';
import { onlyInspects } from '../../observe/shell/programs.ts';
import { type Canary, pathEnding } from './store.ts';

const OPENING_WORDS = 3;
const CHECKER =
  /(?:^|[\s:/_-])(?:tests?|spec|(?:es|style)?lint|(?:type)?check|vet|clippy|tsc|vitest|jest|mocha|pytest|unittest|rspec|mypy|pyright|ruff|flake8|pylint)(?:$|[\s:._-])/;
/** An exit code of this or more means that the shell could not run the program, or that a signal ended it. */
const DID_NOT_RUN = 126;

export function shellStepsOf(command: string): PipelineStep[] {
  return parseScript(command).pipelines.flatMap(({ steps }) => steps);
}

/** The program and its subcommands or operands, up to the first option or placeholder. */
function openingOf({ program, args }: PipelineStep): string[] {
  const words = [program, ...args].slice(0, OPENING_WORDS).map((word) => word.replace(/^\.\//, ''));
  const end = words.findIndex((word) => !/^[\w@.][\w@.:/-]*$/.test(word));
  return end === -1 ? words : words.slice(0, end);
}

function shellTextsIn(path: string, text: string): string[] {
  if (!/\.md$/i.test(path)) return /\.(?:ba|z)?sh$/.test(path) || /^#!.*sh\b/.test(text) ? [text] : [];
  return [...text.matchAll(/```(\w*).*\n([\s\S]*?)```|`([^`\n]+)`/g)].flatMap(([, language, block, span]) => {
    if (language && !/sh|console/.test(language)) return [];
    // In prose, one word in backticks is more often a name than a command.
    const code = block ?? (span?.includes(' ') ? span : '');
    return code.replace(/^\s*\$ /gm, '').replace(/<\w[\w -]*>/g, '$$PLACEHOLDER');
  });
}

export function commandsNamedIn(files: ReadonlyMap<string, { content: Buffer }>): string[][] {
  const steps = [...files]
    .flatMap(([path, { content }]) => shellTextsIn(path, content.toString()))
    .flatMap(shellStepsOf);
  // A read-only program with no operand, such as a bare `cat` or `grep`, is too common to count as the skill's.
  const openings = steps.flatMap((step) =>
    openingOf(step).length > Number(onlyInspects(step)) ? [openingOf(step)] : [],
  );
  return [...new Map(openings.map((words) => [words.join(' '), words])).values()];
}

function isOwn(step: PipelineStep, { name, commands }: Canary): boolean {
  const opening = openingOf(step);
  return (
    step.source.includes(pathEnding(name, '')) ||
    commands.some((words) => words.every((word, at) => word === opening[at]))
  );
}

/** Whether one of the skill's commands failed. A test, linter or search that ran and reported problems does not count. */
export function ownCommandFailed(canary: Canary, { action, result }: ToolCall, event: CallEvent): boolean {
  if (action.type !== 'shell') return false;
  // A pipe can hide the exit code of a command that was refused.
  if (event.refusal) return shellStepsOf(event.refusal.command).some((step) => isOwn(step, canary));
  if (event.status !== 'failed') return false;
  const steps = shellStepsOf(action.command);
  const own = steps.filter((step) => isOwn(step, canary));
  if (own.length === 0) return false;
  if (event.deadPath || result.status === 'timeout' || (result.exitCode ?? 0) >= DID_NOT_RUN) return true;
  const isReport =
    event.findings || steps.some((step) => !onlyInspects(step) && CHECKER.test(openingOf(step).join(' ')));
  return !isReport && !own.every(onlyInspects);
}
