// Searches Context7 for documentation by library and version, and for skills in its deprecated skill index.
import * as z from 'zod/mini';
import { HttpError, type HttpResponse } from '../../util/http.ts';
import { listOfValid, optionalIfValid, optionalText } from '../../util/lenient-schemas.ts';
import { codeSpan } from '../../util/markdown.ts';
import { nearestTag } from '../docs/nearest-tag.ts';
import { fromGithubPage } from '../github-location.ts';
import { hasAllKeywords, keywordsOf } from '../matching.ts';
import { searchName } from '../needs/names.ts';
import type { Need } from '../needs/need.ts';
import { codeSpanList, type Source, type SourceOffer, searchWords } from '../source.ts';
import { bodyOf, failureOf, jsonOf, type SourceClient } from '../source-client.ts';
import { shownLine } from '../untrusted-text.ts';

const MAX_MOVES = 3;
const libraryId = z.string().check(z.regex(/^(?:\/[\w.@+-]{1,100}){2,4}$/));

const librariesSchema = z.object({
  results: listOfValid(
    z.object({
      id: libraryId,
      title: optionalText,
      description: optionalText,
      state: optionalText,
      versions: optionalIfValid(listOfValid(z.string().check(z.regex(/^[\w.@+-]{1,100}$/)))),
    }),
  ),
});
// The response's `rules` field is not read, because it holds a third party's instructions to the agent.
const contextSchema = z.object({
  codeSnippets: optionalIfValid(
    listOfValid(
      z.object({
        codeTitle: optionalText,
        codeDescription: optionalText,
        codeId: optionalText,
        codeList: optionalIfValid(listOfValid(z.object({ code: z.string() }))),
      }),
    ),
  ),
  infoSnippets: optionalIfValid(
    listOfValid(z.object({ content: z.string(), pageId: optionalText, breadcrumb: optionalText })),
  ),
});
const skillsSchema = z.object({
  results: listOfValid(
    z.object({ name: z.string(), description: optionalText, url: optionalText, project: optionalText }),
  ),
});
const errorSchema = z.object({ error: optionalText, redirectUrl: optionalIfValid(libraryId) });

type Library = z.output<typeof librariesSchema>['results'][number];

function apiKey(): string | undefined {
  return process.env.CONTEXT7_API_KEY?.trim() || undefined;
}

export function keyClause(): string {
  return apiKey() ? ', with your CONTEXT7_API_KEY' : '';
}

async function ask(client: SourceClient, path: string, query: Record<string, string>): Promise<HttpResponse> {
  const key = apiKey();
  // The key is checked here, because the HTTP client's error for a bad header would print it.
  if (key && /[^!-~]/.test(key)) throw new HttpError('CONTEXT7_API_KEY holds characters that no key has; set it again');
  return client.get(client.url(path, query), key ? { authorization: `Bearer ${key}` } : undefined);
}

function answerOf<T>(response: HttpResponse, schema: z.ZodMiniType<T>): T {
  if (response.status === 200) return bodyOf(response, schema);
  const known: Record<number, string> = {
    202: 'it is still indexing this library (202); try again later',
    401: apiKey() ? 'it refused CONTEXT7_API_KEY (401); check the key' : 'it wants a key (401); set CONTEXT7_API_KEY',
    402: "the key's spending limit is reached (402); raise it, or unset CONTEXT7_API_KEY",
  };
  const code = jsonOf(response, errorSchema)?.error;
  const detail = code && response.status !== 429 ? `: ${codeSpan(shownLine(code, 40))}` : '';
  throw new HttpError(known[response.status] ?? failureOf(response).message + detail);
}

async function searchLibraries(client: SourceClient, libraryName: string, query: string): Promise<Library[]> {
  const response = await ask(client, 'libs/search', { libraryName, query });
  if (response.status === 404 && jsonOf(response, errorSchema)?.error) return [];
  return answerOf(response, librariesSchema).results.filter(({ state }) => state !== 'delete' && state !== 'error');
}

/** Finds the library whose id or title matches the name. Context7's top result may be an unrelated library. */
export async function findLibrary(client: SourceClient, name: string, query: string): Promise<Library | undefined> {
  const libraries = await searchLibraries(client, name, query);
  const short = searchName(name);
  const fold = (text = ''): string => keywordsOf(text).join('');
  return (
    libraries.find(({ id, title }) => [title, id.split('/')[2]].some((own) => fold(own) === fold(short))) ??
    libraries.find(({ id, title }) => hasAllKeywords({ name: id, description: title }, short))
  );
}

/** Fetches snippets, with the id and tag that served them, since a library can move and a listed tag can be gone. */
export async function fetchContext(
  client: SourceClient,
  wanted: { id: string; tag?: string | undefined },
  query: string,
) {
  let { id, tag } = wanted;
  for (let moves = 0; moves <= MAX_MOVES; moves++) {
    const response = await ask(client, 'context', { libraryId: tag ? `${id}/${tag}` : id, query, type: 'json' });
    const { error, redirectUrl } = (response.status !== 200 && jsonOf(response, errorSchema)) || {};
    if (response.status === 301 && redirectUrl) id = redirectUrl.split('/', 3).join('/');
    else if (error === 'tag_not_found' && tag) tag = undefined;
    else return { id, tag, ...answerOf(response, contextSchema) };
  }
  throw new HttpError(`the library moved more than ${MAX_MOVES} times`);
}

function libraryNameFor({ dependencies, text }: Need): string {
  return dependencies[0]?.name ?? text;
}

async function docsFor(client: SourceClient, need: Need): Promise<SourceOffer[]> {
  const libraries = await searchLibraries(client, libraryNameFor(need), need.text);
  return libraries.slice(0, 2).map(({ id, description, state = 'finalized', versions = [] }) => ({
    source: 'context7',
    kind: 'docs',
    trust: 'indexed',
    name: id,
    description,
    version: nearestTag(versions, need.dependencies[0]?.version)?.tag,
    notes: state === 'finalized' ? [] : ['still being indexed'],
  }));
}

async function skillsFor(client: SourceClient, { text }: Need): Promise<SourceOffer[]> {
  const { results } = await client.json(client.url('skills', { query: text }), skillsSchema);
  return results.slice(0, 3).map(({ name, description, url, project }) => ({
    source: 'context7',
    kind: 'skill',
    trust: 'indexed',
    name,
    description,
    url,
    publisher: project,
    location: fromGithubPage(client.settings, url),
  }));
}

export const context7: Source = {
  name: 'context7',
  receives: 'search words, library names and versions, and CONTEXT7_API_KEY if it is set',
  address: (settings) => settings.context7,
  sends(needs) {
    const names = needs.filter((need) => libraryNameFor(need) !== need.text).map(libraryNameFor);
    return `${searchWords(needs)}${names.length > 0 ? ` and the library name ${codeSpanList(names)}` : ''}${keyClause()}`;
  },
  async search(client, need) {
    const [skills = [], docs = []] = await Promise.all([
      client.attempt(
        () => skillsFor(client, need),
        () => client.notes.add('its skill index, which it has deprecated, gave nothing'),
      ),
      client.attempt(() => docsFor(client, need)),
    ]);
    return [...skills, ...docs];
  },
};
