// Decides whether a later command does a failed command's job, and if so how the two differ.
import type { CommandRefusal, TypedCommand } from '../../observe/event.ts';
import { flagName, isFlag, jobLength, programAt, typedWords, unquoted } from '../../observe/shell/command-words.ts';
import { programName } from '../../observe/shell/wrappers.ts';
import { areRelatedNames, areSameProgram, areSiblingPrograms, mayBeSameJob } from './related-names.ts';
import type { Difference } from './repair.ts';
import { shownFlag, shownOperand, shownValue } from './shown-command.ts';

/** What is known of why a command failed: the sort of refusal, and the word that the error named. */
export interface Blame {
  cause?: CommandRefusal['cause'];
  word?: string;
  /** Whether tests failed, or the code did not compile. */
  isAboutCode?: boolean;
  /** Whether the error asked for an operand. */
  lacksOperand?: boolean;
  /** Whether the agent has looked at which scripts there are since. */
  hasListed?: boolean;
}

/** Words that show a command to be about a program, and no run of it. */
const ABOUT_A_PROGRAM =
  /^(?:install|i|add|remove|uninstall|update|upgrade|which|where|type|command|show|view|info|help|man|search|list|ls|why|echo|cat|grep|rg|find|git|chmod|pkill|killall)$/;
const COSMETIC_FLAG =
  /^(?:-[vq]+|--?(?:verbos(?:e|ity)|quiet|silent|debug|info|(?:full-)?(?:stack|back)?trace|log-?level|tb|console|(?:no-?)?(?:colou?r|ansi|progress|pager|logo)|reporter))$/i;
const COSMETIC_VARIABLE = /^(?:NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|DEBUG|VERBOSE|TERM|(?:GIT_)?PAGER)=/;
/** Flags that make a command do less, or something else. */
const OTHER_JOB =
  /^(?:-[ktmx]|-run|-short|-D(?:it\.)?test|--?(?:help|version|list\S*|dry-?run|no-?op|what-?if|no-run|collect-only|grep|deselect|exclude\S*|without|only\S*|tests?|test-?(?:name|suite|path)\S*|passWithNoTests|fix|auto-?correct\S*|write|update\S*))$/i;
/** Without one of these, a command builds something else, or less. */
const WIDER_JOB = /^--(?:release|prod\w*|all\S*|workspace|recursive|target)$/;
/** After failed tests, these choose other tests, or accept what the code now does. */
const OTHER_TESTS =
  /^(?:-[eguERL]|--(?:filter|group|tag|example|lib|bins?|package|project|spec|lf|last-failed|accept|bless))$/;

/** Undefined if `worked` is another job. An empty difference means that the very same command passed. */
export function differenceBetween(failed: TypedCommand, worked: TypedCommand, blame: Blame): Difference | undefined {
  const [before, after] = [withoutTimers(failed.text, blame), withoutTimers(worked.text, blame)];
  const programs = alignPrograms(before, after, blame);
  if (!programs) return undefined;
  const from = programs[0];
  // A script that is not found may be found by naming its workspace, as in `yarn workspace web test`.
  const to =
    programs[1] +
    (blame.cause === 'script' && after[programs[1] + 1] === 'workspace' && !before.includes('workspace') ? 2 : 0);
  const folder = worked.folder === failed.folder ? undefined : (worked.folder ?? '.');
  const variables = worked.variables?.filter((set) => !failed.variables?.includes(set) && !COSMETIC_VARIABLE.test(set));
  const around = {
    ...openingChange(before, after, from, to),
    folder,
    variables: variables?.length ? variables : undefined,
  };

  const [oldArguments, newArguments] = [before.slice(from + 1), after.slice(to + 1)];
  const jobWords = before.slice(from + 1, jobLength(before)).filter((word) => word !== 'run');
  // A program or script that was not found is found by what stands around it, so its arguments may change freely.
  const wasNotFound = /^(?:program|script|subcommand|wrapped)$/.test(blame.cause ?? '');
  const isSameName = jobWords.every((word) => newArguments.includes(word));
  if (
    wasNotFound &&
    isSameName &&
    Object.values(around).some(Boolean) &&
    !newArguments.some((word) => /^--(?:help|version)$/.test(word))
  )
    return around;
  const inside = argumentChange(oldArguments, newArguments, blame, folder !== undefined);
  if (!inside) return undefined;
  const changesRun = !inside.word && oldArguments.includes('run') !== newArguments.includes('run');
  return { ...around, ...inside, opening: changesRun ? after.slice(0, jobLength(after)).join(' ') : around.opening };
}

/** Whether two commands differ at most in how much they print. */
export function isSameCommand(a: string, b: string): boolean {
  const plain = (text: string): string =>
    typedWords(text)
      .filter((word) => !COSMETIC_FLAG.test(flagName(word)))
      .join(' ');
  return plain(a) === plain(b);
}

/** `time` and `timeout` come and go without changing the job. */
function withoutTimers(text: string, { cause, word }: Blame): string[] {
  return typedWords(
    cause === 'program' && /time/.test(word ?? '') ? text : text.replace(/^(?:time|g?timeout \d+\w?) /, ''),
  );
}

/** Finds the same program in both commands. A prefix that we do not know may stand in front of either. */
function alignPrograms(
  before: readonly string[],
  after: readonly string[],
  blame: Blame,
): [number, number] | undefined {
  const [from, to] = [programAt(before), programAt(after)];
  const nameAt = (words: readonly string[], at: number): string => programName(unquoted(words[at] ?? ''));
  const [old, now] = [nameAt(before, from), nameAt(after, to)];
  if (areSameProgram(old, now)) return [from, to];
  const behindPrefix = (words: readonly string[], program: string, rest: readonly string[]): number => {
    const at = words.findIndex((_, index) => nameAt(words, index) === program);
    const isRun = at > 0 && words.slice(at + 1).join(' ') === rest.join(' ');
    return isRun && !words.slice(0, at).some((word) => ABOUT_A_PROGRAM.test(word)) ? at : -1;
  };
  const added = behindPrefix(after, old, before.slice(from + 1));
  if (added !== -1) return [from, added];
  const dropped = behindPrefix(before, now, after.slice(to + 1));
  if (dropped !== -1) return [dropped, to];
  const isScriptFile = blame.cause === 'program' && [before[from], after[to]].every((word) => word?.includes('/'));
  if (isScriptFile && mayBeSameJob(before[from] ?? '', after[to] ?? '', blame.hasListed)) return [from, to];
  // `docker-compose` became `docker compose`.
  if (old === `${now}-${after[to + 1]}`) return [from, to + 1];
  const keepsArguments = before.length > from + 1 && (blame.cause !== 'flag' || undefined);
  return keepsArguments && areSiblingPrograms(old, now) ? [from, to] : undefined;
}

function openingChange(before: readonly string[], after: readonly string[], from: number, to: number): Difference {
  const [old, now] = [
    before.slice(0, from + 1).join(' '),
    after
      .slice(0, to + 1)
      .map(unquoted)
      .join(' '),
  ];
  if (unquoted(old) === now) return {};
  return old.endsWith(` ${now}`) ? { unwrapped: old.slice(0, -now.length - 1) } : { opening: now };
}

/** The words of `words` that `other` lacks, as flags with their values and as operands. */
function wordsOnlyIn(
  words: readonly string[],
  other: readonly string[],
  matters: (flag: string) => boolean,
): { flags: string[]; operands: string[] } {
  const known = new Set(['run', '--', ...other.map(unquoted)]);
  const isNew = (word: string | undefined): word is string => word !== undefined && !known.has(unquoted(word));
  const [flags, operands]: [string[], string[]] = [[], []];
  for (let at = 0; at < words.length; at++) {
    const [word, next] = [words[at], words[at + 1]];
    if (!isNew(word) || !matters(flagName(word))) continue;
    if (!isFlag(word)) operands.push(unquoted(word));
    else if (isNew(next) && !isFlag(next) && !word.includes('='))
      flags.push(`${word} ${shownValue(words[++at] as string)}`);
    else flags.push(shownFlag(word));
  }
  return { flags, operands };
}

function argumentChange(
  before: readonly string[],
  after: readonly string[],
  { cause, word = '', isAboutCode, lacksOperand, hasListed }: Blame,
  hasMoved: boolean,
): Difference | undefined {
  // One letter in place of another may be the repair, though it usually only makes a program say more.
  const matters = (flag: string): boolean =>
    !COSMETIC_FLAG.test(flag) || (cause === 'flag' && /^-\w$/.test(word) && flag.length === 2);
  const [gone, come] = [wordsOnlyIn(before, after, matters), wordsOnlyIn(after, before, matters)];
  const nameOf = (flag: string): string => flagName(flag.split(' ')[0] ?? '');
  const dashes = before.includes('--') ? -1 : after.indexOf('--');
  const isBehindDashes = (flag: string): boolean => dashes !== -1 && after.map(flagName).indexOf(nameOf(flag)) > dashes;
  const moved = before.filter((flag) => isFlag(flag) && after.includes(flag) && isBehindDashes(flag));
  const flags = {
    added: [...moved, ...come.flags].map((flag) => (isBehindDashes(flag) ? `-- ${flag}` : flag)),
    dropped: gone.flags.map(nameOf).filter((name) => !come.flags.some((flag) => nameOf(flag) === name)),
  };
  const isAsked = (flag: string): boolean =>
    /^(?:--?(?:help|version)|-h)$/.test(flag) ||
    (cause !== 'flag' && OTHER_JOB.test(nameOf(flag))) ||
    (isAboutCode === true && OTHER_TESTS.test(nameOf(flag)));
  if (come.flags.some(isAsked) || (cause !== 'flag' && flags.dropped.some((flag) => WIDER_JOB.test(flag))))
    return undefined;
  // Flags in place of others that nobody objected to choose another mode of the program.
  const bare = (flag: string): string => nameOf(flag).replace(/^[-/]+/, '');
  const isExplained = (flag: string): boolean =>
    flag === flagName(word) || flags.added.some((other) => bare(other) === bare(flag));
  const isSwapped = flags.added.length > 0 && flags.dropped.length > 0 && !flags.dropped.some(isExplained);
  if (isSwapped && !cause && !hasMoved) return undefined;

  const isSamePath = (a: string, b: string): boolean =>
    hasMoved && (a.includes(`/${b.replace(/^\.\//, '')}`) || b.includes(`/${a.replace(/^\.\//, '')}`));
  const lost = gone.operands.filter((old) => !come.operands.some((now) => isSamePath(old, now)));
  const gained = come.operands.filter((now) => !gone.operands.some((old) => isSamePath(old, now)));
  if (lost.length === 0 && gained.length === 1 && lacksOperand)
    return { ...flags, added: [...flags.added, ...gained.map(shownOperand)] };
  if (lost.length === 0)
    return gained.length === 0 || (cause === 'flag' && flags.dropped.length > 0) ? flags : undefined;

  // Only the word that the error named may be replaced, and an unknown name only by a name like it.
  const refused = word.replace(/^--json /, '');
  const wasNamed =
    lost.length === 1 && (lost[0] === refused || (word !== refused && lost[0]?.split(',').includes(refused)));
  if (!wasNamed || gained.length === 0 || gained.length > 2) return undefined;
  // Where the wording is unknown, the lesson does not name the refused word unless the repair does.
  if (!cause)
    return isRenamed(refused, gained) ? { ...flags, word: gained[0], dropped: [...flags.dropped, refused] } : undefined;
  const needsLikeness = cause === 'script' || cause === 'subcommand';
  const isOtherName = cause === 'script' && gained.length === 1 && mayBeSameJob(refused, gained[0] ?? '', hasListed);
  if (needsLikeness && !isOtherName && ![...gained, ...come.flags].some((name) => areRelatedNames(refused, name)))
    return undefined;
  return { ...flags, word: gained.map((name) => (needsLikeness ? name : shownOperand(name))).join(' ') };
}

/** Names with digits are ids, and two that look alike are still two things. */
function isRenamed(refused: string, [name = '', ...others]: readonly string[]): boolean {
  return others.length === 0 && /^[A-Za-z.:/_-]+$/.test(refused + name) && areRelatedNames(refused, name);
}
