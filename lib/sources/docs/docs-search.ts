// Fetches notes on one library: from Context7 at the project's version, or else from the vendor's llms.txt.

import type { ApprovalPrompt } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import { HttpError } from '../../util/http.ts';
import { codeSpan } from '../../util/markdown.ts';
import { bestMatches } from '../matching.ts';
import type { Need } from '../needs/need.ts';
import { type Permits, permitsFor } from '../permits.ts';
import { context7, fetchContext, findLibrary, keyClause } from '../providers/context7.ts';
import { fetchLlmsTxt, fetchPage, llmsAddresses, vendorDocs } from '../providers/vendor-docs.ts';
import { notApprovedOutcome, outcomeOf, skippedOutcome } from '../resolution/search-outside.ts';
import { codeSpanList, type Source, type SourceOutcome, sourceOrigins } from '../source.ts';
import { SourceClient, type SourceSettings } from '../source-client.ts';
import { nearestTag } from './nearest-tag.ts';

const MAX_PAGES = 3;

/** A piece of documentation as it was fetched, not yet made safe to show. */
export interface Excerpt {
  title: string | undefined;
  from: string;
  text: string;
}

export interface DocsNotes {
  source: Source['name'];
  /** Context7's id, or the address of llms.txt. */
  from: string;
  match: 'exact' | 'nearest' | 'unpinned';
  excerpts: Excerpt[];
}

export interface DocsQuery {
  library: string;
  topic: string | undefined;
  version: string | undefined;
  site: Need['site'];
}

export const DOC_SOURCES = [context7, vendorDocs];

/** Runs one `skills docs` search. Each request is approved in turn, since it depends on the previous answer. */
export class DocsSearch {
  readonly outcomes: SourceOutcome[] = [];
  readonly refused: Permits['refused'] = [];

  constructor(
    private readonly project: Project,
    private readonly settings: SourceSettings,
    private readonly ask: ApprovalPrompt | undefined,
  ) {}

  async find(subject: DocsQuery, only?: Source): Promise<DocsNotes | undefined> {
    const notes = only === vendorDocs ? undefined : await this.#fromContext7(subject);
    return notes ?? (only === context7 ? undefined : this.#fromVendor(subject));
  }

  async #withClient<T>(
    source: Source,
    address: string,
    sends: string,
    work: (client: SourceClient) => Promise<T>,
  ): Promise<T | undefined> {
    const outbound = { ...sourceOrigins(source, address), sends };
    const { granted, refused } = await permitsFor(this.project, [outbound], this.ask);
    const permit = granted.get(outbound);
    const client = permit && new SourceClient(permit, address, this.settings);
    const found = await client?.attempt(() => work(client));
    this.refused.push(...refused);
    this.outcomes.push(
      client ? outcomeOf(source.name, client, found !== undefined) : notApprovedOutcome(source.name, address),
    );
    return found;
  }

  #fromContext7({ library, topic, version }: DocsQuery): Promise<DocsNotes | undefined> {
    const query = topic ?? library;
    const pin = version ? `, then the version ${codeSpan(version)} or the nearest that it has` : '';
    const sends = `the library name ${codeSpan(library)} and the search words ${codeSpan(query)}${pin}${keyClause()}`;
    return this.#withClient(context7, this.settings.context7, sends, async (client): Promise<DocsNotes> => {
      const found = await findLibrary(client, library, query);
      if (!found) throw new HttpError('it has no library of that name');
      const nearest = nearestTag(found.versions ?? [], version);
      const context = await fetchContext(client, { id: found.id, tag: nearest?.tag }, query);
      const { id, tag, infoSnippets = [], codeSnippets = [] } = context;
      const from = tag ? `${id}/${tag}` : id;
      const excerpts = [
        ...codeSnippets.map(({ codeTitle, codeDescription, codeId, codeList = [] }) => ({
          title: codeTitle,
          from: codeId ?? from,
          text: [codeDescription ?? '', ...codeList.map(({ code }) => code)].join('\n\n'),
        })),
        ...infoSnippets.map(({ breadcrumb, pageId, content }) => ({
          title: breadcrumb,
          from: pageId ?? from,
          text: content,
        })),
      ].filter(({ text }) => text.trim() !== '');
      if (excerpts.length === 0) throw new HttpError('it has nothing on that topic');
      return { source: 'context7', from, match: !tag ? 'unpinned' : nearest?.isExact ? 'exact' : 'nearest', excerpts };
    });
  }

  async #fromVendor({ site, topic }: DocsQuery): Promise<DocsNotes | undefined> {
    if (!site) {
      this.outcomes.push(skippedOutcome(vendorDocs));
      return undefined;
    }
    const { origin } = new URL(site);
    const pages = topic ? `, and for up to ${MAX_PAGES} pages that it lists on ${codeSpan(topic)}` : '';
    const indexRequests = `requests for ${codeSpanList(llmsAddresses(site))}${pages}`;
    const first = await this.#withClient(vendorDocs, site, indexRequests, async (client) => {
      const index = await fetchLlmsTxt(client);
      if (!index) throw new HttpError('it has no llms.txt; name the documentation site with --site <url>');
      const links = topic ? bestMatches(index.links, topic).slice(0, MAX_PAGES) : [];
      const sameOrigin = links.filter(({ url }) => url.origin === origin);
      return { index, links, excerpts: await pagesAt(client, sameOrigin) };
    });
    if (!first) return undefined;
    const { index, links, excerpts } = first;
    for (const other of new Set(links.map(({ url }) => url.origin).filter((one) => one !== origin))) {
      const there = links.filter(({ url }) => url.origin === other);
      const sends = `requests for ${codeSpanList(there.map(({ url }) => url.href))}, or the same in Markdown, to which ${origin} links`;
      excerpts.push(...((await this.#withClient(vendorDocs, other, sends, (client) => pagesAt(client, there))) ?? []));
    }
    if (excerpts.length === 0) excerpts.push({ title: index.title, from: index.url, text: index.text });
    return { source: 'vendor-docs', from: index.url, match: 'unpinned', excerpts };
  }
}

async function pagesAt(client: SourceClient, links: readonly { name: string; url: URL }[]): Promise<Excerpt[]> {
  const excerptOf = async ({ name, url }: (typeof links)[number]): Promise<Excerpt[]> => {
    const text = await client.attempt(() => fetchPage(client, url));
    return text ? [{ title: name, from: url.href, text }] : [];
  };
  return (await Promise.all(links.map(excerptOf))).flat();
}
