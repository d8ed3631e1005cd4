// The links that people copy from GitHub's pages, as a repository and a place in it.
import { unescape as decoded } from 'node:querystring';
import type { Config } from '../../base/config.ts';

export interface GithubLink {
  url: string;
  /** A branch's name may hold slashes, so only the repository can tell where the path begins. */
  refAndPath?: string;
}

const PAGE = /^([^/]+\/[^/]+?)(?:\.git)?(?:\/(?:tree|blob|raw)\/(.+))?$/;
const RAW_FILE = /^([^/]+\/[^/]+)\/(.+)$/;

export function githubRepository({ sources }: Config, ownerAndName: string): string {
  return `${sources.github.replace(/\/+$/, '')}/${ownerAndName.replace(/\.git$/, '')}.git`;
}

function pathBelow(base: string, link: URL): string {
  const { origin, pathname } = new URL(base.replace(/\/*$/, '/'));
  const isBelow = link.origin === origin && link.pathname.startsWith(pathname);
  return isBelow ? link.pathname.slice(pathname.length).replace(/\/+$/, '') : '';
}

/** A link to a SKILL.md stands for its folder, so that the files beside it come too. */
export function githubLink(config: Config, link: URL): GithubLink | undefined {
  const { github, githubRaw } = config.sources;
  const [, repository, place] = PAGE.exec(pathBelow(github, link)) ?? RAW_FILE.exec(pathBelow(githubRaw, link)) ?? [];
  if (!repository) return undefined;
  const url = new URL(githubRepository(config, repository));
  if (link.username || link.password) Object.assign(url, { username: link.username, password: link.password });
  return { url: url.href, refAndPath: place && decoded(place).replace(/\/skill\.md$/i, '') };
}
