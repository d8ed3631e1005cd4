// A temporary clone of a repository other than the user's project, such as a skill catalog.
import { projectAround } from '../project/find-project.ts';
import { Project } from '../project/project.ts';
import { withTempFolder } from '../storage/folders.ts';
import { apiAddressOf } from './api-address.ts';
import type { GitHostSettings } from './git-host.ts';
import { gitOrThrow } from './local-git.ts';
import { GitHostRemote } from './remote.ts';
import { tokenFor } from './token.ts';

export interface TempClone {
  project: Project;
  remote: GitHostRemote;
  /** The clone's `forge` settings, for `openGitHost`. */
  settings: GitHostSettings;
}

/** The URLs that git would fetch from and push to after the user's `insteadOf` settings. Nothing is sent. */
export function resolveRemoteUrls(url: string): Promise<{ fetch: string; push: string }> {
  return withTempFolder(async (root) => {
    gitOrThrow(root, ['init', '-q', '--template=']);
    gitOrThrow(root, ['remote', 'add', '--', 'origin', url]);
    return {
      fetch: gitOrThrow(root, ['remote', 'get-url', 'origin']),
      push: gitOrThrow(root, ['remote', 'get-url', '--push', 'origin']),
    };
  });
}

export async function withTempClone<T>(
  url: string,
  kind: GitHostSettings['kind'],
  work: (clone: TempClone) => Promise<T>,
): Promise<T> {
  const settings = { kind, remote: 'origin', base: '', url: '' };
  const token = kind === 'git' ? undefined : tokenFor(kind);
  const web = token && apiAddressOf((await resolveRemoteUrls(url)).fetch, settings).web;
  return withTempFolder(async (root) => {
    await new GitHostRemote(new Project({ root, mainRoot: root }), url, web, token).clone();
    const project = projectAround(root);
    return work({ project, remote: new GitHostRemote(project, settings.remote, web, token), settings });
  });
}
