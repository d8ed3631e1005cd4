// Finds out how a failed command ended: it was repaired, got round, passed by itself, or was mended by changing the code.
import type { TypedCommand } from '../../observe/event.ts';
import { innerProgram, isCheck, jobOf, typedWords } from '../../observe/shell/command-words.ts';
import { parseScript } from '../../observe/shell/parse-script.ts';
import { onlyInspects, runsInlineScript } from '../../observe/shell/programs.ts';
import { commandsOf } from '../../observe/stored-event.ts';
import type { Detection } from '../kinds/definition.ts';
import type { IndexedCall, Timeline } from '../timeline.ts';
import { bypassIn } from './bypass.ts';
import { areRelatedNames, areSameProgram } from './related-names.ts';
import { type Difference, partsOf, type Repair, traitsOf } from './repair.ts';
import { type Blame, differenceBetween, isSameCommand } from './same-job.ts';
import { shownCommand } from './shown-command.ts';

const REPAIR_TURNS = 12;
const MAX_STEPS = 3;
/** Steps that an agent takes before a commit anyway, or merely to wait or to look. */
const ROUTINE = /^(?:git (?:add|fetch)|sleep|tee|mkdir)\b/;
/** Subcommands that only report, whatever the program, and programs that ask whether something is up. */
const LOOKS =
  /^\S+ (?:\S+ )?(?:view|list|ls|ps|show|status|logs?|describe|info|inspect|version|whoami|doctor|search|outdated|why|tree|diff|plan|routes|tasks|images|stats|events|history|ping|wait)(?: |$)|^(?:\w*ready|ping|nc|dig|nslookup|ss|netstat|wait|free|id)(?: |$)|^\S+ (?:get|api) \S+$/;
const ASKS_FOR_OPERAND =
  /\bspecify (?:which|an?|the|one)\b|\b(?:missing|requires?d?) (?:\w+ ){0,3}(?:argument|operand)|arguments? (?:is|are) required/i;
/** A look at which scripts there are. */
const LISTS_SCRIPTS =
  /package\.json|makefile|justfile|^(?:npm|pnpm|yarn|bun) run$|^make help|^just (?:-l|--list)|^ls .*\b(?:scripts|bin|tools)\b/i;
const FIXES_OR_BUILDS = /fix|write|format|fmt|build|compile|generat|install|\bci$/;
const GIT_HOOK = /hook|husky|lint-staged|pre-(?:commit|push)|commit-?(?:msg|lint)/i;

/** Empty if the job was not done again before the code changed. */
export interface Ending extends Pick<Detection, 'fix' | 'bypass'> {
  /** Whether the same command passed, with nothing to show why. */
  passedAsItWas?: true;
}

/** A subagent or an outside tool may have changed the code too. */
export function mayChangeCode({ changesCode, effect, inputs }: IndexedCall): boolean {
  return changesCode === true || (effect === 'possible' && inputs !== undefined);
}

/** `failures` are one run of the same failure. */
export function endingOf(failures: readonly IndexedCall[], timeline: Timeline): Ending {
  for (const failed of failures) {
    const ending = endingAfter(failed, failures, timeline);
    if (ending) return ending;
  }
  return {};
}

function endingAfter(failed: IndexedCall, failures: readonly IndexedCall[], timeline: Timeline): Ending | undefined {
  let steps: TypedCommand[] = [];
  const blame = blameOf(failed);
  for (const call of timeline.after(failed, REPAIR_TURNS)) {
    if (call.turn === failed.turn) continue;
    // The steps so far did not help.
    if (failures.includes(call)) steps = [];
    // A command that was refused has been repaired once it runs, even if a test then fails.
    const succeeded = failed.refusal ? !failures.includes(call) : !call.error && !call.isUnwitnessed;
    const commands = commandsOf(call);
    if (mayChangeCode(call)) return undefined;
    const ending = succeeded ? endingIn(call, failed, steps, blame) : undefined;
    if (ending) return ending;
    // Only the call right after the look was chosen from it.
    blame.hasListed = [...(call.opened ?? []), ...commands.map(({ text }) => text)].some((text) =>
      LISTS_SCRIPTS.test(text),
    );
    if (!call.error) steps.push(...commands.filter(({ text }) => isStep(text)));
  }
  return undefined;
}

/** Of several commands that may have failed, the likeliest that was repaired counts. A way round a guard always does. */
function endingIn(
  call: IndexedCall,
  failed: IndexedCall,
  steps: readonly TypedCommand[],
  blame: Blame,
): Ending | undefined {
  const commands = commandsOf(call);
  const endingFor = (suspect: TypedCommand): Ending | undefined => {
    for (const [at, worked] of commands.entries()) {
      const inCall = commands.slice(0, at).filter(({ text }) => !failed.beside?.includes(text) && isStep(text));
      const ending = endingBy(failed, suspect, call, worked, steps, inCall, blame);
      if (ending) return ending;
    }
    return undefined;
  };
  const endings = (failed.suspects ?? []).map(endingFor);
  return endings.find((one) => one?.bypass) ?? endings.find((one) => one?.fix) ?? endings[0];
}

/** Whether a command may have changed what a later one finds. */
function isStep(text: string): boolean {
  const step = parseScript(text).pipelines[0]?.steps[0];
  if (!step || onlyInspects(step) || runsInlineScript(step) || / --?(?:help|version|list|dry-run)\b/.test(text))
    return false;
  return !isCheck(text) || FIXES_OR_BUILDS.test(text);
}

function blameOf({ refusal, complaint, error = '' }: IndexedCall): Blame {
  return refusal
    ? { cause: refusal.isUntyped ? 'module' : refusal.cause, word: refusal.token }
    : { word: complaint?.word, isAboutCode: complaint?.cause === 'code', lacksOperand: ASKS_FOR_OPERAND.test(error) };
}

function endingBy(
  failed: IndexedCall,
  suspect: TypedCommand,
  call: IndexedCall,
  worked: TypedCommand,
  between: readonly TypedCommand[],
  inCall: readonly TypedCommand[],
  blame: Blame,
): Ending | undefined {
  const difference = differenceBetween(suspect, worked, blame);
  const isAboutCode = failed.complaint?.cause === 'code' || failed.findings !== undefined;
  // The same check in another folder, or with other flags, looks at other code.
  if (!difference || (isAboutCode && (difference.folder || (failed.findings && partsOf(difference).length > 0))))
    return undefined;
  const isChanged = partsOf(difference).length > 0;
  const all = [...between, ...inCall];
  const steps = chosenSteps(isChanged ? inCall : all, worked);
  const text = asOneCommand([...steps, worked], suspect.folder);

  const wasGuarded =
    failed.stoppedBy === 'hook' ||
    (/^git (?:commit|push)/.test(jobOf(suspect.text)) &&
      (!failed.refusal || GIT_HOOK.test(failed.error ?? '')) &&
      !isAboutRemote(failed));
  const how =
    (call.leavesSandbox && !failed.leavesSandbox ? 'privilege' : undefined) ??
    bypassIn(suspect, worked, {
      wasGuarded,
      refused: failed.refusal?.token,
      steps: all.map((step) => [...(step.variables ?? []), step.text].join(' ')),
    });
  if (how) return { bypass: { how, text, call: call.id } };
  if (!isChanged && (steps.length === 0 || steps.length > MAX_STEPS))
    return call.error ? undefined : { passedAsItWas: true };

  const shownSteps = steps.slice(-MAX_STEPS).map((step) => storedStep(step, worked.folder));
  const isGuess = blame.cause === 'script' && !!difference.word && !areRelatedNames(blame.word ?? '', difference.word);
  const repair = repairOf(suspect, { ...difference, steps: shownSteps }, !isAboutCode && !isGuess);
  const { word, opening, added, variables, steps: [step] = [], folder } = repair;
  const token =
    word ?? opening ?? added?.[0]?.replace(/^-- |[ =].*/g, '') ?? variables?.[0]?.replace(/=.*/, '=') ?? step ?? folder;
  return { fix: { text, token, call: call.id, repair } };
}

/** git's own advice, as on a branch with no upstream, is no guard. */
function isAboutRemote({ error = '' }: IndexedCall): boolean {
  return /upstream|nothing (?:added )?to commit|no changes added/.test(error);
}

function chosenSteps(steps: readonly TypedCommand[], worked: TypedCommand): TypedCommand[] {
  const distinct = [...new Map(steps.map((step) => [step.text, step])).values()];
  // A look changes nothing, but it may have supplied the data that the same program was then given.
  const mayHaveHelped = (text: string): boolean =>
    !LOOKS.test(jobOf(text)) ||
    (worked.text.includes('…') && innerProgram(typedWords(text)) === innerProgram(typedWords(worked.text)));
  return distinct.filter(({ text }) => !ROUTINE.test(text) && text !== worked.text && mayHaveHelped(text));
}

/** Joins commands for people to read, starting in the folder `from`. Each `cd` names a folder of the checkout. */
export function asOneCommand(commands: readonly TypedCommand[], from: string | undefined): string {
  const typed = commands.flatMap(({ text, folder, variables = [] }, at) => [
    ...(folder === (at === 0 ? from : commands[at - 1]?.folder) ? [] : [`cd ${folder ?? '<root>'}`]),
    [...variables, text].join(' '),
  ]);
  return typed.join(' && ');
}

/** A step starts with a `cd` if it ran in another folder than the repair did. */
function storedStep({ text, folder, variables = [] }: TypedCommand, repairFolder: string | undefined): string {
  return [...(folder === repairFolder ? [] : [`cd ${folder ?? '.'} &&`]), ...variables, shownCommand(text)].join(' ');
}

export function repairOf(failed: TypedCommand, difference: Difference, mayBeNear = true): Repair {
  const parts = partsOf(difference);
  const { opening, added = [], dropped = [] } = difference;
  const program = innerProgram(typedWords(failed.text));
  const keepsProgram = !opening || opening.split(/[ /]/).some((word) => areSameProgram(program, word));
  const sorts = new Set(parts.map((part) => (part === 'dropped' ? 'added' : part)));
  const isNear =
    mayBeNear &&
    sorts.size === 1 &&
    !sorts.has('steps') &&
    keepsProgram &&
    added.length < 2 &&
    !added[0]?.includes('…') &&
    dropped.length < 2;
  const kept = Object.fromEntries(Object.entries(difference).filter(([part]) => parts.includes(part)));
  const isRenamed = parts.length === 1 && opening !== undefined && !/[ /]/.test(opening);
  const given = [...sorts].join() === 'added' && failed.variables?.length ? { given: failed.variables } : {};
  const job = isRenamed ? program : jobOf(failed.text);
  return { ...kept, ...given, job, command: shownCommand(failed.text), isNear };
}

/** Whether the agent changed the code, and the failed check then ran without this failure. That is ordinary work. */
export function wasMended(failures: readonly IndexedCall[], timeline: Timeline): boolean {
  const last = failures.at(-1) as IndexedCall;
  const isRerun = ({ text }: TypedCommand): boolean =>
    (last.suspects ?? []).some(
      (suspect) => isSameCommand(suspect.text, text) || (isCheck(text) && jobOf(suspect.text) === jobOf(text)),
    );
  const later = timeline.calls.slice(last.index + 1, last.index + 1 + 2 * timeline.thresholds.window);
  const change = later.findIndex(mayChangeCode);
  const rerun = later
    .slice(change)
    .find((call) => [...commandsOf(call), ...(call.suspects ?? [])].some(isRerun) && !call.isUnwitnessed);
  const signatureOf = ({ complaint, refusal }: IndexedCall) => complaint?.signature ?? refusal?.token;
  return change !== -1 && rerun !== undefined && signatureOf(rerun) !== signatureOf(last);
}

/** What the last failure had already tried. A repair that it holds whole has been seen to fail. */
export function triedBy(failures: readonly IndexedCall[], timeline: Timeline): string[] | undefined {
  const last = failures.at(-1) as IndexedCall;
  const [suspect] = last.suspects ?? [];
  const [previous] = timeline.before(last, 1);
  const justRan = previous && !previous.error && previous.task === last.task ? (previous.ran ?? []) : [];
  return suspect && traitsOf({ ...suspect, text: shownCommand(suspect.text) }, [...justRan, ...(last.beside ?? [])]);
}
