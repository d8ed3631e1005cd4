// A command was refused for one of its words: a name that does not exist, or a word that the shell read in its own way.
import type { CommandRefusal, TypedCommand } from '../../observe/event.ts';
import { innerProgram, jobOf, typedWords, unquoted } from '../../observe/shell/command-words.ts';
import { commandsOf } from '../../observe/stored-event.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import { namedWord } from '../named-things.ts';
import { asOneCommand, type Ending, endingOf, repairOf, triedBy, wasMended } from '../repairs/find-repair.ts';
import { partsOf, type Repair } from '../repairs/repair.ts';
import { shownCommand } from '../repairs/shown-command.ts';
import { repairRubric } from '../rubrics.ts';
import { type IndexedCall, lastOf, type Timeline } from '../timeline.ts';
import { badCommandLesson } from './bad-command-lesson.ts';
import { reworkedRefusal } from './bad-command-rework.ts';
import type { Detection, KindDefinition, PainFacts, PainSubject, TaskRubric } from './definition.ts';

/** These are facts about the shell, whatever the command was. */
const SHELL_CAUSES = /^(?:unquoted|equals|backslashes|cmdlet)$/;
const SYSTEM_PROGRAM = /^(?:cat|sed|grep|find|ls|head|tail|sort|date|stat|xargs|readlink|du|cp|wc|awk|cut|ps)$/;

export const badCommandKind: KindDefinition = {
  detect: detectBadCommands,
  sharesCalls: false,
  keyType: 'other',
  problem: describeRefusal,
  lesson: { write: badCommandLesson, isKnownFix: true },
  names: namedWord,
  artifact: () => 'Skill',
  rubric: workingCommandRubric,
  hostPart: ({ cause }) => (cause === 'cmdlet' || cause === 'backslashes' ? 'shell' : undefined),
  isAboutOneMachine: ({ name, cause = '' }) =>
    SHELL_CAUSES.test(cause) || isAbsolute(name) || (cause === 'program' && !name.includes('/')),
  holdsForMachine,
  rework: reworkedRefusal,
};

function keyOf({ cause, program, token }: CommandRefusal): string {
  if (cause === 'program') return program === token ? token : `${program} ${token}`;
  if (cause === 'wrapped') return program;
  return SHELL_CAUSES.test(cause) && cause !== 'unquoted' ? `shell ${cause}` : `${program} ${token}`;
}

function detectBadCommands(timeline: Timeline): Detection[] {
  const runs = timeline.runs(timeline.unclaimed(), ({ refusal }) => (refusal ? [keyOf(refusal)] : []));
  return runs.flatMap(({ key, calls }): Detection | [] => {
    const last = lastOf(calls);
    const { cause, program, token, isUntyped } = last.refusal as CommandRefusal;
    const [suspect = { text: last.refusal?.command ?? '' }] = last.suspects ?? [];
    const folder = suspect.folder ?? (cause === 'script' ? folderLeftIn(last, timeline) : undefined);
    const ending = SHELL_CAUSES.test(cause) ? respelling(last, timeline) : endingOf(calls, timeline);
    // The agent's own import was wrong, and it has corrected it.
    if (cause === 'module' && !ending.fix && wasMended(calls, timeline)) return [];
    const fix = ending.fix ?? (cause === 'script' ? earlierRun({ ...suspect, folder }, last, timeline) : undefined);
    const scope = program === token ? undefined : program;
    const subject = { cause, name: token, scope, folder, isUntyped, command: shownCommand(suspect.text) };
    const family = cause === 'unquoted' ? cause : cause === 'flag' ? program : undefined;
    return { key, subject, family, level: 1, calls, fix, bypass: ending.bypass, tried: triedBy(calls, timeline) };
  });
}

/** The folder that the last command entered. The recorded one can lag behind. */
function folderLeftIn(failed: IndexedCall, timeline: Timeline): string | undefined {
  const entered = timeline.before(failed, 3).find(({ ran }) => ran)?.entered;
  return entered === '.' || /(?:^|[;&] ?)cd /.test(failed.summary ?? '') ? undefined : entered;
}

/** A script that ran earlier from another folder exists, and only the folder was wrong. */
function earlierRun(suspect: TypedCommand, failed: IndexedCall, timeline: Timeline): Ending['fix'] {
  for (const call of timeline.before(failed, 2 * timeline.thresholds.window)) {
    const ran = commandsOf(call).find(
      ({ text, folder }) => jobOf(text) === jobOf(suspect.text) && folder !== suspect.folder,
    );
    const folder = ran?.folder ?? '.';
    if (ran) return { text: asOneCommand([ran], suspect.folder), call: call.id, repair: repairOf(suspect, { folder }) };
  }
  return undefined;
}

/** Finds the same command with its word quoted, or with forward slashes. */
function respelling(failed: IndexedCall, timeline: Timeline): Ending {
  const { cause, token, command } = failed.refusal as CommandRefusal;
  const plain = (text: string): string => unquoted(text).replace(/\\+/g, '/');
  const isRespelt = (text: string): boolean => {
    if (cause === 'backslashes') return plain(text) === plain(command) || failed.beside?.includes(text) === true;
    const words = typedWords(text);
    const isQuoted = (word: string): boolean => /["'\\]/.test(word) && word.replace(/["'\\]/g, '').includes(token);
    return cause === 'unquoted' && innerProgram(words) === innerProgram(typedWords(command)) && words.some(isQuoted);
  };
  for (const { id, ran } of timeline.after(failed)) {
    const text = ran?.find(isRespelt);
    if (text) return { fix: { text, call: id } };
  }
  return {};
}

function holdsForMachine({ name, cause = '', scope, isUntyped }: PainSubject, repair?: Repair): boolean {
  // A pattern that names something of the project stays with the project.
  if (SHELL_CAUSES.test(cause)) return cause !== 'unquoted' || /^(?:--?[a-z-]+=)?\*[\w.*{},]*$|^\?$/.test(name);
  if (!repair || isUntyped) return false;
  const parts = partsOf(repair).join();
  if (cause === 'flag') return SYSTEM_PROGRAM.test(scope ?? '') && /^(?:added,?)?(?:dropped)?$/.test(parts);
  if (cause !== 'program' || name.includes('/')) return false;
  if (parts === 'variables')
    return repair.variables?.every((set) => /^PATH=(?:(?:\$HOME|~|\$PATH)?(?:\/[^:]*)?:?)+$/.test(set)) === true;
  return (
    parts === 'unwrapped' || (parts === 'opening' && repair.isNear && /^(?:[^ /]+|[/~]\S+)$/.test(repair.opening ?? ''))
  );
}

function describeRefusal({ name, cause, scope = '', folder, command = '', isUntyped }: PainSubject): string {
  const [word, program] = [quoted(name), quoted(scope)];
  switch (cause) {
    case 'program':
      if (isUntyped) return `Ran ${quoted(jobOf(command))}, which could not find the program ${word}`;
      if (scope) return `Ran ${word}, which ${scope} does not have`;
      return `Ran ${word}, which was not ${name.includes('/') ? 'there' : 'installed or not on the PATH'}`;
    case 'unquoted':
      return `Gave ${program} an unquoted ${word}, which zsh took for a file pattern and refused`;
    case 'equals':
      return `Gave ${program} an unquoted ${word}, which zsh took for the name of a command`;
    case 'backslashes':
      return 'Typed a Windows path with unquoted backslashes, which the shell dropped';
    case 'cmdlet':
      return `Ran the PowerShell cmdlet ${word} in a POSIX shell`;
    case 'wrapped':
      return `Ran ${quoted(scope.split(' ')[1] ?? '')}, and the wrapper ${program} refused its arguments`;
    case 'ignored':
      return `Tried to add ${word} to git, which ignores it`;
    case 'module':
      return `Had ${program} load the module ${word}, which it could not find`;
    default:
      return `Gave ${program} the ${cause} ${word}, which it does not know${cause === 'script' && folder ? ` in ${quoted(folder)}` : ''}`;
  }
}

function workingCommandRubric(pain: PainFacts): TaskRubric | undefined {
  const { name, scope } = pain.subject;
  return repairRubric(pain, scope ? [`${scope} ${name}`] : []);
}
