// This machine's record of what `skills adopt` replaced, so that `--undo` can restore the same bytes.
import { relative, sep } from 'node:path';
import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { readCache } from '../storage/files.ts';
import { contentHash } from '../util/hash.ts';
import { compareText } from '../util/text.ts';
import type { LibraryStep } from './change-library.ts';
import { fileHash, readTree, type Tree } from './files/tree.ts';
import { MIRRORS } from './mirrors/sync.ts';
import { storeFolder } from './skill.ts';

const relativePath = z.string().check(z.refine((path) => !path.split(/[\\/]/).includes('..')));

const adoptedSchema = z.object({
  name: z.string(),
  /** The `wholeTreeHash` of what went into the store. */
  stored: z.string(),
  /** Each folder that the skill was taken from, with its files in base64. */
  folders: z.array(z.object({ path: relativePath, files: z.array(z.tuple([relativePath, z.string(), z.boolean()])) })),
});

const runSchema = z.object({
  skills: z.array(adoptedSchema),
  /** What else it changed, such as the decision log and other skills' mirrors. Contents are in base64. */
  others: z.array(z.object({ path: relativePath, before: z.optional(z.string()), after: z.optional(z.string()) })),
});

const recordSchema = z.object({ v: z.literal(1), runs: z.array(runSchema) });

export type AdoptedSkill = z.output<typeof adoptedSchema>;
export type AdoptionRun = z.output<typeof runSchema>;

/** It lies with the saved revisions, which a purge keeps. No skill's name starts with a dot. */
function recordFile(project: Project): string {
  return project.local('revisions', project.checkoutKey, '.adoptions.json');
}

/** The runs of `skills adopt` that have not been undone, oldest first. */
export function adoptionRuns(project: Project): AdoptionRun[] {
  return recordSchema.safeParse(readCache(recordFile(project))).data?.runs ?? [];
}

export function planAdoptionRuns(project: Project, runs: readonly AdoptionRun[]): FileChange[] {
  return changeTo(recordFile(project), runs.length > 0 ? JSON.stringify({ v: 1, runs }) : undefined);
}

/** Takes these skills out of the runs. What else such a run changed can then no longer be undone with it. */
export function runsWithout(runs: readonly AdoptionRun[], names: readonly string[]): AdoptionRun[] {
  return runs.flatMap((run) => {
    const skills = run.skills.filter(({ name }) => !names.includes(name));
    return skills.length === run.skills.length ? run : skills.length > 0 ? { skills, others: [] } : [];
  });
}

/** Plans recording an adoption, whose `changes` have not been applied yet. */
export function planAdoptionRecord(
  project: Project,
  steps: readonly LibraryStep[],
  changes: readonly FileChange[],
): FileChange[] {
  const pathOf = (file: string): string => relative(project.checkout.root, file).replaceAll(sep, '/');
  const skills = steps.map(
    ({ decision, tree = new Map(), adopted = [] }): AdoptedSkill => ({
      name: decision.skill,
      stored: wholeTreeHash(tree),
      folders: adopted.map((folder) => ({
        path: pathOf(folder),
        files: [...readTree(folder).tree].map(([path, file]) => [
          path,
          file.content.toString('base64'),
          !!file.executable,
        ]),
      })),
    }),
  );
  const names = skills.map(({ name }) => name);
  const ownFolders = names.flatMap((name) => [
    storeFolder(project, name),
    ...Object.values(MIRRORS).map((mirror) => project.tracked(`${mirror}/${name}`)),
  ]);
  const others = changes
    .filter(({ file }) => ![project.local(), ...ownFolders].some((folder) => file.startsWith(folder + sep)))
    .map(({ file, before, after }) => ({
      path: pathOf(file),
      before: before?.toString('base64'),
      after: after?.toString('base64'),
    }));
  return planAdoptionRuns(project, [...runsWithout(adoptionRuns(project), names), { skills, others }]);
}

/** Hashes every file of a skill, its test cases too. */
export function wholeTreeHash(tree: Tree): string {
  return contentHash(
    [...tree]
      .map(([path, { content }]) => `${path}\0${fileHash(content)}`)
      .sort(compareText)
      .join('\n'),
  );
}
