// Parses the argument of `atlas skills add` into a target to fetch. To accept a new form, add a reader to `READERS`.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { LibraryContext } from '../../library/change-library.ts';
import { checkedName, isSkillName } from '../../library/skill.ts';
import { statOf } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { recallLocation, type SkillLocation } from '../location.ts';
import { parseSourceAddress, SCP_FORM } from './address.ts';
import { githubLink, githubRepository } from './github-links.ts';

export type GitTarget = Extract<SkillLocation, { type: 'git' }>;
export type WebTarget = Exclude<SkillLocation, { type: 'git' }>;
export type AddTarget = GitTarget | WebTarget | { type: 'folder'; folder: string; skill?: string };

/** A name to look up in catalogs, which are tried in order. */
export interface CatalogTarget {
  type: 'slug';
  slug: string;
  catalogs: GitTarget[];
}

export interface TargetOptions {
  catalog?: string;
  skill?: string;
  ref?: string;
  digest?: string;
}

type Reader = (
  typed: string,
  library: Pick<LibraryContext, 'project' | 'config'>,
  options: TargetOptions,
) => AddTarget | undefined;

const asResult: Reader = (typed, { project }) => recallLocation(project, typed);

const asAddress: Reader = (typed, { config }) => {
  if (SCP_FORM.test(typed)) return { type: 'git', url: typed };
  if (!typed.includes('://')) return undefined;
  const { shown, protocol } = parseSourceAddress(typed);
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

/** The first reader that accepts the text wins, so an existing folder is never taken for `owner/repo`. */
const READERS = [asResult, asAddress, asPath, asShorthand];

function narrowed<T extends AddTarget>(target: T, { skill = target.skill, ref, digest }: TargetOptions): T {
  if (ref !== undefined && target.type !== 'git') throw new UserError('--ref is for a git repository. Leave it out.');
  if (digest !== undefined && target.type !== 'archive' && target.type !== 'file')
    throw new UserError('--digest is for an archive or a SKILL.md at a URL. To pin a repository, use --ref <commit>.');
  return {
    ...target,
    skill,
    ...(ref !== undefined && { ref, commit: undefined }),
    ...(digest !== undefined && { digest }),
  };
}

/** Turns a typed catalog address into a git URL. A relative path starts at `from`. */
export function catalogUrl(typed: string, library: Pick<LibraryContext, 'project' | 'config'>, from = '.'): string {
  if (SCP_FORM.test(typed) || typed.includes('://')) return typed;
  const path = resolve(from, typed);
  if (typed !== '' && statOf(path)?.isDirectory()) return pathToFileURL(path).href;
  const shorthand = asShorthand(typed, library, {});
  if (shorthand?.type === 'git') return shorthand.url;
  throw new UserError(`The catalog ${quoted(typed)} is no git URL, folder or owner/repo. Check the address.`);
}

function slugIn(slug: string, urls: readonly string[], options: TargetOptions): CatalogTarget {
  return { type: 'slug', slug, catalogs: urls.map((url) => narrowed<GitTarget>({ type: 'git', url }, options)) };
}

export function parseAddTarget(
  typed: string,
  library: LibraryContext,
  options: TargetOptions,
): AddTarget | CatalogTarget {
  if (options.catalog !== undefined) return slugIn(checkedName(typed), [catalogUrl(options.catalog, library)], options);
  for (const read of typed.trim() === '' ? [] : READERS) {
    const target = read(typed, library, options);
    if (target) return narrowed(target, options);
  }
  const { catalogs } = library.config.sources;
  const urlOf = (catalog: string): string => catalogUrl(catalog, library, library.project.checkout.mainRoot);
  if (isSkillName(typed) && catalogs.length > 0) return slugIn(typed, catalogs.map(urlOf), options);
  throw new UserError(
    'That is no folder, URL or owner/repo, and no id that `atlas skills resolve` has offered here. Check the path, or resolve again. For a skill in a catalog, add --catalog <address> or set sources.catalogs.',
  );
}
