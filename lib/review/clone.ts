// A temporary clone of a repository other than the user's project, such as a skill catalog.
import { projectAround } from '../project/find-project.ts';
import { Project } from '../project/project.ts';
import { inScratchFolder } from '../storage/folders.ts';
import { apiAddressOf } from './address.ts';
import type { ForgeSettings } from './forge.ts';
import { GitHostRemote } from './remote.ts';
import { git } from './repository.ts';
import { tokenFor } from './token.ts';

export interface Clone {
  project: Project;
  remote: GitHostRemote;
  /** The settings to pass to `gitHostAt` for this clone. */
  settings: ForgeSettings;
}

/** The URLs that git would fetch from and push to after the user's `insteadOf` settings. Nothing is sent. */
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
  const web = token && apiAddressOf((await routesTo(url)).fetch, settings).web;
  return inScratchFolder(async (root) => {
    await new GitHostRemote(new Project({ root, mainRoot: root }), url, web, token).clone();
    const project = projectAround(root);
    return work({ project, remote: new GitHostRemote(project, settings.remote, web, token), settings });
  });
}
