// Finds a corrected line again, though another fix of the same line has been made or undone since.
import type { Project } from '../../project/project.ts';
import { type Fix, fixLog } from './fix-log.ts';

type Edit = Fix['edits'][number];
/** A line without one correction, and with it. */
export type Reading = Pick<Edit, 'removed' | 'added'>;

/** Each other correction of a line triples its readings. */
const MAX_READINGS = 81;

/** How the line may read now, starting with how it was recorded. */
export function readingsOf(project: Project, { file, removed, added }: Edit): Reading[] {
  const others = fixLog(project)
    .read()
    .flatMap((entry) => (entry.type === 'fix' ? entry.edits : []))
    .filter((other) => other.file === file && other.removed !== '');
  const readings = new Map([[added, { removed, added }]]);
  for (const words of others.map(changedWords))
    for (const reading of [...readings.values()])
      for (const [from, to] of [
        [words.removed, words.added],
        [words.added, words.removed],
      ] as const) {
        if (readings.size >= MAX_READINGS || !reading.removed.includes(from) || !reading.added.includes(from)) continue;
        const [without, corrected] = [reading.removed.split(from).join(to), reading.added.split(from).join(to)];
        if (!readings.has(corrected)) readings.set(corrected, { removed: without, added: corrected });
      }
  return [...readings.values()];
}

/** Drops the words that both lines start or end with. */
function changedWords({ removed, added }: Reading): Reading {
  const [before, after] = [removed.split(' '), added.split(' ')];
  for (const [at, drop] of [
    [0, 'shift'],
    [-1, 'pop'],
  ] as const)
    while (before.length > 1 && after.length > 1 && before.at(at) === after.at(at))
      for (const words of [before, after]) words[drop]();
  return { removed: before.join(' '), added: after.join(' ') };
}
