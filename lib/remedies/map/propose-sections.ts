// Whole sections that the map lacks, going by what agents read first and by the project's architecture documents.
import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ignoredAmong } from '../../git/ignore-rules.ts';
import { isMap } from '../../observe/stale-sections.ts';
import { leadsOutside } from '../../storage/symlink-guard.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { clip, compareText, oneLine } from '../../util/text.ts';
import { documentedParts } from './architecture-documents.ts';
import type { EarlyReads } from './early-reads.ts';
import { mapText, parseSections, splitSources } from './sections.ts';
import { isOutsideCheckout, SourceLister } from './source-files.ts';
import { WorkBudget } from './work-budget.ts';

export const MIN_READING_SESSIONS = 3;
/** In a long history, a file must also have been read in this share of the sessions. */
const MIN_READING_SHARE = 0.03;
/** A section with more sources than these would be stale most of the time. */
const MAX_READ_SOURCES = 6;
const MAX_DOCUMENTED_SOURCES = 12;
const MAX_TITLE = 100;

const INSTRUCTIONS = /(?:^|\/)(?:(?:CLAUDE|AGENTS?|GEMINI|SKILL)(?:\.\w+)?\.md|\.\w+rules|[^/]*instructions\.md)$/i;
const TOOL_FOLDER =
  /(?:^|\/)(?:\.(?:git|atlas|vibeflow|claude|agents|codex|cursor|gemini|windsurf)|\.github\/(?:skills|agents|prompts|instructions)|node_modules)(?:\/|$)/i;
const LOCK_FILE =
  /(?:\.lock[b]?|\.lockfile|[-.]lock\.\w+|(?:^|\/)(?:go(?:\.work)?\.sum|npm-shrinkwrap\.json|Package\.resolved))$/i;

/** A section as `map suggest --json` shows it. Fields may be added, never removed or changed. */
export interface ProposedSection {
  title: string;
  sources: string[];
  basis: 'reading' | 'document';
  /** The sessions that read one of its files before their first edit. */
  sessions: number;
  /** For the basis `document`, where its heading is. */
  document?: { file: string; line: number };
}

export async function proposeSections(
  root: string,
  reads: EarlyReads,
  sessionCount: number,
): Promise<ProposedSection[]> {
  const lister = new SourceLister(root, new WorkBudget());
  const filesIn = async (sources: readonly string[]): Promise<string[]> =>
    (await Promise.all(sources.map((source) => lister.list(source).catch(() => ({ files: [] }))))).flatMap(
      ({ files }) => files,
    );
  const existing = parseSections(mapText(root));
  const covered = new Set(await filesIn(existing.flatMap(({ sources }) => sources)));
  const sessionsOf = (files: readonly string[]): number =>
    new Set(files.flatMap((file) => [...(reads.get(file) ?? [])])).size;

  const least = Math.max(MIN_READING_SESSIONS, sessionCount * MIN_READING_SHARE);
  const oftenRead = [...reads.keys()]
    .filter((file) => sessionsOf([file]) >= least && !covered.has(file) && sourceKind(root, file) === 'file')
    .sort((a, b) => sessionsOf([b]) - sessionsOf([a]) || compareText(a, b));
  const parts = documentedParts(root, (path) => sourceKind(root, path) !== undefined);
  const named = [...oftenRead, ...parts.flatMap(({ paths }) => paths)];
  const ignored = new Set(ignoredAmong(root, named).map(({ path }) => path));

  const proposals = groupsOf(oftenRead.filter((file) => !ignored.has(file)))
    .map((group): ProposedSection => ({ ...group, basis: 'reading', sessions: sessionsOf(group.sources) }))
    .sort((a, b) => b.sessions - a.sessions || compareText(a.title, b.title));
  for (const { title, document, line, paths } of parts) {
    const sources: string[] = [];
    for (const path of paths)
      if (
        sources.length < MAX_DOCUMENTED_SOURCES &&
        !ignored.has(path) &&
        (await filesIn([path])).some((file) => !covered.has(file))
      )
        sources.push(path);
    const isKnown = existing.some(({ key }) => key.toLowerCase() === title.toLowerCase());
    if (sources.length === 0 || isKnown || proposals.some((other) => other.sources.join() === sources.join())) continue;
    const sessions = sessionsOf(await filesIn(sources));
    proposals.push({ title, sources, basis: 'document', sessions, document: { file: document, line } });
  }
  return withUsableTitles(
    proposals,
    existing.map(({ key }) => key),
  );
}

/** What is at a path that a section could describe. Undefined if nothing is, or if it is no part of the project's code. */
function sourceKind(root: string, path: string): 'file' | 'folder' | undefined {
  if (isOutsideCheckout(path) || isMap(path) || [INSTRUCTIONS, TOOL_FOLDER, LOCK_FILE].some((kind) => kind.test(path)))
    return undefined;
  const canBeWritten = splitSources(path)[0] === path && path === oneLine(path) && !path.includes('-->');
  const stats = ignoreErrors(() =>
    canBeWritten && !leadsOutside(join(root, path)) ? lstatSync(join(root, path)) : undefined,
  );
  return stats?.isFile() ? 'file' : stats?.isDirectory() ? 'folder' : undefined;
}

type Group = Pick<ProposedSection, 'title' | 'sources'>;

function groupedBy(files: readonly string[], keyOf: (file: string) => string): [key: string, files: string[]][] {
  const groups = new Map<string, string[]>();
  for (const file of files) groups.set(keyOf(file), [...(groups.get(keyOf(file)) ?? []), file]);
  return [...groups];
}

/** Groups files by folder, and those of a crowded folder by the first word of their names. The most read come first. */
function groupsOf(files: readonly string[]): Group[] {
  const firstWord = (file: string): string =>
    /[A-Z]?[^\W_A-Z]+|[A-Z]+/.exec(posix.basename(file))?.[0].toLowerCase() ?? '';
  return groupedBy(files, posix.dirname).flatMap(([folder, inFolder]) => {
    const title = folder === '.' ? 'Top-level files' : folder;
    const isCrowded = inFolder.length > MAX_READ_SOURCES;
    const families = groupedBy(isCrowded ? inFolder : [], firstWord).filter(
      ([word, family]) => word && family.length > 2,
    );
    const rest = inFolder.filter((file) => !families.some(([, family]) => family.includes(file)));
    return [
      ...families.map(([word, sources]) => ({ title: `${title}: ${sharedStem(sources) || word}`, sources })),
      { title, sources: rest },
    ]
      .filter(({ sources }) => sources.length > 0)
      .map((group) => ({ ...group, sources: group.sources.slice(0, MAX_READ_SOURCES) }));
  });
}

/** The words that all these files' names start with, such as `manual_commit`. */
function sharedStem(files: readonly string[]): string {
  const [first = [], ...others] = files.map((file) => posix.parse(file).name.split(/(?=[_.-])/));
  const differsAt = first.findIndex((word, at) => others.some((words) => words[at] !== word));
  return (differsAt === -1 ? first : first.slice(0, differsAt)).join('');
}

/** Makes each title one that `map add` accepts, and that no other section has. */
function withUsableTitles(proposals: readonly ProposedSection[], existing: readonly string[]): ProposedSection[] {
  const taken = new Set(existing.map((title) => title.toLowerCase()));
  return proposals.map((proposal) => {
    const [first = ''] = proposal.sources;
    const usable = (text: string): string =>
      clip(oneLine(text.replace(/<!--|-->|\[stale\]|#/gi, ' ')).replace(/^[- ]+/, ''), MAX_TITLE);
    const plain = usable(proposal.title) || usable(first);
    let title = plain;
    for (let repeat = 1; taken.has(title.toLowerCase()); repeat++)
      title =
        repeat === 1
          ? usable(`${plain}: ${posix.basename(proposal.document?.file ?? first).replace(/\.\w+$/, '')}`)
          : `${plain} ${repeat}`;
    taken.add(title.toLowerCase());
    return { ...proposal, title };
  });
}
