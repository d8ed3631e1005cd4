// Searches a vendor's own site: its llms.txt, and the skills in its /.well-known/ index.

import * as z from 'zod/mini';
import { isSkillName } from '../../library/skill.ts';
import { HttpError, type HttpResponse } from '../../util/http.ts';
import { isInnerPath, listOfValid, optionalIfValid, optionalText, parseWebUrl } from '../../util/lenient-schemas.ts';
import { blocksOf, splitLines } from '../../util/markdown.ts';
import type { SkillLocation } from '../location.ts';
import { bestMatches } from '../matching.ts';
import { codeSpanList, type Source, type SourceOffer } from '../source.ts';
import { failureOf, joinUrl, jsonOf, type SourceClient, textOf } from '../source-client.ts';

const LINK = /^\s{0,8}[-*+] +\[([^\]]{1,300})\]\(([^\s)]{1,500})\)(?::(.*))?/;

const entrySchema = z.object({
  name: z.string(),
  description: optionalText,
  type: optionalText,
  url: optionalText,
  digest: optionalText,
  files: optionalIfValid(z.array(z.string())),
});
const indexSchema = z.object({ skills: listOfValid(entrySchema) });

interface LlmsTxt {
  url: string;
  text: string;
  title: string;
  summary: string | undefined;
  links: { name: string; description: string | undefined; url: URL }[];
}

/** The URLs to try for llms.txt: below the site's path first, then at its root. */
export function llmsAddresses(site: string): string[] {
  return [...new Set([joinUrl(site, 'llms.txt'), new URL('/llms.txt', site).href])];
}

function indexAddresses(site: string): string[] {
  return ['agent-skills', 'skills'].map((folder) => new URL(`/.well-known/${folder}/index.json`, site).href);
}

/** Tries each address until `read` accepts a response. A 200 is not enough, as many sites serve one for any path. */
async function firstOf<T>(
  client: SourceClient,
  addresses: readonly string[],
  read: (response: HttpResponse, url: string) => T | undefined,
): Promise<T | undefined> {
  for (const url of addresses) {
    const response = await client.get(new URL(url));
    if (response.status === 429 || response.status >= 500) throw failureOf(response);
    const found = response.status === 200 ? read(response, url) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

function markdownOf(response: HttpResponse): string | undefined {
  const text = textOf(response);
  return /^\s*<(?:!doctype|html)/i.test(text) || text.includes('\0') ? undefined : text;
}

export function fetchLlmsTxt(client: SourceClient): Promise<LlmsTxt | undefined> {
  return firstOf(client, llmsAddresses(client.address), (response, url) => {
    const text = markdownOf(response) ?? '';
    const blocks = blocksOf(splitLines(text));
    const [head] = blocks;
    if (head?.depth !== 1) return undefined;
    const links = blocks
      .filter(({ title }) => title.toLowerCase() !== 'optional')
      .flatMap(({ prose }) => prose)
      .flatMap((line) => {
        const [, name = '', target, description] = LINK.exec(line.text) ?? [];
        const link = parseWebUrl(target, url);
        return link ? { name, description, url: link } : [];
      });
    const summary = head.prose.find((line) => line.text.startsWith('>'))?.text.slice(1);
    return { url, text, title: head.title, summary, links };
  });
}

/** Fetches a documentation page as text. If the page is HTML, its `.md` version is tried. */
export async function fetchPage(client: SourceClient, page: URL): Promise<string> {
  const twin = `${page.origin}${page.pathname}${page.pathname.endsWith('/') ? 'index.html' : ''}.md`;
  const text = await firstOf(client, page.pathname.endsWith('.md') ? [page.href] : [page.href, twin], markdownOf);
  if (text === undefined) throw new HttpError('a page that its llms.txt lists is not there as Markdown');
  return text;
}

function locationOf(
  { name, type, url, digest, files }: z.output<typeof entrySchema>,
  index: string,
): SkillLocation | undefined {
  if (!isSkillName(name)) return undefined;
  const address = parseWebUrl(url, index)?.href;
  if (address && type === 'skill-md') return { type: 'file', url: address, digest, skill: name };
  if (address && type === 'archive') return { type: 'archive', url: address, digest, skill: name };
  return files?.every(isInnerPath)
    ? { type: 'files', url: new URL(`${name}/`, index).href, files, skill: name }
    : undefined;
}

export const vendorDocs: Source = {
  name: 'vendor-docs',
  receives: 'requests for llms.txt, the pages that it lists and the skills index; each site is approved on its own',
  address: (_, need) => need.site,
  whySkipped: 'no site is known; name one with --site <url>',
  sends: (_, site) =>
    `requests for ${codeSpanList([...llmsAddresses(site), ...indexAddresses(site)])}, and no search words`,
  async search(client, need) {
    const own = { source: 'vendor-docs', trust: 'official', publisher: new URL(client.address).host } as const;
    const readIndex = (response: HttpResponse, index: string): SourceOffer[] | undefined =>
      jsonOf(response, indexSchema)?.skills.map((entry) => ({
        ...own,
        kind: 'skill',
        name: entry.name,
        description: entry.description,
        location: locationOf(entry, index),
      }));
    const [skills = [], llms] = await Promise.all([
      client.attempt(() => firstOf(client, indexAddresses(client.address), readIndex)),
      client.attempt(() => fetchLlmsTxt(client)),
    ]);
    // Skills that do not match come last but are kept, since all of a vendor's skills concern its product.
    const offers = [...new Set([...bestMatches(skills, need.topic), ...skills])].slice(0, 3);
    return llms
      ? [...offers, { ...own, kind: 'docs', name: llms.title, description: llms.summary, url: llms.url }]
      : offers;
  },
};
