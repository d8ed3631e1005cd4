// Plans the writing of one section of the map. No byte outside it changes.

import type { Project } from '../../project/project.ts';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import { UserError } from '../../util/errors.ts';
import { appendBlock, blocksOf, editLines, openFence, replaceLines, splitLines } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine } from '../../util/text.ts';
import {
  bodyLines,
  DEFAULT_MAP_PATH,
  findMap,
  type MapSection,
  parseSections,
  readMap,
  STARTER_MAP,
  splitSources,
  takeMarkers,
  withTags,
} from './sections.ts';
import { SourceHasher, type SourcesHash } from './source-hashes.ts';
import { refuseDamagedMap, swallowedSections } from './swallowed-sections.ts';

export const MAX_SECTION_BYTES = 64 * 1024;

export interface SectionEdit {
  title: string;
  /** The section's new Markdown. If it is left out, the section keeps its text. */
  text?: string;
  /** The sources, separated by commas. If left out, they come from the text's markers, or stay as they are. */
  sources?: string;
}

interface PlannedSection {
  changes: FileChange[];
  title: string;
  stamp: SourcesHash;
}

export function sectionNamed(sections: readonly MapSection[], typed: string): MapSection | undefined {
  const title = oneLine(typed).replace(/^#+ | ?\[stale\]$/gi, '');
  const fold = (text: string): string => oneLine(text).toLowerCase();
  return sections.find(({ key }) => key === title) ?? sections.find(({ key }) => fold(key) === fold(title));
}

export async function planSection(project: Project, edit: SectionEdit): Promise<PlannedSection> {
  const { root } = project.checkout;
  const file = findMap(root) ?? project.tracked(DEFAULT_MAP_PATH);
  const map = readMap(root, file) ?? Buffer.from(STARTER_MAP);
  refuseDamagedMap(map.toString('utf8'));
  const sections = parseSections(map.toString('utf8'));
  const section = sectionNamed(sections, edit.title);
  const title = section?.title ?? checkedTitle(edit.title);
  if (!section && edit.text === undefined)
    throw new UserError(`Give the text of ${quoted(title)} with --text, with --text-file or on standard input.`);

  const lines = splitLines(map.toString('utf8'));
  const oldBody = section ? bodyLines(lines, section) : [];
  const written = takeMarkers(edit.text === undefined ? oldBody : bodyOf(edit.text, title));
  const given = edit.sources === undefined ? written.sources : splitSources(edit.sources);
  const sources = given.length > 0 ? given : (section?.sources ?? []);
  if (edit.text !== undefined && written.lines.length === 0) throw new UserError('The text of the section is empty.');
  const stamp = await stampFor(root, sources);
  const body = [`<!-- sources: ${sources.join(', ')} -->`, `<!-- sources-hash: ${stamp.hash} -->`, ...written.lines];

  let after = appendBlock(map, [`## ${title}`, ...body]);
  if (section) {
    const bodyStart = section.end - oldBody.length;
    const textEnd = lines.slice(0, section.end).findLastIndex((line) => line.trim() !== '') + 1;
    const withoutMarkers = (heading: string): string => heading.replace(/ ?<!--\s*sources?(?:-hash)?\s*:.*?-->/gi, '');
    after = editLines(withTags(map, new Map([[section.line, false]])), new Map([[section.line, withoutMarkers]]));
    after = replaceLines(after, bodyStart, Math.max(bodyStart, textEnd), body);
  }
  const reread = parseSections(`${after.toString('utf8')}\n\n# End`);
  // Counting sections is not enough to find an open fence, since a fence further down can close it.
  const isOpen = openFence(body) || swallowedSections(after.toString('utf8')).length > 0;
  if (isOpen || reread.length !== sections.length + (section ? 1 : 2))
    throw new UserError('The text, or the map above it, leaves a code fence open. Close it and try again.');
  return { changes: changeTo(file, after), title, stamp };
}

function checkedTitle(typed: string): string {
  const title = oneLine(typed).replace(/^#+ /, '');
  if (title === '' || title.length > 120 || /<!--|-->|\[stale\]|#$/i.test(title))
    throw new UserError('A title is one line of at most 120 characters, with no comment and no [STALE] tag.');
  return title;
}

/** Splits the text into lines, dropping the section's own heading. Throws if the text holds any other heading. */
function bodyOf(text: string, title: string): string[] {
  const lines = splitLines(text.trim());
  const [first] = parseSections(lines.join('\n'));
  const isOwnHeading = first?.line === 0 && lines[0]?.startsWith('#') && sectionNamed([first], title);
  const body = lines.slice(isOwnHeading ? 1 : 0);
  const heading = blocksOf(['', ...body])[0];
  if (heading)
    throw new UserError(
      `The text holds the heading ${quoted(heading.title)}, which would start another section. Write one section at a time.`,
    );
  return body;
}

async function stampFor(root: string, sources: readonly string[]): Promise<SourcesHash> {
  if (sources.length === 0)
    throw new UserError('Name the files that the section describes, as in --sources src/auth.ts,src/session/');
  const unwritable = sources.find((source) => source.includes('-->') || source !== oneLine(source));
  if (unwritable) throw new UserError(`${quoted(unwritable)} cannot be written as a source. Name its folder instead.`);
  const stamp = await new SourceHasher(root).hashOf(sources);
  const { missing } = stamp;
  if (missing.length > 0)
    throw new UserError(
      `Nothing matches ${missing.map((source) => quoted(source)).join(', ')}. Give --sources, with paths from the repository's root.`,
    );
  return stamp;
}
