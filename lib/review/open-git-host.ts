import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { UserError } from '../util/errors.ts';
import { apiAddressOf } from './api-address.ts';
import type { GitHost } from './git-host.ts';
import { giteaAdapter } from './gitea.ts';
import { githubAdapter } from './github.ts';
import { askGit, gitFolderOf } from './local-git.ts';
import { plainGitHost } from './plain-git-host.ts';
import { GitHostRemote } from './remote.ts';
import { RestClient } from './rest-client.ts';
import { serverGitHost } from './server-git-host.ts';
import { tokenFor } from './token.ts';

/** Opens the git host of a project, or of a catalog's clone. Sends nothing, and throws on unusable settings. */
export function openGitHost(project: Project, { forge: settings }: Pick<Config, 'forge'>): GitHost {
  gitFolderOf(project);
  const { kind, remote, base } = settings;
  if (kind === 'git') return plainGitHost(project, settings);
  const url = askGit(project.checkout.root, ['remote', 'get-url', '--', remote]);
  if (!url)
    throw new UserError(`This repository has no remote ${remote}. Add it, or change forge.remote or forge.kind.`);
  const address = apiAddressOf(url, settings);
  const token = tokenFor(kind);
  const adapter = kind === 'github' ? githubAdapter : giteaAdapter;
  const rest = new RestClient(address, token, adapter);
  return serverGitHost(project, adapter, rest, new GitHostRemote(project, remote, address.web, token), base);
}
