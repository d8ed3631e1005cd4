// Fetches notes on one library: from Context7 at the project's version, or else from the vendor's llms.txt.

import type { Asker } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import { HttpError } from '../../util/http.ts';
import { codeSpan } from '../../util/markdown.ts';
import { context7, fetchContext, findLibrary, keyClause } from '../context7.ts';
import { bestMatches } from '../matching.ts';
import type { Need } from '../needs/need.ts';
import { type Permits, permitsFor } from '../permits.ts';
import { notApproved, type Outcome, outcomeOf, skipped } from '../resolution/outside.ts';
import { reachOf, type Source, spans } from '../source.ts';
import { fetchLlmsTxt, fetchPage, llmsAddresses, vendorDocs } from '../vendor-docs.ts';
import type { Settings } from '../visit.ts';
import { Visit } from '../visit.ts';
import { nearestTag } from './nearest-tag.ts';

const MAX_PAGES = 3;

/** A piece of documentation as it was fetched, not yet made safe to show. */
export interface Excerpt {
  title: string | undefined;
  from: string;
  text: string;
}

export interface Notes {
  source: Source['name'];
  /** Context7's id, or the address of llms.txt. */
  from: string;
  match: 'exact' | 'nearest' | 'unpinned';
  excerpts: Excerpt[];
}

export interface Subject {
  library: string;
  topic: string | undefined;
  version: string | undefined;
  site: Need['site'];
}

export const DOC_SOURCES = [context7, vendorDocs];

/** Runs one `skills docs` search. Each request is approved in turn, since it depends on the previous answer. */
export class NoteSearch {
  readonly outcomes: Outcome[] = [];
  readonly refused: Permits['refused'] = [];
  readonly #project: Project;
  readonly #settings: Settings;
  readonly #ask: Asker | undefined;

  constructor(project: Project, settings: Settings, ask: Asker | undefined) {
    this.#project = project;
    this.#settings = settings;
    this.#ask = ask;
  }

  async find(subject: Subject, only?: Source): Promise<Notes | undefined> {
    const notes = only === vendorDocs ? undefined : await this.#fromContext7(subject);
    return notes ?? (only === context7 ? undefined : this.#fromVendor(subject));
  }

  async #visit<T>(
    source: Source,
    address: string,
    sends: string,
    work: (visit: Visit) => Promise<T>,
  ): Promise<T | undefined> {
    const errand = { ...reachOf(source, address), sends };
    const { granted, refused } = await permitsFor(this.#project, [errand], this.#ask);
    const permit = granted.get(errand);
    const visit = permit && new Visit(permit, address, this.#settings);
    const found = await visit?.attempt(() => work(visit));
    this.refused.push(...refused);
    this.outcomes.push(visit ? outcomeOf(source.name, visit, found !== undefined) : notApproved(source.name, address));
    return found;
  }

  #fromContext7({ library, topic, version }: Subject): Promise<Notes | undefined> {
    const query = topic ?? library;
    const pin = version ? `, then the version ${codeSpan(version)} or the nearest that it has` : '';
    const sends = `the library name ${codeSpan(library)} and the search words ${codeSpan(query)}${pin}${keyClause()}`;
    return this.#visit(context7, this.#settings.context7, sends, async (visit): Promise<Notes> => {
      const found = await findLibrary(visit, library, query);
      if (!found) throw new HttpError('it has no library of that name');
      const nearest = nearestTag(found.versions ?? [], version);
      const {
        id,
        tag,
        infoSnippets = [],
        codeSnippets = [],
      } = await fetchContext(visit, { id: found.id, tag: nearest?.tag }, query);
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

  async #fromVendor({ site, topic }: Subject): Promise<Notes | undefined> {
    if (!site) {
      this.outcomes.push(skipped(vendorDocs));
      return undefined;
    }
    const { origin } = new URL(site);
    const pages = topic ? `, and for up to ${MAX_PAGES} pages that it lists on ${codeSpan(topic)}` : '';
    const first = await this.#visit(
      vendorDocs,
      site,
      `requests for ${spans(llmsAddresses(site))}${pages}`,
      async (visit) => {
        const index = await fetchLlmsTxt(visit);
        if (!index) throw new HttpError('it has no llms.txt; name the documentation site with --site <url>');
        const links = topic ? bestMatches(index.links, topic).slice(0, MAX_PAGES) : [];
        return {
          index,
          links,
          excerpts: await pagesAt(
            visit,
            links.filter(({ url }) => url.origin === origin),
          ),
        };
      },
    );
    if (!first) return undefined;
    const { index, links, excerpts } = first;
    for (const other of new Set(links.map(({ url }) => url.origin).filter((one) => one !== origin))) {
      const there = links.filter(({ url }) => url.origin === other);
      const sends = `requests for ${spans(there.map(({ url }) => url.href))}, or the same in Markdown, to which ${origin} links`;
      excerpts.push(...((await this.#visit(vendorDocs, other, sends, (visit) => pagesAt(visit, there))) ?? []));
    }
    if (excerpts.length === 0) excerpts.push({ title: index.title, from: index.url, text: index.text });
    return { source: 'vendor-docs', from: index.url, match: 'unpinned', excerpts };
  }
}

async function pagesAt(visit: Visit, links: readonly { name: string; url: URL }[]): Promise<Excerpt[]> {
  const excerptOf = async ({ name, url }: (typeof links)[number]): Promise<Excerpt[]> => {
    const text = await visit.attempt(() => fetchPage(visit, url));
    return text ? [{ title: name, from: url.href, text }] : [];
  };
  return (await Promise.all(links.map(excerptOf))).flat();
}
