import { isReadByAgent } from '../hosts/agent-session.ts';
import { readConfig } from '../project/config/read.ts';
import type { Config } from '../project/config/schema.ts';
import { projectAround } from '../project/find-project.ts';
import { preparePrivateFiles } from '../project/private-files/keep-out-of-git.ts';
import type { Project } from '../project/project.ts';
import { finishInterruptedWrite } from '../storage/journal.ts';
import { UserError } from '../util/errors.ts';

export interface ProjectWithConfig {
  project: Project;
  config: Config;
}

export function thisProject(folder = process.cwd()): Project {
  const project = projectAround(folder);
  finishInterruptedWrite(project.local());
  return project;
}

export async function anyProject(folder?: string): Promise<ProjectWithConfig> {
  const project = thisProject(folder);
  return { project, config: await readConfig(project) };
}

/** Returns the project, ready for private files, or throws if it is not set up. Invalid settings do not stop it. */
export function projectTakingPart(): Project {
  const project = thisProject();
  if (!project.takesPart()) throw new UserError('This project does not take part. Run `atlas init` in it first.');
  preparePrivateFiles(project);
  return project;
}

export async function initialisedProject(): Promise<ProjectWithConfig> {
  const project = projectTakingPart();
  return { project, config: await readConfig(project) };
}

/** An agent may run `why` and `status` without a prompt, so for an agent they keep to this project. */
export function refuseOtherProjectsToAgent(): void {
  if (isReadByAgent())
    throw new UserError(
      "That would show other projects' evidence to the agent. Run it in a terminal, or use `atlas scan`.",
    );
}
