import type { Config } from '../base/config.ts';
import { readConfig } from '../base/config-file.ts';
import { UserError } from '../base/errors.ts';
import { finishInterruptedWrite } from '../base/journal.ts';
import { preparePrivateFiles } from '../base/private-files.ts';
import { type Project, projectAround } from '../base/project.ts';

export interface Current {
  project: Project;
  config: Config;
}

export function thisProject(): Project {
  const project = projectAround(process.cwd());
  finishInterruptedWrite(project);
  return project;
}

export async function anyProject(): Promise<Current> {
  const project = thisProject();
  return { project, config: await readConfig(project) };
}

/** For commands that write private files. It does not read the settings, so a mistake in them stops nothing. */
export function projectTakingPart(): Project {
  const project = thisProject();
  if (!project.takesPart()) throw new UserError('This project does not take part. Run `atlas init` in it first.');
  preparePrivateFiles(project);
  return project;
}

export async function initialisedProject(): Promise<Current> {
  const project = projectTakingPart();
  return { project, config: await readConfig(project) };
}
