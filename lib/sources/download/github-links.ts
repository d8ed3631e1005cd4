// Parses a link copied from GitHub into a repository URL and a place in the repository.
import { unescape as decoded } from 'node:querystring';
import type { Config } from '../../project/config/schema.ts';

type Addresses = Pick<Config['sources'], 'github' | 'githubRaw'>;

interface GithubLink {
  url: string;
  refAndPath?: string;
}

const PAGE = /^([^/]+\/[^/]+?)(?:\.git)?(?:\/(?:tree|blob|raw)\/(.+))?$/;
const RAW_FILE = /^([^/]+\/[^/]+)\/(.+)$/;

export function githubRepository({ github }: Addresses, ownerAndName: string): string {
  return `${github.replace(/\/+$/, '')}/${ownerAndName.replace(/\.git$/, '')}.git`;
}

function pathBelow(base: string, link: URL): string {
  const { origin, pathname } = new URL(base.replace(/\/*$/, '/'));
  const isBelow = link.origin === origin && link.pathname.startsWith(pathname);
  return isBelow ? link.pathname.slice(pathname.length).replace(/\/+$/, '') : '';
}

/**
 * Parses a GitHub link. A link to a SKILL.md means its folder, so that the files beside it come too. The third argument
 * gives the hosts that the link is written for, if they differ from those to fetch from.
 */
export function githubLink(addresses: Addresses, link: URL, { github, githubRaw } = addresses): GithubLink | undefined {
  const [, repository, place] = PAGE.exec(pathBelow(github, link)) ?? RAW_FILE.exec(pathBelow(githubRaw, link)) ?? [];
  if (!repository) return undefined;
  const url = new URL(githubRepository(addresses, repository));
  if (link.username || link.password) Object.assign(url, { username: link.username, password: link.password });
  return { url: url.href, refAndPath: place && decoded(place).replace(/\/skill\.md$/i, '') };
}
