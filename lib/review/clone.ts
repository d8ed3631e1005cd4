// A throwaway clone of a repository that is not the user's project.
import { projectAround } from '../project/find-project.ts';
import { Project } from '../project/project.ts';
import { inScratchFolder } from '../storage/scratch.ts';
import { addressOf } from './address.ts';
import type { ForgeSettings } from './forge.ts';
import { Remote } from './remote.ts';
import { git } from './repository.ts';
import { tokenFor } from './token.ts';

export interface Clone {
  project: Project;
  remote: Remote;
  /** For `forgeAt`. */
  settings: ForgeSettings;
}

/** Where git would fetch from and push to, once the user's `insteadOf` settings are applied. It sends nothing. */
export function routesTo(url: string): Promise<{ fetch: string; push: string }> {
  return inScratchFolder(async (root) => {
    git(root, ['init', '-q', '--template=']);
    git(root, ['remote', 'add', '--', 'origin', url]);
    return {
      fetch: git(root, ['remote', 'get-url', 'origin']),
      push: git(root, ['remote', 'get-url', '--push', 'origin']),
    };
  });
}

export async function inClone<T>(
  url: string,
  kind: ForgeSettings['kind'],
  work: (clone: Clone) => Promise<T>,
): Promise<T> {
  const settings = { kind, remote: 'origin', base: '', url: '' };
  const token = kind === 'git' ? undefined : tokenFor(kind);
  const web = token && addressOf((await routesTo(url)).fetch, settings).web;
  return inScratchFolder(async (root) => {
    await new Remote(new Project({ root, mainRoot: root }), url, web, token).clone();
    const project = projectAround(root);
    return work({ project, remote: new Remote(project, settings.remote, web, token), settings });
  });
}
