// Runs a command's work in each of the user's projects, for `--all-projects`.
import type { TranscriptFolder } from '../hosts/host.ts';
import { type UserProject, userProjects } from '../report/past-sessions/user-projects.ts';
import { statOf } from '../storage/files.ts';
import { errorMessage } from '../util/errors.ts';
import { oneLine } from '../util/text.ts';
import { anyProject, type ProjectWithConfig } from './current-project.ts';
import { styled } from './terminal.ts';

export type ProjectResult<T> = UserProject & ({ result: T; error?: undefined } | { result?: undefined; error: string });

/** Each project uses its own settings, and an error in one becomes its result. */
export async function inEachProject<T>(
  transcripts: readonly TranscriptFolder[],
  work: (current: ProjectWithConfig, name: string) => T | Promise<T>,
): Promise<ProjectResult<T>[]> {
  const results: ProjectResult<T>[] = [];
  for (const { name, root } of userProjects(transcripts, process.cwd())) {
    try {
      if (statOf(root)) results.push({ name, root, result: await work(await anyProject(root), oneLine(name)) });
      else results.push({ name, root, error: 'The folder is no longer there.' });
    } catch (error) {
      results.push({ name, root, error: errorMessage(error) });
    }
  }
  return results;
}

/** A project's entry in JSON: what the command prints for one project, with its name, its root and any error. */
export function projectJson<T extends object>({ name, root, result, error }: ProjectResult<T>): object {
  return { name, root, error: error ?? null, ...result };
}

export function projectHeading({ name, root }: UserProject): string {
  return `${styled('bold', oneLine(name))} ${styled('dim', `(${oneLine(root)})`)}`;
}
