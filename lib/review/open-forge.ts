import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { UserError } from '../util/errors.ts';
import { addressOf } from './address.ts';
import type { Forge, ForgeSettings } from './forge.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { HostedForge } from './hosted.ts';
import { plainGit } from './plain-git.ts';
import { Remote } from './remote.ts';
import { askGit, gitFolderOf } from './repository.ts';
import { Rest } from './rest.ts';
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
  const address = addressOf(url, settings);
  const token = tokenFor(kind);
  const dialect = kind === 'github' ? github : gitea;
  const rest = new Rest(address, token, dialect);
  return new HostedForge(project, dialect, rest, new Remote(project, remote, address.web, token), base);
}
