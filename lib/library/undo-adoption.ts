// Plans moving adopted skills out of the store, back to where they were.
import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import { changeTo, type FileChange, sameBytes } from '../storage/changes.ts';
import { readBytes } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { quoted } from '../util/quoted.ts';
import { adoptionReason } from './adopt.ts';
import {
  type AdoptedSkill,
  type AdoptionRun,
  adoptionRuns,
  planAdoptionRuns,
  runsWithout,
  wholeTreeHash,
} from './adoption-record.ts';
import { planArmory } from './armory.ts';
import type { LibraryContext, LibraryPlan } from './change-library.ts';
import { type Decision, planDecisions, readDecisions, stampDecision } from './decisions.ts';
import { changesToTree, readTree, type Tree } from './files/tree.ts';
import { MIRRORS, planSync } from './mirrors/sync.ts';
import { proposalFor } from './proposals.ts';
import { isLive, type Skill, skillDisplayPath, storedSkills } from './skill.ts';

interface Adopted {
  skill: Skill;
  /** The folders that it came from, relative to the checkout. */
  homes: string[];
  at: string;
  record?: AdoptedSkill;
}

export interface UndoPlan extends LibraryPlan {
  /** `edited` means that the skill changed in the store, and goes back with those changes. */
  restored: { skill: string; paths: string[]; edited: boolean }[];
  left: { path: string; reason: string }[];
}

/** The store's skills that were adopted. Where this machine has no record, the decision log says where from. */
export function adoptedSkills(project: Project): Adopted[] {
  const records = new Map(adoptionRuns(project).flatMap(({ skills }) => skills.map((one) => [one.name, one] as const)));
  const moves = readDecisions(project).filter(({ action }) => action === 'adopt' || action === 'unadopt');
  return storedSkills(project).flatMap((skill) => {
    const move = moves.findLast((decision) => decision.skill === skill.name);
    const record = records.get(skill.name);
    const homes =
      record?.folders.map(({ path }) => path) ??
      Object.values(MIRRORS)
        .map((mirror) => `${mirror}/${skill.name}`)
        .filter((path) => move?.action === 'adopt' && move.reason === adoptionReason(path));
    return homes.length > 0 ? { skill, homes, at: move?.at ?? '', record } : [];
  });
}

/** Plans undoing the adoption of the named skills, of all, or of those that the last `skills adopt` took. */
export function planAdoptionUndo(library: LibraryContext, which: readonly string[] | 'all' | 'last'): UndoPlan {
  const { project, now } = library;
  const plan: UndoPlan = { decisions: [], changes: [], blocked: [], restored: [], left: [] };
  for (const adopted of chosenAmong(adoptedSkills(project), which)) {
    try {
      if (typeof which === 'string' && adopted.skill.fields && !isLive(adopted.skill))
        throw new UserError(`it is ${adopted.skill.status}, and would be live again; name it to move it back`);
      planMoveBack(library, adopted, plan);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      plan.left.push({ path: skillDisplayPath(project, adopted.skill), reason: error.message });
    }
  }
  const names = plan.restored.map(({ skill }) => skill);
  if (names.length === 0) return plan;
  const runs = adoptionRuns(project);
  const reverted = revertedOthers(project, runs, names);
  if (reverted) plan.changes.push(...reverted);
  else {
    plan.decisions = plan.restored.map(
      ({ skill, paths }): Decision =>
        stampDecision({ skill, action: 'unadopt', reason: `Moved back to ${paths.join(' and ')}.` }, now),
    );
    const rest = storedSkills(project).filter(({ name }) => !names.includes(name));
    plan.changes.push(...planArmory(project, rest, readDecisions(project)), ...planDecisions(project, plan.decisions));
  }
  plan.changes.push(...planAdoptionRuns(project, runsWithout(runs, names)));
  return plan;
}

function chosenAmong(all: readonly Adopted[], which: readonly string[] | 'all' | 'last'): readonly Adopted[] {
  if (which === 'all') return all;
  if (which === 'last') return all.filter(({ at }) => all.every((other) => other.at <= at));
  const named = which.map((typed) => {
    const name = typed.replace(/^\.\/|\/$/g, '');
    const found = all.find(({ skill, homes }) => skill.name === name || homes.includes(name));
    if (!found)
      throw new UserError(`No adopted skill is named ${quoted(typed)}. \`atlas skills log\` shows what was adopted.`);
    return found;
  });
  return [...new Set(named)];
}

/** Adds one skill's move to the plan. Throws, and adds nothing, if something would be lost. */
function planMoveBack({ project, config }: LibraryContext, { skill, homes, record }: Adopted, plan: UndoPlan): void {
  const { name } = skill;
  if (proposalFor(project, skill)) throw new UserError('a change waits for it; promote or reject that first');
  const { tree, links } = readTree(skill.folder);
  if (links.length > 0) throw new UserError('it holds a link');
  const edited = !!record && record.stored !== wholeTreeHash(tree);
  const mirrors = planSync(project, [], { ...config.skills, only: [name] });
  const blocked = mirrors.differences.filter((difference) => difference.blocked && difference.skill === name);
  const inTheWay = blocked.find(({ path }) => homes.includes(path));
  if (inTheWay) throw new UserError(`in ${inTheWay.path}, ${inTheWay.blocked}`);

  const removed = new Set(mirrors.changes.map(({ file }) => file));
  const written = new Set<string>();
  const writes = homes.flatMap((home) =>
    [...((!edited && originalIn(record, home)) || tree)].flatMap(([path, { content, executable }]) => {
      const file = join(project.tracked(home), path);
      const changes = changeTo(file, content, executable);
      if (changes[0]?.before && !removed.has(file)) throw new UserError(`${home}/${path} is not ours; move it away`);
      written.add(file);
      return changes;
    }),
  );
  const removals = mirrors.changes.filter(({ file }) => !written.has(file));
  // The skill is written before it leaves the store, so that a kill loses nothing.
  plan.changes.push(...writes, ...removals, ...changesToTree(skill.folder, new Map()));
  plan.blocked.push(...blocked);
  plan.restored.push({ skill: name, paths: homes, edited });
}

function originalIn(record: AdoptedSkill | undefined, home: string): Tree | undefined {
  const files = record?.folders.find(({ path }) => path === home)?.files;
  return (
    files &&
    new Map(files.map(([path, content, executable]) => [path, { content: Buffer.from(content, 'base64'), executable }]))
  );
}

/** Reverts all else that the adoptions changed. Undefined unless whole runs are undone, and none of it has changed since. */
function revertedOthers(
  project: Project,
  runs: readonly AdoptionRun[],
  names: readonly string[],
): FileChange[] | undefined {
  const undone = runs.filter(
    ({ skills, others }) => others.length > 0 && skills.every(({ name }) => names.includes(name)),
  );
  if (undone.flatMap(({ skills }) => skills).length !== names.length) return undefined;
  const decoded = (content?: string): Buffer | undefined =>
    content === undefined ? undefined : Buffer.from(content, 'base64');
  const contents = new Map<string, Buffer | undefined>();
  for (const { path, before, after } of undone.toReversed().flatMap(({ others }) => others)) {
    const file = project.tracked(path);
    const present = contents.has(file) ? contents.get(file) : readBytes(file);
    if (![before, after].some((content) => sameBytes(present, decoded(content)))) return undefined;
    contents.set(file, decoded(before));
  }
  return [...contents].flatMap(([file, content]) => changeTo(file, content));
}
