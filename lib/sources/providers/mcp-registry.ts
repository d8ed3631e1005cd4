// Searches the MCP registry. It lists servers, not skills, and is barely moderated.
import * as z from 'zod/mini';
import { listOfValid, optionalIfValid, optionalText } from '../../util/lenient-schemas.ts';
import { bestMatches, keywordsOf } from '../matching.ts';
import type { Need } from '../needs/need.ts';
import { codeSpanList, type Source, type SourceOffer } from '../source.ts';
import type { SourceClient } from '../source-client.ts';

const MAX_PAGES = 3;
const PAGE_SIZE = 100;

const activeServer = z.object({
  server: z.object({
    name: z.string(),
    description: optionalText,
    version: optionalText,
    websiteUrl: optionalText,
    repository: optionalIfValid(z.object({ url: optionalText })),
  }),
  _meta: z.object({ 'io.modelcontextprotocol.registry/official': z.object({ status: z.literal('active') }) }),
});
const pageSchema = z.object({
  servers: listOfValid(activeServer),
  metadata: optionalIfValid(z.object({ nextCursor: optionalText })),
});

/** Picks up to three keywords to search for one by one, because the registry only matches substrings of a name. */
function wordsFor({ topic }: Need): string[] {
  return keywordsOf(topic).slice(0, 3);
}

async function serversNamed(client: SourceClient, search: string): Promise<SourceOffer[]> {
  const offers: SourceOffer[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const url = client.url('v0.1/servers', { search, version: 'latest', limit: String(PAGE_SIZE), cursor });
    const page = await client.attempt(() => client.json(url, pageSchema));
    for (const { server } of page?.servers ?? []) {
      const { name, description, version } = server;
      const url = server.repository?.url ?? server.websiteUrl;
      offers.push({ source: 'mcp-registry', kind: 'mcp-server', trust: 'unreviewed', name, description, version, url });
    }
    cursor = page?.metadata?.nextCursor;
    if (!cursor) return offers;
  }
  client.notes.add(`only its first ${MAX_PAGES} pages were read`);
  return offers;
}

export const mcpRegistry: Source = {
  name: 'mcp-registry',
  receives: 'up to three search words for each need',
  address: (settings) => settings.mcpRegistry,
  sends: (needs) => `the search words ${codeSpanList(needs.flatMap(wordsFor))}`,
  async search(client, need) {
    const found = (await Promise.all(wordsFor(need).map((word) => serversNamed(client, word)))).flat();
    return bestMatches([...new Map(found.map((offer) => [offer.name, offer])).values()], need.topic).slice(0, 3);
  },
};
