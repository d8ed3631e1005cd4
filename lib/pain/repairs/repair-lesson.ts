// Words a repair for a lesson, and says when it may be taught and what later calls prove about it.
import type { CallEvent, TypedCommand } from '../../observe/event.ts';
import { isFlag, programAt, typedWords } from '../../observe/shell/command-words.ts';
import { commandsOf, commandsWith } from '../../observe/stored-event.ts';
import { codeSpan } from '../../util/markdown.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import type { CountedCommand, LessonCheck, LessonContent, PainFacts } from '../kinds/definition.ts';
import { isSafeCommand } from '../safe-tokens.ts';
import { holdsBypass } from './bypass.ts';
import { partsOf, type Repair, traitsOf, usesRepair } from './repair.ts';
import { isActivation, knownWords } from './shown-command.ts';

/** Steps that destroy, publish or download something. They may have been right once, and are never advice. */
const UNFIT_STEP =
  /(?:^|&& |= ?\S* )(?:rm|rmdir|mv|p?kill|killall|curl|wget|eval|chown|touch|git (?!submodule|lfs)|\S*sh -c)|\b(?:reset|drop|delete|destroy|prune|purge|clean|deploy|publish|push|merge|login|config|rm|[Rr]emove|uninstall|down|[Ss]top|\w*kill|wipe|erase|fresh|flush\w*|truncate|rollback|unlock|apply|trust|baseline)\b|--update|…/;
/** A flag or a variable that switches something off. What it switches off may be a guard that we do not know. */
const SWITCHES_OFF = /^(?:-- )?--?no-|[= ](?:false|off|no|none|never)$|^[A-Z_]+=0$|(?:^|_)NO_/i;
/** What can be switched off without weakening any check. */
const NO_GUARD =
  /watch|daemon|cache|colou?r|pager|progress|interacti|input|tty|parallel|incremental|isolation|deps|vcs|^(?:CGO_ENABLED|GOWORK|CI)=/i;
const INSTALL = /\b(?:install|add|sync|get|restore)\b|^(?:npm|pnpm|bun) (?:i|ci)\b|^yarn$/;
/** The folder that each install leaves behind. */
const INSTALLED: readonly [RegExp, string][] = [
  [/^(?:(?:npm|pnpm|bun|yarn) (?:install|i|ci)|yarn)(?: -\S+)*$/, 'node_modules'],
  [/^(?:uv sync|python3? -m venv \.venv|uv venv)(?: -\S+)*$/, '.venv'],
  [/^composer install(?: -\S+)*$/, 'vendor'],
  [/^mix deps\.get(?: -\S+)*$/, 'deps'],
  [/^(?:terraform|tofu) init(?: -\S+)*$/, '.terraform'],
  [/^(?:bundle exec )?pod install(?: -\S+)*$/, 'Pods'],
  [/^(?:dart|flutter) pub get$/, '.dart_tool'],
];

/** The repair to teach: the one seen most often, of those that are proven and safe to show. */
export function provenRepair({ fixes }: PainFacts): Repair | undefined {
  return fixes.find(({ repair, sessions }) => repair && (repair.isNear || sessions > 1) && isTeachable(repair))?.repair;
}

/** The command that failed in the most sessions, if it did in more than one. */
export function repeatedCommand({ commands = [] }: PainFacts): CountedCommand | undefined {
  return commands.filter(({ sessions }) => sessions > 1).sort((a, b) => b.sessions - a.sessions)[0];
}

function isTeachable(repair: Repair): boolean {
  const { job, opening, unwrapped, word, folder, variables = [], added = [], dropped = [], steps = [] } = repair;
  const shown = [job, opening, unwrapped, word, folder, ...variables, ...added, ...dropped, ...steps];
  return (
    shown.every((text) => text === undefined || isSafeCommand(text)) &&
    ![opening, word, folder].some((text) => text?.includes('…')) &&
    !isAbsolute(folder ?? '') &&
    [...variables, ...added].every((text) => !SWITCHES_OFF.test(text) || NO_GUARD.test(text)) &&
    steps.every((step) => !UNFIT_STEP.test(step) && installCheck(step, repair) !== 'unknown')
  );
}

/** An install is needed only until it has run, so it is taught only where the checkout shows whether it has. */
function installCheck(step: string, { folder }: Repair, from?: string): LessonCheck | 'unknown' | undefined {
  const [, place = folder ?? from ?? '.', command = ''] = /^(?:cd (\S+) && )?(.*)$/.exec(step) ?? [];
  const left = INSTALLED.find(([pattern]) => pattern.test(command))?.[1];
  if (left) return { is: 'not-set-up', folder: place, name: left };
  return INSTALL.test(command) ? 'unknown' : undefined;
}

/** `from` is the folder in which the command failed. */
export function repairChecks(repair: Repair, from?: string): LessonCheck[] {
  const { folder, opening = '', steps = [] } = repair;
  const files = [opening, ...steps.map((step) => /^(?:source|\.) (\S+)$/.exec(step)?.[1] ?? '')]
    .filter((path) => /^[\w.][^ ]*\/[^ ]*$/.test(path) && !isAbsolute(path))
    .map((path) => [folder ?? from, path.replace(/^\.\//, '')].filter((part) => part && part !== '.').join('/'));
  return [
    ...[...(folder && folder !== '.' ? [folder] : []), ...files].map((path) => ({ is: 'there', path }) as const),
    ...steps.flatMap((step) => {
      const check = installCheck(step, repair, from);
      return typeof check === 'object' ? check : [];
    }),
  ];
}

export function folderName(folder: string | undefined): string {
  return !folder || folder === '.' ? 'the root' : codeSpan(folder);
}

function list(texts: readonly string[]): string {
  return texts.map((text) => codeSpan(text)).join(' and ');
}

export function stepList(steps: readonly string[]): string {
  const worded = steps.map((step) => {
    const [, folder, command = step] = /^cd (\S+) && (.*)$/.exec(step) ?? [];
    return codeSpan(command) + (folder ? ` in ${folderName(folder)}` : '');
  });
  return worded.join(' and ');
}

/** The whole difference, as a phrase that can follow "it worked". */
export function howItWorked({ opening, unwrapped, word, variables, folder, added, dropped, steps }: Repair): string {
  const replaced = word && !added && dropped?.length === 1 && !isFlag(dropped[0] ?? '') ? dropped : undefined;
  const leftOut = [...(unwrapped ? [unwrapped] : []), ...(replaced ? [] : (dropped ?? []))];
  const activates = steps?.every(isActivation);
  return [
    opening && `as ${codeSpan(opening)}`,
    folder && `from ${folderName(folder)}`,
    variables && `with ${codeSpan(variables.join(' '))} in front`,
    (word || added) &&
      `with ${list([...(word ? [word] : []), ...(added ?? [])])}${replaced ? ` in place of ${list(replaced)}` : ''}`,
    leftOut.length > 0 && `without ${list(leftOut)}`,
    steps && (activates ? `with ${codeSpan(`${steps.join(' && ')} &&`)} in front` : `after ${stepList(steps)}`),
  ]
    .filter(Boolean)
    .join(', ');
}

/** What later calls prove. `words` are those of the failed command, which failed in `folder`. Without any, nothing contradicts. */
export function laterEvidence(
  words: readonly string[],
  folder: string | undefined,
  repair: Repair | undefined,
): Pick<LessonContent, 'isContradictedBy' | 'isConfirmedBy'> {
  const isRepaired = (command: TypedCommand, { ran = [] }: CallEvent): boolean =>
    repair !== undefined && usesRepair(traitsOf(command, ran), repair);
  // A step may have run in any earlier call, so a command that passes without it proves nothing.
  const mayRestOnStep = repair?.steps?.some((step) => !isActivation(step)) === true;
  const keyWord = repair?.word ?? repair?.job.split(' ').at(-1) ?? '';
  return {
    isContradictedBy: (call) =>
      words.length > 0 &&
      !mayRestOnStep &&
      !call.error &&
      !call.isUnwitnessed &&
      commandsWith(call, words).some(
        (command) => command.folder === folder && !isRepaired(command, call) && isPlain(command, words, call),
      ),
    isConfirmedBy: (call) =>
      repair !== undefined &&
      !call.error &&
      commandsOf(call).some((command) => command.text.includes(keyWord) && isRepaired(command, call)),
  };
}

/** Whether a command starts as the failed one did, with no runner, variable or activation that might have helped it. */
function isPlain({ text, variables }: TypedCommand, [first = '']: readonly string[], { ran = [] }: CallEvent): boolean {
  return (
    `${text} `.startsWith(`${first} `) && !variables?.some((set) => set.startsWith('PATH=')) && !ran.some(isActivation)
  );
}

/** A program's bare name would claim too much: what one task of `mix` needed, another must not be given. */
function whatFailed({ job, command = job, opening }: Repair): string {
  return opening || job.includes(' ') || !isSafeCommand(command) || holdsBypass(command) ? job : command;
}

/** Adds the rest of the job to an opening, which could otherwise be taken for the whole command. */
function wholeOpening({ job, opening, word }: Repair): string | undefined {
  const words = typedWords(job);
  const rest = words.slice(programAt(words) + 1);
  const isWhole = !opening || word || rest.some((part) => isFlag(part) || opening.split(' ').includes(part));
  return isWhole ? opening : [opening, ...rest].join(' ');
}

/** The lesson for a repair of any failure. Lessons with the same repair share a sentence, since they have one cause. */
export function repairLesson(repair: Repair, from?: string): LessonContent {
  const how = howItWorked({ ...repair, opening: wholeOpening(repair) });
  const isStepOnly = partsOf(repair).join() === 'steps' && how.startsWith('after ');
  const given = (repair.given ?? []).filter((set) => isSafeCommand(set) && !holdsBypass(set));
  const job = codeSpan([...given, repair.job].join(' '));
  return {
    item: codeSpan([...given, whatFailed(repair)].join(' ')),
    frame: ['', isStepOnly ? ` failed until ${how.slice('after '.length)} had run.` : ` failed until run ${how}.`],
    checks: repairChecks(repair, from),
    hasRemedy: true,
    asRule: { verb: 'running', domain: job, use: `it ${how}`, never: 'the bare command' },
    ...laterEvidence(knownWords(repair.command ?? repair.job), from, repair),
  };
}
