// Finds a project's own architecture documents, and the paths that each of their headings names.
import { join, posix } from 'node:path';
import { isMap } from '../../observe/stale-sections.ts';
import { folderEntries } from '../../storage/files.ts';
import { blocksOf, splitLines } from '../../util/markdown.ts';
import { compareText } from '../../util/text.ts';
import { plainSource, readableMap } from './sections.ts';

const DOCS_FOLDER = /^(?:docs?|documentation|dev-?docs|\.github)$/i;
const MAX_DOCS_DEPTH = 3;
const MAX_DOCUMENTS = 50;
const MARKDOWN = /\.(?:mdx?|markdown)$/i;
/** Matches a document, without its ending, by its own name or its folder's. */
const ABOUT_ARCHITECTURE =
  /(?:^|[/_. -])architecture(?:[_. -][^/]*|\/[^/]+)?$|(?:^|\/)(?:design|internals|code-?map|codebase|(?:project|code|repo)[_-](?:structure|layout))$/i;
const LINK_TARGET = /\]\(<?([^()\s#>]+)/g;
/** Matches a code span, which may hold a name with spaces, and then any word that could be a path. */
const CODE_SPAN = /`([^`]{1,300})`/g;
const WORD = /[\p{L}\p{N}_@.+/\\-]+/gu;

export interface DocumentedPart {
  title: string;
  document: string;
  /** The line of the heading, counted from 1. */
  line: number;
  /** From the repository's root, in the order in which they are named. */
  paths: string[];
}

/** Lists the headings that name paths. `exists` says whether a path from the root is there. */
export function documentedParts(root: string, exists: (path: string) => boolean): DocumentedPart[] {
  return markdownFiles(root, '.', 0)
    .filter((path) => !isMap(path) && ABOUT_ARCHITECTURE.test(path.replace(MARKDOWN, '')))
    .sort((a, b) => a.split('/').length - b.split('/').length || compareText(a, b))
    .slice(0, MAX_DOCUMENTS)
    .flatMap((document) => partsOf(document, readableMap(root, join(root, document)), exists));
}

/** The Markdown files in the root, and in its folders of docs. Links are not followed. */
function markdownFiles(root: string, folder: string, depth: number): string[] {
  return folderEntries(join(root, folder)).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (!entry.isDirectory()) return entry.isFile() && MARKDOWN.test(entry.name) ? path : [];
    const isDocs = depth === 0 ? DOCS_FOLDER.test(path) || /^architecture$/i.test(path) : entry.name !== 'node_modules';
    return isDocs && depth < MAX_DOCS_DEPTH ? markdownFiles(root, path, depth + 1) : [];
  });
}

function partsOf(document: string, text: string, exists: (path: string) => boolean): DocumentedPart[] {
  const lines = splitLines(text);
  const resolve = (name: string, folders: readonly string[]): string[] => {
    const found = folders.map((folder) => posix.join(folder, name)).find((path) => path !== '.' && exists(path));
    // A link to another page is further reading, and not what the heading describes.
    return found === undefined || MARKDOWN.test(found) ? [] : [found];
  };
  const pathsIn = (line: string, folders: readonly string[]): string[] => [
    ...[...line.matchAll(LINK_TARGET)].flatMap(([, target = '']) =>
      resolve(plainSource(target.replaceAll('%20', ' ')), [posix.dirname(document), '.']),
    ),
    ...namesIn(line).flatMap((name) => resolve(name, folders)),
  ];
  return blocksOf(lines).flatMap(({ title, line, end }) => {
    // Under a heading that names a folder, a bare file name means that folder's file.
    const own = pathsIn(title, ['.']);
    const body = lines.slice(line + 1, end).flatMap((each) => pathsIn(each, [...own, '.']));
    const paths = [...new Set([...own, ...body])];
    return paths.length > 0 ? { title: plainTitle(title), document, line: line + 1, paths } : [];
  });
}

/** The words that look like paths. One with no slash or dot, such as `test`, is too often something else. */
function namesIn(line: string): string[] {
  // A row of a drawn tree is relative to the rows above it, so it would be taken for the wrong file.
  if (/^[\s│|]*(?:[├└]|[|`+]-- )/.test(line)) return [];
  const spans = [...line.matchAll(CODE_SPAN)].map(([, code = '']) => code);
  return [...spans, ...(line.match(WORD) ?? [])]
    .map((name) => name.replace(/\.$/, ''))
    .filter((name) => name.length <= 300 && /[./\\]/.test(name) && !/^[/\\]/.test(name))
    .map(plainSource);
}

function plainTitle(heading: string): string {
  return heading
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/<!--.*?-->|\{#[^{}]*\}|[`*]|^\d+(?:\.\d+)*[.)]? /g, '')
    .trim();
}
