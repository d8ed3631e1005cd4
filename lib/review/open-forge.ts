import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { UserError } from '../util/errors.ts';
import { apiAddressOf } from './address.ts';
import type { Forge, ForgeSettings } from './forge.ts';
import { giteaAdapter } from './gitea.ts';
import { githubAdapter } from './github.ts';
import { ServerGitHost } from './hosted.ts';
import { plainGit } from './plain-git.ts';
import { GitHostRemote } from './remote.ts';
import { askGit, gitFolderOf } from './repository.ts';
import { RestClient } from './rest.ts';
import { tokenFor } from './token.ts';

export function openForge(project: Project, config: Config): Forge {
  return forgeAt(project, config.forge);
}

/** Opens the git host of any repository, such as a catalog's clone. Sends nothing, and throws on unusable settings. */
export function forgeAt(project: Project, settings: ForgeSettings): Forge {
  gitFolderOf(project);
  const { kind, remote, base } = settings;
  if (kind === 'git') return plainGit(project, settings);
  const url = askGit(project.checkout.root, ['remote', 'get-url', '--', remote]);
  if (!url)
    throw new UserError(`This repository has no remote ${remote}. Add it, or change forge.remote or forge.kind.`);
  const address = apiAddressOf(url, settings);
  const token = tokenFor(kind);
  const adapter = kind === 'github' ? githubAdapter : giteaAdapter;
  const rest = new RestClient(address, token, adapter);
  return new ServerGitHost(project, adapter, rest, new GitHostRemote(project, remote, address.web, token), base);
}
