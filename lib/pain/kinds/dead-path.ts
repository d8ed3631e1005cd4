import type { CallEvent, DeadPath } from '../../observe/event.ts';
import { codeSpan } from '../../util/markdown.ts';
import { baseName, foldersAbove, isAbsolute, isWithin, parentOf } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import { namedPath, ownName } from '../named-things.ts';
import { pathRubric } from '../rubrics.ts';
import { isSafeToken } from '../safe-tokens.ts';
import { type IndexedCall, lastOf, type Timeline } from '../timeline.ts';
import type {
  CountedFix,
  Detection,
  KindDefinition,
  LessonContent,
  ObservedFix,
  PainFacts,
  RelatedPains,
  TaskRubric,
} from './definition.ts';

export const deadPathKind: KindDefinition = {
  detect: detectDeadPaths,
  sharesCalls: false,
  keyType: 'other',
  problem({ name, cause, scope = '' }) {
    if (cause === 'already-inside') return `Ran ${quoted(`cd ${name}`)} when the shell was already in ${quoted(scope)}`;
    if (cause === 'wrong-folder')
      return `Used paths that start with ${quoted(name)} when the shell had moved into ${quoted(scope)}`;
    if (cause === 'wrong-root') return `Misspelt the checkout's own location as ${quoted(name)}`;
    return `Looked for ${quoted(name)}, which was not there`;
  },
  remedy(fix, { cause, hostCause }) {
    if (hostCause) return 'a path that starts from the folder in which the command runs';
    if (cause === 'already-inside') return 'leaving out the `cd`; the shell stays where the last command left it';
    if (cause === 'wrong-folder') return 'an absolute path, or going back to the root first';
    return cause === 'wrong-root' ? 'the same path under the real checkout' : quoted(fix);
  },
  lesson: { write: deadPathLesson, isKnownFix: true },
  names: namedPath,
  artifact: ({ cause }) => (cause === 'missing' ? 'Index update' : 'Skill'),
  rubric: deadPathRubric,
  hostPart: ({ cause }) => (cause === 'already-inside' || cause === 'wrong-folder' ? 'shell' : undefined),
  isAboutOneMachine: ({ name, cause }) => cause === 'wrong-root' || isAbsolute(name) || name.startsWith('~'),
  rework: ({ subject, fix, evidence }) => ({
    subject: lostBackslashes(subject.name, evidence) ? { ...subject, isUnproven: true } : subject,
    fix,
  }),
  hasPlaceholderFixes: true,
  ranksLastWithoutFix: true,
};

/** Whether the name is what the shell left of a Windows path. Earlier versions took that for a missing path. */
function lostBackslashes(name: string, evidence: readonly string[]): boolean {
  return evidence.some((line) => !line.includes(baseName(name)) && line.replaceAll('\\', '').includes(baseName(name)));
}

function detectDeadPaths(timeline: Timeline): Detection[] {
  const dead = new Map<IndexedCall, DeadPath>();
  let previous: [IndexedCall, DeadPath] | undefined;
  for (const call of timeline.unclaimed()) {
    let path = call.deadPath && withTrueCause(call.deadPath, timeline.before(call, 3));
    if (!path || worksLater(path, timeline.after(call))) continue;
    // A file in a folder that was just found missing is the same mistake.
    const [lastCall, lastPath] = previous ?? [];
    const followsMiss = lastCall && lastPath && path.cause === 'missing' && timeline.isNear(lastCall, call);
    if (followsMiss && isWithin(lastPath.path, path.path)) path = lastPath;
    dead.set(call, path);
    previous = [call, path];
  }
  return timeline
    .runs([...dead.keys()], (call) => [identify(dead.get(call) as DeadPath).key])
    .map(({ calls }) => {
      const path = dead.get(lastOf(calls)) as DeadPath;
      return { ...identify(path), level: 1, calls, fix: pathUsedInstead(path, lastOf(calls), timeline) };
    });
}

/** A failed `cd` into the folder that the last command entered is `already-inside`. The recorded cwd can lag behind. */
function withTrueCause(path: DeadPath, earlier: readonly IndexedCall[]): DeadPath {
  const lastCommand = earlier.find((call) => call.ran);
  const stillInside = path.cause === 'missing' && path.entering && lastCommand?.entered === path.path;
  return stillInside ? { cause: 'already-inside', path: path.path, from: path.path } : path;
}

/** Whether a later call creates or uses the missing path. The miss was then only a check, and no pain. */
function worksLater({ cause, path }: DeadPath, later: readonly IndexedCall[]): boolean {
  const reaches = (call: CallEvent): boolean =>
    [...(call.created ?? []), ...pathsUsedBy(call)].some((other) => isWithin(path, other));
  return cause === 'missing' && later.some(reaches);
}

function identify({ cause, path, from }: DeadPath): Pick<Detection, 'key' | 'subject' | 'family'> {
  if (cause === 'already-inside')
    return { key: `cd ${path} from inside ${from}`, subject: { cause, name: path, scope: from }, family: 'folder' };
  if (cause !== 'wrong-folder') return { key: path, subject: { cause, name: path } };
  const top = `${path.split('/')[0]}/`;
  return { key: `${top}… from inside ${from}`, subject: { cause, name: top, scope: from }, family: 'folder' };
}

function pathsUsedBy({ opened = [], visited = [], searches = [] }: CallEvent): string[] {
  const searched = searches.filter(({ outcome }) => outcome === 'hit').flatMap(({ scope }) => scope);
  return [...opened, ...visited, ...searched].filter((path) => !/[*$…]/.test(path));
}

function stemOf(path: string): string {
  return baseName(path).replace(/(?<=.)\.\w+$/, '');
}

/** Finds the path that the agent used in place of the dead one. Gives `.` or `./` if the folder was the mistake. */
function pathUsedInstead(dead: DeadPath, failed: IndexedCall, timeline: Timeline): ObservedFix | undefined {
  const later = timeline.after(failed).filter(({ turn }) => turn > failed.turn);
  const first = (pick: (path: string, call: CallEvent) => string | false | undefined): ObservedFix | undefined => {
    for (const next of later) {
      const text = pathsUsedBy(next)
        .map((path) => path !== dead.path && pick(path, next))
        .find(Boolean);
      if (text) return { text, call: next.id };
    }
    return undefined;
  };
  if (dead.cause === 'wrong-root') return first((path) => !isAbsolute(path) && '.');
  if (dead.cause !== 'missing') {
    const call = later.find((call) => call.ran ?? call.opened ?? call.searches);
    return call && !call.deadPath ? { text: dead.cause === 'already-inside' ? '.' : './', call: call.id } : undefined;
  }

  const folder = parentOf(dead.path);
  const known = new Set(timeline.before(failed, 30).flatMap((call) => call.opened ?? []));
  const hasSameName = (path: string): boolean =>
    baseName(path) === baseName(dead.path) || (parentOf(path) === folder && stemOf(path) === stemOf(dead.path));
  const sameName = first((path) => hasSameName(path) && !known.has(path) && path);
  if (sameName || folder === '.') return sameName;
  if (!isFile(dead.path))
    return first((path) => (path === folder || (parentOf(path) === folder && isFile(path))) && folder);

  // The agent looks at what the folder does hold, and then opens a file of the same sort.
  const look = later.findIndex((call) => call.searches ?? call.visited);
  const openedNext = later.slice(look + 1).find((call) => call.opened);
  const isNeighbour = (path: string): boolean =>
    parentOf(path) === folder && !known.has(path) && isTest(path) === isTest(dead.path);
  return look === -1 ? undefined : first((path, call) => call === openedNext && isNeighbour(path) && path);
}

function isFile(path: string): boolean {
  return stemOf(path) !== baseName(path);
}

function isTest(path: string): boolean {
  return /[._-](?:test|spec)$|^test_.*\.py$/.test(path.endsWith('.py') ? baseName(path) : stemOf(path));
}

function deadPathLesson(pain: PainFacts, related: RelatedPains): LessonContent | undefined {
  const { name, cause } = pain.subject;
  if (!isSafeToken(name, 'path')) return undefined;
  if (cause !== 'wrong-root') return cause === 'missing' ? missingPathLesson(pain, related) : wrongFolderLesson(pain);
  const item = `The checkout is not at ${codeSpan(name)}`;
  const hasRemedy = pain.fixes.length > 0;
  const advice = hasRemedy ? '; copy its location from your working directory' : '';
  return { item: item + advice, checks: [{ is: 'missing', path: name }], hasRemedy };
}

function missingPathLesson({ subject: { name }, fixes }: PainFacts, related: RelatedPains): LessonContent | undefined {
  // A file of another name may be merely the next one opened, and a path that has gone missing since is no advice.
  const isProven = ({ text, sessions, lastAt }: CountedFix): boolean =>
    (sessions > 1 || ownName(text) === ownName(name)) &&
    foldersAbove(`${text}/`).every((path) => (related(path)?.lastAt ?? '') <= lastAt);
  const good = fixes.find((fix) => isProven(fix) && isSafeToken(fix.text, 'path'))?.text;
  // The lesson about a missing folder covers the files in it.
  if (!good && foldersAbove(name).some((folder) => (related(folder)?.sessions ?? 0) > 1)) return undefined;
  const use = good ? codeSpan(good) : `a listing of ${codeSpan(parentOf(name))}`;
  const opens = (place: string | undefined, { opened = [] }: CallEvent): boolean =>
    place !== undefined && opened.some((path) => isWithin(place, path));
  return {
    item: `${codeSpan(name)} does not exist${good ? `; use ${use}` : ''}`,
    checks: [{ is: 'missing', path: name }, ...(good ? [{ is: 'there', path: good } as const] : [])],
    hasRemedy: good !== undefined,
    asRule: isAbsolute(name)
      ? undefined
      : { verb: 'searching', domain: `for ${codeSpan(baseName(name))}`, use, never: codeSpan(name) },
    isContradictedBy: (call) => opens(name, call) || call.visited?.includes(name) === true,
    isConfirmedBy: (call) => opens(good, call),
  };
}

function wrongFolderLesson({ subject, fixes }: PainFacts): LessonContent | undefined {
  const { name, scope = '', cause, hostCause } = subject;
  if (!isSafeToken(scope, 'path')) return undefined;
  const mistake = codeSpan(cause === 'already-inside' ? `cd ${name}` : `${name}…`);
  const domain = `commands after entering ${codeSpan(scope)}`;
  // Only the default host's shell keeps its folder. Under another, the call itself chose one.
  const reason = hostCause
    ? 'Paths start from the folder in which the command runs'
    : 'The shell stays where your last `cd` left it';
  return {
    frame: [`${reason}${fixes.length > 0 ? ', so use absolute paths' : ''}: `, '.'],
    item: `${mistake} fails from inside ${codeSpan(scope)}`,
    checks: [{ is: 'there', path: scope }],
    hasRemedy: true,
    asRule: { verb: 'running', domain, use: 'absolute paths', never: mistake },
  };
}

/** Only a missing path has a right answer. The fix of any other cause is a placeholder. */
function deadPathRubric({ subject: { name, cause }, fixes }: PainFacts): TaskRubric | undefined {
  return cause === 'missing' ? pathRubric(fixes[0]?.text, { spoilers: [name] }) : undefined;
}
