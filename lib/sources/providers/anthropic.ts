// Searches Anthropic's skill and plugin catalogs. They have no search API, so they are fetched whole.

import { posix } from 'node:path';
import * as z from 'zod/mini';
import { parseSkillText } from '../../library/files/skill-text.ts';
import { isInnerPath, listOfValid, optionalIfValid, optionalText, parseWebUrl } from '../../util/lenient-schemas.ts';
import { githubLocation, gitLocation } from '../github-location.ts';
import type { SkillLocation } from '../location.ts';
import { bestMatches } from '../matching.ts';
import type { Source, SourceOffer } from '../source.ts';
import { failureOf, type SourceClient, type SourceSettings, textOf } from '../source-client.ts';

const SKILLS = 'anthropics/skills';
const PLUGINS = 'anthropics/claude-plugins-official';
const MAX_SKILL_FILES = 50;

const pluginSchema = z.object({
  name: z.string(),
  description: optionalText,
  homepage: optionalText,
  skills: optionalIfValid(listOfValid(z.string())),
  source: z.union([
    z.string(),
    z.object({
      source: z.string(),
      repo: optionalText,
      url: optionalText,
      path: optionalText,
      ref: optionalText,
      sha: optionalText,
      sha256: optionalText,
    }),
  ]),
});
const catalogueSchema = z.object({ plugins: listOfValid(pluginSchema) });

type Plugin = z.output<typeof pluginSchema>;

async function catalogue(client: SourceClient, repository: string): Promise<Plugin[]> {
  const url = client.url(`${repository}/main/.claude-plugin/marketplace.json`);
  return (await client.attempt(() => client.json(url, catalogueSchema)))?.plugins ?? [];
}

/** Fetches each listed skill's SKILL.md for its description. Fetching only some would reveal the search words. */
async function ownSkills(client: SourceClient): Promise<SourceOffer[]> {
  const paths = (await catalogue(client, SKILLS)).flatMap(({ source, skills = [] }) =>
    typeof source === 'string' ? skills.map((path) => posix.join(source, path)) : [],
  );
  const offerOf = async (path: string): Promise<SourceOffer> => {
    const text = await client.attempt(async () => {
      const response = await client.get(client.url(`${SKILLS}/main/${path}/SKILL.md`));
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
      location: githubLocation(client.settings, SKILLS, { path }),
    };
  };
  return Promise.all([...new Set(paths)].filter(isInnerPath).slice(0, MAX_SKILL_FILES).map(offerOf));
}

function locationOf(settings: SourceSettings, { source }: Plugin): SkillLocation | undefined {
  if (typeof source === 'string') return githubLocation(settings, PLUGINS, { path: source });
  const { repo, url, path, ref, sha: commit, sha256 } = source;
  if (source.source === 'github') return githubLocation(settings, repo, { ref, commit, path });
  if (source.source === 'url' || source.source === 'git-subdir')
    return githubLocation(settings, url, { ref, commit, path }) ?? gitLocation(url, { ref, commit, path });
  const archive = source.source === 'archive' ? parseWebUrl(url) : undefined;
  return archive && { type: 'archive', url: archive.href, digest: sha256 && `sha256:${sha256}` };
}

function pluginOffer(settings: SourceSettings, plugin: Plugin): SourceOffer {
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
  async search(client, need) {
    const [skills, plugins] = await Promise.all([ownSkills(client), catalogue(client, PLUGINS)]);
    const found = bestMatches(
      [...skills, ...plugins.map((plugin) => pluginOffer(client.settings, plugin))],
      need.topic,
    );
    const best = (trust: SourceOffer['trust']): SourceOffer[] =>
      found.filter((offer) => offer.trust === trust).slice(0, 3);
    return [...best('official'), ...best('unreviewed')];
  },
};
