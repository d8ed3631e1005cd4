import type { CallEvent, DeadPath } from '../../observe/event.ts';
import { baseName, isAbsolute, isWithin, parentOf } from '../../util/portable-path.ts';
import type { Fix, Subject } from '../episode.ts';
import { type Detection, lastOf, type Moment, type Timeline } from '../window.ts';

export function deadPaths(timeline: Timeline): Detection[] {
  const dead = new Map<Moment, DeadPath>();
  let previous: [Moment, DeadPath] | undefined;
  for (const moment of timeline.free()) {
    let path = moment.call.deadPath && corrected(moment.call.deadPath, timeline.before(moment, 3));
    if (!path || turnsUp(path, timeline.after(moment))) continue;
    // A file in a folder that was just found missing is the same mistake.
    if (
      previous &&
      path.cause === 'missing' &&
      timeline.isNear(previous[0], moment) &&
      isWithin(previous[1].path, path.path)
    )
      path = previous[1];
    dead.set(moment, path);
    previous = [moment, path];
  }
  return timeline
    .runs([...dead.keys()], (moment) => [identify(dead.get(moment) as DeadPath).key])
    .map(({ moments }) => {
      const path = dead.get(lastOf(moments)) as DeadPath;
      return {
        kind: 'dead-path',
        ...identify(path),
        level: 1,
        moments,
        fix: pathUsedInstead(path, lastOf(moments), timeline),
      };
    });
}

/** The recorded folder can lag behind the shell. A folder that the last command entered is not missing. */
function corrected(path: DeadPath, earlier: readonly Moment[]): DeadPath {
  const lastCommand = earlier.find(({ call }) => call.ran)?.call;
  const stillInside = path.cause === 'missing' && path.entering && lastCommand?.entered === path.path;
  return stillInside ? { cause: 'already-inside', path: path.path, from: path.path } : path;
}

/** Looking before creating is a probe, and a path that then works was not dead. */
function turnsUp({ cause, path }: DeadPath, later: readonly Moment[]): boolean {
  const reaches = (call: CallEvent): boolean =>
    [...(call.created ?? []), ...pathsUsedBy(call)].some((other) => isWithin(path, other));
  return cause === 'missing' && later.some(({ call }) => reaches(call));
}

function identify({ cause, path, from }: DeadPath): { key: string; subject: Subject; family?: string } {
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

function pathUsedInstead(dead: DeadPath, moment: Moment, timeline: Timeline): Fix | undefined {
  const later = timeline.after(moment).filter(({ turn }) => turn > moment.turn);
  const first = (pick: (path: string, call: CallEvent) => string | false | undefined): Fix | undefined => {
    for (const { call } of later) {
      const text = pathsUsedBy(call)
        .map((path) => path !== dead.path && pick(path, call))
        .find(Boolean);
      if (text) return { text, call: call.id };
    }
    return undefined;
  };
  if (dead.cause === 'wrong-root') return first((path) => !isAbsolute(path) && '.');
  if (dead.cause !== 'missing') {
    const call = later.find(({ call }) => call.ran ?? call.opened ?? call.searches)?.call;
    return call && !call.deadPath ? { text: dead.cause === 'already-inside' ? '.' : './', call: call.id } : undefined;
  }

  const folder = parentOf(dead.path);
  const known = new Set(timeline.before(moment, 30).flatMap(({ call }) => call.opened ?? []));
  const isNamesake = (path: string): boolean =>
    baseName(path) === baseName(dead.path) || (parentOf(path) === folder && stemOf(path) === stemOf(dead.path));
  const namesake = first((path) => isNamesake(path) && !known.has(path) && path);
  if (namesake || folder === '.') return namesake;
  if (!isFile(dead.path))
    return first((path) => (path === folder || (parentOf(path) === folder && isFile(path))) && folder);

  // The agent looks at what the folder does hold, and then opens a file of the same sort.
  const look = later.findIndex(({ call }) => call.searches ?? call.visited);
  const openedNext = later.slice(look + 1).find(({ call }) => call.opened)?.call;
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
