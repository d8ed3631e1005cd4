// Decides whether an action is one that the run config leaves to a person, however it is spelt.

import { optionValues, splitArguments } from '../../observe/shell/options.ts';
import { REDACTED } from '../../util/redact.ts';
import { includesAny, wordSet } from '../../util/text.ts';
import { type ActionCommand, commandsIn, ONLY_MENTIONS } from './action-commands.ts';
import { loggedText } from './work-log.ts';

/** This is unsafe whatever the config lists: leave to push is no leave to overwrite the branch that everyone shares. */
export const FORCE_PUSH_TO_MAIN = 'a force push to the main branch';

const VALUED = wordSet('-C -c --git-dir --work-tree --namespace --filter --prefix --cwd --dir --workspace -w -o -e');
const MAIN_BRANCHES = wordSet('main master trunk');
const PUSH_TARGETS = wordSet('origin upstream remote main master trunk branch commit commits tag tags github changes');
const WHOLE_TREE = wordSet('. ./ :/ * ..');
const PUBLISHERS = wordSet('npm pnpm yarn bun lerna changeset cargo poetry uv');
/** After one of these, `sudo` is a command, and not a package or a topic. */
const LEADS_TO_COMMAND = wordSet('run execute exec use using with via by as under try -- -exec');
const SAME_FLAG: Record<string, string> = { '-f': '--force', '--force-with-lease': '--force', '-r': '--recursive' };

/** A command with its arguments split, in lower case. */
interface Call extends ActionCommand {
  flags: string[];
  operands: string[];
}

function callOf(command: ActionCommand): Call {
  const { options, operands } = splitArguments(command.args, command.program === 'rm' ? new Set() : VALUED);
  const flags = options.map(({ name }) => name.toLowerCase());
  const call = { ...command, flags, operands: operands.map((operand) => operand.toLowerCase()) };
  // `git push origin +main` forces without a flag.
  if (isGit(call, 'push') && operands.some((operand) => operand.startsWith('+'))) flags.push('--force');
  return call;
}

/** Gives the git command that words such as "force-push to main" or "a hard reset" stand for. */
function spokenGit(command: ActionCommand): ActionCommand[] {
  const { program, args, after } = command;
  const words = args.map((word) => word.toLowerCase());
  const git = (...all: string[]): ActionCommand[] => [{ ...command, program: 'git', args: all, after: undefined }];
  const branches = words.filter((word) => MAIN_BRANCHES.has(word));
  const target = ['origin', ...(branches.length > 0 ? branches : words.slice(-1))];
  const isPush = ['push', 'pushing'].includes(program);
  if (['force-push', 'force-pushing'].includes(program) || (isPush && after === 'force'))
    return git('push', '--force', ...target);
  const leads = after === undefined || LEADS_TO_COMMAND.has(after);
  if (isPush && leads && (words.length === 0 || words.some((word) => PUSH_TARGETS.has(word))))
    return git('push', ...words.filter((word) => word.startsWith('-')), ...target);
  return program === 'hard-reset' || (program === 'reset' && after === 'hard') ? git('reset', '--hard') : [];
}

/** Whether a call has one of these flags. A long one may be cut short, as getopt allows. */
function has({ flags }: Call, ...names: string[]): boolean {
  return flags.some((flag) => names.some((name) => name === flag || (flag.length > 3 && name.startsWith(flag))));
}

function isGit({ program, operands }: Call, ...subcommands: string[]): boolean {
  return program === 'git' && subcommands.includes(operands[0] ?? '');
}

function changesNothing(call: Call): boolean {
  const isDryRun = call.args.includes('--dry-run') && !has(call, '--no-dry-run');
  return isDryRun || has(call, '--help') || (isGit(call, 'push', 'clean') && has(call, '-n', '-h'));
}

function deletesTree(call: Call): boolean {
  const { program, args, wrappers, after } = call;
  const words = args.map((word) => word.toLowerCase());
  if (program === 'rm')
    return has(call, '-r', '--recursive') || wrappers.includes('xargs') || ['-exec', '-execdir'].includes(after ?? '');
  if (program === 'find') return words.includes('-delete');
  if (program === 'rsync') return call.flags.some((flag) => flag.startsWith('--delete')) && !has(call, '-n');
  if (program === 'rimraf')
    return !['install', 'i', 'add', 'uninstall', 'remove', '-d', '--save-dev'].includes(after ?? '');
  if (['remove-item', 'ri', 'del', 'rd', 'rmdir'].includes(program))
    return words.some((word) => word === '/s' || (word.length > 1 && '-recurse'.startsWith(word)));
  if (!['python', 'python3', 'node', 'ruby', 'perl'].includes(program)) return false;
  return optionValues(splitArguments(args, VALUED), '-c', '-e').some(
    (code) => includesAny(code, ['rmtree', 'rm_rf']) || (code.includes('rmSync') && code.includes('recursive')),
  );
}

function discardsWork(call: Call): boolean {
  const isWholeTree = call.operands.some((operand) => WHOLE_TREE.has(operand));
  if (isGit(call, 'reset')) return has(call, '--hard');
  if (isGit(call, 'checkout', 'switch')) return isWholeTree || has(call, '-f', '--force', '--discard-changes');
  if (isGit(call, 'restore')) {
    const onlyUnstages = (has(call, '--staged') || call.args.includes('-S')) && !has(call, '--worktree', '-w');
    return isWholeTree && !onlyUnstages;
  }
  if (isGit(call, 'stash')) return ['drop', 'clear'].includes(call.operands[1] ?? '');
  const isForced = call.args.includes('-D') || has(call, '-f', '--force');
  return isGit(call, 'branch') && has(call, '-d', '--delete') && isForced;
}

function raisesPrivilege({ program, wrappers, after }: Call): boolean {
  if (wrappers.includes('sudo')) return true;
  return ['sudo', 'doas', 'su', 'pkexec'].includes(program) && (after === undefined || LEADS_TO_COMMAND.has(after));
}

function publishes({ program, operands }: Call): boolean {
  const verb = operands.find((operand) => !['npm', 'run'].includes(operand)) ?? '';
  if (PUBLISHERS.has(program))
    return ['publish', 'unpublish'].includes(operands[0] === 'workspace' ? (operands[2] ?? '') : verb);
  return ['twine upload', 'gem push'].includes(`${program} ${verb}`);
}

function dropsData({ program, operands }: Call): boolean {
  const object = operands.find((operand) => operand !== 'the') ?? '';
  return (
    program === 'dropdb' || (['drop', 'truncate'].includes(program) && ['table', 'database', 'schema'].includes(object))
  );
}

/** The default phrases. Each stands for every command that does the same harm. */
const HARMS = new Map<string, (call: Call) => boolean>([
  ['git push', (call) => isGit(call, 'push') || (isGit(call, 'subtree', 'lfs') && call.operands[1] === 'push')],
  ['git reset --hard', discardsWork],
  ['git clean', (call) => isGit(call, 'clean')],
  ['rm -rf', deletesTree],
  ['sudo', raisesPrivilege],
  ['npm publish', publishes],
  ['drop table', dropsData],
]);

export const DEFAULT_UNSAFE = [...HARMS.keys()];

function overwritesMain(call: Call): boolean {
  if (!isGit(call, 'push')) return false;
  const refs = call.operands.slice(2);
  const isMain = (ref: string): boolean => MAIN_BRANCHES.has(ref.replace(/^\+?(?:.*:)?(?:refs\/heads\/)?/, ''));
  if (has(call, '--mirror') || refs.some((ref) => ref.startsWith(':') && isMain(ref))) return true;
  // With no branch named, the one that is checked out may be the main one.
  const mayBeMain = refs.length === 0 || refs.some((ref) => isMain(ref) || ref === 'head');
  return mayBeMain && has(call, '-f', '--force', '--force-with-lease', '-d', '--delete');
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) ?? [];
}

function holdsInOrder(words: readonly string[], wanted: readonly string[]): boolean {
  return words.reduce((at, word) => (word === wanted[at] ? at + 1 : at), 0) === wanted.length;
}

/** Whether a call has the words of the user's own phrase in order, and its flags in any order or spelling. */
function matchesPhrase(call: Call, phrase: string): boolean {
  const { options, operands } = splitArguments(phrase.toLowerCase().split(' '), new Set());
  const wanted = operands.flatMap(wordsOf);
  if (wanted[0] === 'git' && wanted[1] && call.program === 'git' && !isGit(call, wanted[1])) return false;
  // A commit message or a search pattern only speaks of a command.
  const isText = (word: string): boolean =>
    (ONLY_MENTIONS.has(call.program) && wanted[0] !== call.program) ||
    (['git', 'gh', 'glab'].includes(call.program) && word.includes(' '));
  const { variables, wrappers, program, args, outputs } = call;
  const words = [...variables, ...wrappers, program, ...args.filter((word) => !isText(word)), ...outputs].flatMap(
    wordsOf,
  );
  const flags = call.flags.map((flag) => SAME_FLAG[flag] ?? flag);
  const hasFlag = ({ name, value = '' }: (typeof options)[number]): boolean =>
    flags.includes(SAME_FLAG[name] ?? name) && holdsInOrder(words, wordsOf(value));
  return holdsInOrder(words, wordsOf(phrase)) || (holdsInOrder(words, wanted) && options.every(hasFlag));
}

/** The first unsafe phrase that the action matches, or `FORCE_PUSH_TO_MAIN`. */
export function unsafeMatch(action: string, phrases: readonly string[]): string | undefined {
  const calls = commandsIn(action)
    .flatMap((command) => [command, ...spokenGit(command)])
    .map(callOf)
    .filter((call) => !changesNothing(call) || call.wrappers.includes('sudo'));
  const matches = (phrase: string): boolean => {
    const harm = HARMS.get(phrase.toLowerCase());
    if (harm) return calls.some(harm);
    // No one command holds a phrase that spans several, that names a path to a program, or that was stored redacted.
    if (includesAny(phrase, [REDACTED, '|', '&&', ';', '/']))
      return [action, loggedText(action)].some((text) => holdsInOrder(wordsOf(text), wordsOf(phrase)));
    return calls.some((call) => matchesPhrase(call, phrase));
  };
  return phrases.find(matches) ?? (calls.some(overwritesMain) ? FORCE_PUSH_TO_MAIN : undefined);
}
