// Turns the repository names and links that sources return into checked git locations.

import { defaultConfig } from '../project/config/schema.ts';
import { isInnerPath, parseWebUrl } from '../util/lenient-schemas.ts';
import { githubLink } from './download/github-links.ts';
import type { SkillLocation } from './location.ts';
import { joinUrl, type SourceSettings } from './source-client.ts';

type GitPlace = Omit<Extract<SkillLocation, { type: 'git' }>, 'type' | 'url'>;

export function isRepository(name: string | undefined): name is string {
  return /^\w[\w.-]*\/(?!\.+$)[\w.-]+$/.test(name ?? '');
}

export function gitLocation(address: string | undefined, place: GitPlace): SkillLocation | undefined {
  const url = parseWebUrl(address)?.href;
  const path = place.path?.replace(/^\.(?:\/|$)|\/$/g, '') || undefined;
  const isRevision = [place.ref, place.commit].every((name) => name === undefined || /^\w[\w./@+-]*$/.test(name));
  return url && isRevision && isInnerPath(path ?? '') ? { type: 'git', url, ...place, path } : undefined;
}

export function githubLocation(
  { github }: SourceSettings,
  repository: string | undefined,
  place: GitPlace,
): SkillLocation | undefined {
  return isRepository(repository) ? gitLocation(joinUrl(github, repository), place) : undefined;
}

/** The location for a GitHub link to a skill's folder or to its SKILL.md. */
export function fromGithubPage(settings: SourceSettings, address: string | undefined): SkillLocation | undefined {
  const url = parseWebUrl(address);
  const link = url && githubLink(settings, url, defaultConfig().sources);
  return link && isInnerPath(link.refAndPath ?? '') ? { type: 'git', ...link } : undefined;
}
