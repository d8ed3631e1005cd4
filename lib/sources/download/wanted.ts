// What was typed after `atlas skills add`. A new form is one more reader in the list.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { UserError } from '../../base/errors.ts';
import { statOf } from '../../base/files.ts';
import type { Library } from '../../library/change.ts';
import { recallLocation, type SkillLocation } from '../location.ts';
import { addressOf, SCP_FORM } from './address.ts';
import { githubLink, githubRepository } from './github-links.ts';

export type WantedGit = Extract<SkillLocation, { type: 'git' }>;
export type WantedOnWeb = Exclude<SkillLocation, { type: 'git' }>;
export type Wanted = WantedGit | WantedOnWeb | { type: 'folder'; folder: string; skill?: string };

export interface Narrowing {
  skill?: string;
  ref?: string;
  digest?: string;
}

type Reader = (typed: string, library: Library, narrowing: Narrowing) => Wanted | undefined;

const asResult: Reader = (typed, { project }) => recallLocation(project, typed);

const asAddress: Reader = (typed, { config }) => {
  if (SCP_FORM.test(typed)) return { type: 'git', url: typed };
  if (!typed.includes('://')) return undefined;
  const { shown, protocol } = addressOf(typed);
  if (!protocol.startsWith('http')) return { type: 'git', url: typed };
  if (/\.(?:tar\.gz|tgz|tar|zip|skill)$/i.test(shown)) return { type: 'archive', url: typed };
  const link = githubLink(config.sources, new URL(typed));
  return { type: !link && /\.md$/i.test(shown) ? 'file' : 'git', url: typed, ...link };
};

const asPath: Reader = (typed, _library, { ref }) => {
  const path = resolve(typed);
  const folder = /^skill\.md$/i.test(basename(path)) && existsSync(path) ? dirname(path) : path;
  if (!statOf(folder)?.isDirectory()) return undefined;
  const isBare = ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)));
  return isBare || ref !== undefined ? { type: 'git', url: pathToFileURL(folder).href } : { type: 'folder', folder };
};

const asShorthand: Reader = (typed, { config }) => {
  const [, repository, skill] = /^(\w[\w-]*\/(?!\.+(?:@|$))[\w.-]+)(?:@(.+))?$/.exec(typed) ?? [];
  return repository ? { type: 'git', url: githubRepository(config.sources, repository), skill } : undefined;
};

/** The first that knows it wins, so a folder that exists is never taken for `owner/repo`. */
const READERS = [asResult, asAddress, asPath, asShorthand];

function narrowed(wanted: Wanted, { skill = wanted.skill, ref, digest }: Narrowing): Wanted {
  if (ref !== undefined && wanted.type !== 'git') throw new UserError('--ref is for a git repository. Leave it out.');
  if (digest !== undefined && wanted.type !== 'archive' && wanted.type !== 'file')
    throw new UserError('--digest is for an archive or a SKILL.md at a URL. To pin a repository, use --ref <commit>.');
  return {
    ...wanted,
    skill,
    ...(ref !== undefined && { ref, commit: undefined }),
    ...(digest !== undefined && { digest }),
  };
}

export function wantedBy(typed: string, library: Library, narrowing: Narrowing): Wanted {
  for (const read of typed.trim() === '' ? [] : READERS) {
    const wanted = read(typed, library, narrowing);
    if (wanted) return narrowed(wanted, narrowing);
  }
  throw new UserError(
    'That is no folder, URL or owner/repo, and no id that `atlas skills resolve` has offered here. Check the path, or resolve again.',
  );
}
