// Searches Anthropic's skill and plugin catalogs. They have no search API, so they are fetched whole.

import { posix } from 'node:path';
import * as z from 'zod/mini';
import { parseSkillText } from '../library/files/skill-text.ts';
import { isInnerPath, listOf, maybe, maybeText, webAddress } from '../util/lenient.ts';
import { inGit, onGithub } from './github.ts';
import type { SkillLocation } from './location.ts';
import { bestMatches } from './matching.ts';
import type { Offer, Source } from './source.ts';
import type { Settings } from './visit.ts';
import { failureOf, textOf, type Visit } from './visit.ts';

const SKILLS = 'anthropics/skills';
const PLUGINS = 'anthropics/claude-plugins-official';
const MAX_SKILL_FILES = 50;

const pluginSchema = z.object({
  name: z.string(),
  description: maybeText,
  homepage: maybeText,
  skills: maybe(listOf(z.string())),
  source: z.union([
    z.string(),
    z.object({
      source: z.string(),
      repo: maybeText,
      url: maybeText,
      path: maybeText,
      ref: maybeText,
      sha: maybeText,
      sha256: maybeText,
    }),
  ]),
});
const catalogueSchema = z.object({ plugins: listOf(pluginSchema) });

type Plugin = z.output<typeof pluginSchema>;

async function catalogue(visit: Visit, repository: string): Promise<Plugin[]> {
  const url = visit.url(`${repository}/main/.claude-plugin/marketplace.json`);
  return (await visit.attempt(() => visit.json(url, catalogueSchema)))?.plugins ?? [];
}

/** Fetches each listed skill's SKILL.md for its description. Fetching only some would reveal the search words. */
async function ownSkills(visit: Visit): Promise<Offer[]> {
  const paths = (await catalogue(visit, SKILLS)).flatMap(({ source, skills = [] }) =>
    typeof source === 'string' ? skills.map((path) => posix.join(source, path)) : [],
  );
  const offerOf = async (path: string): Promise<Offer> => {
    const text = await visit.attempt(async () => {
      const response = await visit.get(visit.url(`${SKILLS}/main/${path}/SKILL.md`));
      if (response.status === 200) return textOf(response);
      if (response.status !== 404) throw failureOf(response);
    });
    const { description, fields } = parseSkillText(text ?? '');
    return {
      source: 'anthropic',
      kind: 'skill',
      trust: 'official',
      publisher: 'Anthropic',
      name: posix.basename(path),
      description,
      notes: /proprietary/i.test(String(fields?.license)) ? ['proprietary: its licence may forbid a copy'] : [],
      location: onGithub(visit.settings, SKILLS, { path }),
    };
  };
  return Promise.all([...new Set(paths)].filter(isInnerPath).slice(0, MAX_SKILL_FILES).map(offerOf));
}

function locationOf(settings: Settings, { source }: Plugin): SkillLocation | undefined {
  if (typeof source === 'string') return onGithub(settings, PLUGINS, { path: source });
  const { repo, url, path, ref, sha: commit, sha256 } = source;
  if (source.source === 'github') return onGithub(settings, repo, { ref, commit, path });
  if (source.source === 'url' || source.source === 'git-subdir')
    return onGithub(settings, url, { ref, commit, path }) ?? inGit(url, { ref, commit, path });
  const archive = source.source === 'archive' ? webAddress(url) : undefined;
  return archive && { type: 'archive', url: archive.href, digest: sha256 && `sha256:${sha256}` };
}

function pluginOffer(settings: Settings, plugin: Plugin): Offer {
  const { name, description, homepage, source } = plugin;
  // A plugin counts as Anthropic's only if it is in the repository's plugins/ folder, as an entry can name any author.
  const isOwn = typeof source === 'string' && posix.normalize(source).startsWith('plugins/');
  const isCommand = typeof source !== 'string' && source.source === 'command';
  return {
    source: 'anthropic',
    kind: 'plugin',
    trust: isOwn ? 'official' : 'unreviewed',
    publisher: isOwn ? 'Anthropic' : undefined,
    name,
    description,
    url: homepage,
    notes: [
      ...(isOwn ? [] : ["a third party's, which Anthropic only lists"]),
      ...(isCommand ? ['it installs by running a command, which we never do'] : []),
    ],
    location: locationOf(settings, plugin),
  };
}

export const anthropic: Source = {
  name: 'anthropic',
  receives: 'requests for public catalogue files, and nothing about the project',
  address: (settings) => settings.githubRaw,
  sends: () =>
    `requests for the catalogues of \`${SKILLS}\` and \`${PLUGINS}\` and the skill files that they list, and nothing about this project`,
  async search(visit, need) {
    const [skills, plugins] = await Promise.all([ownSkills(visit), catalogue(visit, PLUGINS)]);
    const found = bestMatches([...skills, ...plugins.map((plugin) => pluginOffer(visit.settings, plugin))], need.topic);
    const best = (trust: Offer['trust']): Offer[] => found.filter((offer) => offer.trust === trust).slice(0, 3);
    return [...best('official'), ...best('unreviewed')];
  },
};
