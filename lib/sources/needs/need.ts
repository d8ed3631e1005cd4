// Builds needs. A need is a few search words, with the project's dependencies that those words name.

import { wordsOf } from '../../library/lint/collection.ts';
import type { Project } from '../../project/project.ts';
import { UserError } from '../../util/errors.ts';
import { parseWebUrl } from '../../util/lenient-schemas.ts';
import { quoted } from '../../util/quoted.ts';
import { redact } from '../../util/redact.ts';
import { oneLine } from '../../util/text.ts';
import { type Dependency, readDependencies } from './dependencies.ts';
import { searchName, shortName } from './names.ts';

const MAX_NEED_CHARACTERS = 120;
const MAX_DERIVED_NEEDS = 12;
/** Sites that do not count as a vendor's own: a homepage there is a README, and their llms.txt is not the vendor's. */
const CODE_HOST = /^(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|npmjs\.(?:com|org))$/;

export interface Need {
  /** The search words that sources are sent, with secrets redacted. */
  text: string;
  /** The words that names and descriptions are matched against locally. */
  topic: string;
  /** The dependencies that the words name, closest match first. */
  dependencies: Dependency[];
  /** The vendor's website, if one is known. */
  site?: string | undefined;
  isDerived?: boolean;
}

interface Needs {
  needs: Need[];
  /** What was left out or could not be read. */
  notes: string[];
}

/** Checks and redacts search words. Sources keep what they are sent, so long or multi-line text is refused. */
export function checkedSearchText(words: readonly string[]): string {
  const typed = words.join(' ').trim();
  if (typed.length > MAX_NEED_CHARACTERS || /[\r\n]/.test(typed))
    throw new UserError(
      `Give a few search words, on one line of at most ${MAX_NEED_CHARACTERS} characters. Prompts and code are never sent to a source.`,
    );
  if (wordsOf(typed).length === 0) throw new UserError('That holds no word to search for. Name a library or a task.');
  return redact(oneLine(typed));
}

function siteAt(url: URL): string {
  return url.origin + url.pathname.replace(/\/(?:llms\.txt|index\.html?)?$/, '');
}

export function typedSite(typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  const url = typed.length <= 300 ? parseWebUrl(typed) : undefined;
  if (url) return siteAt(url);
  throw new UserError(
    `${quoted(redact(typed.slice(0, 300)))} is not a site. Give an http or https address with no password, as in https://react.dev.`,
  );
}

function homeSite(dependency: Dependency | undefined): string | undefined {
  const url = parseWebUrl(dependency?.homepage);
  return url && url.href.length <= 300 && !CODE_HOST.test(url.host) ? siteAt(url) : undefined;
}

/** Normalises a name, so that "Next.js" matches `next` and "React Router" matches `react-router`. */
function folded(name: string): string {
  return wordsOf(name)
    .join('')
    .replace(/(?<=..)js$/, '');
}

/** Builds the need for words that the user typed. With `isWhole`, the text is one library's name and is not split. */
export function typedNeed(project: Project, text: string, site?: string, isWhole = false): Needs & { needs: [Need] } {
  const words = isWhole ? [text] : text.split(/[\s,]+/).map((word) => word.replace(/(?<=.)@.*/, ''));
  const phrases = new Set(
    words.flatMap((_, at) => [1, 2, 3].map((size) => folded(words.slice(at, at + size).join(' ')))),
  );
  const isNamed = (name: string): boolean => phrases.has(folded(name));
  const isCalled = (name: string): boolean => isNamed(name) || isNamed(shortName(name));
  const { dependencies: all, unreadable } = readDependencies(project.checkout.root, process.cwd(), isCalled);
  const known = all.filter(({ isPrivate }) => !isPrivate);
  const named = known.filter(({ name }) => isNamed(name));
  // "react" means react itself where the project has it, and not @sentry/react too.
  const dependencies = (named.length > 0 ? named : known).sort((a, b) => b.name.length - a.name.length);
  return { needs: [{ text, topic: text, dependencies, site: site ?? homeSite(dependencies[0]) }], notes: unreadable };
}

/**
 * Builds a need for each of the first few public dependencies. Runtime ones come before development tools, and
 * ecosystems alternate so that none crowds out another.
 */
export function derivedNeeds(project: Project): Needs {
  const { dependencies, unreadable } = readDependencies(project.checkout.root, process.cwd(), () => true);
  const turns = new Map<string, number>();
  const ranked = dependencies
    .filter(({ isPrivate, name }) => !isPrivate && redact(name) === name)
    .map((dependency) => {
      const queue = `${dependency.ecosystem} ${dependency.isDev}`;
      const turn = turns.get(queue) ?? 0;
      turns.set(queue, turn + 1);
      return { dependency, turn };
    })
    .sort((a, b) => Number(a.dependency.isDev) - Number(b.dependency.isDev) || a.turn - b.turn);
  const needs = ranked.slice(0, MAX_DERIVED_NEEDS).map(({ dependency }) => ({
    text: dependency.name,
    topic: searchName(dependency.name),
    dependencies: [dependency],
    site: homeSite(dependency),
    isDerived: true,
  }));
  const rest =
    ranked.length > needs.length
      ? [`These are ${needs.length} of ${ranked.length} dependencies. Name another to resolve it.`]
      : [];
  return { needs, notes: [...unreadable, ...rest] };
}
