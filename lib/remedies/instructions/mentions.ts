// Finds where a file's lines name a path, a script, a flag, a program, a skill or a command.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { folderGovernedBy } from '../../hosts/instruction-paths.ts';
import type { NamedThing } from '../../pain/kinds/definition.ts';
import { traitsFor } from '../../pain/repairs/repair.ts';
import { baseName, parentOf } from '../../util/portable-path.ts';
import { anyOf } from '../../util/text.ts';
import { isScriptDefined } from '../lessons/find-script.ts';
import type { InstructionFile, Instructions } from './instruction-files.ts';
import { type Line, linesOf, toBytes } from './lines.ts';
import { treeEntries } from './tree-entries.ts';

export interface Mention {
  /** The line's index, and the place of the word in it. */
  line: number;
  start: number;
  end: number;
  /** What should stand there, where that is certain. */
  replacement?: string;
}

/** A way to spell the thing. The pattern's first group is the word. */
interface Spelling {
  pattern: string;
  isCodeOnly?: boolean;
  /** Whether the word is right as it stands in the line with this index. */
  isExcused?(line: number): boolean;
  replacement?(match: string, line: string): string | undefined;
}

/** Longer lines are data, not instructions. */
const MAX_LINE_LENGTH = 4000;
/** So is a file that names one thing more often than this. */
const MAX_MENTIONS = 500;
const LINES_AROUND = 3;
const START = String.raw`(?<![\w./~$-])`;
const END = String.raw`(?![\w/*-]|[.:]\w)`;
const PACKAGE_RUNNER = '(?:npm|pnpm|yarn|bun)';
const OTHER_FOLDER = /\bcd |\s(?:-[CwF]|--(?:filter|workspaces?|prefix|cwd|dir))\b/;
const ABOUT_WRAPPING = /\b(?:prefix\w*|prepend\w*|in front of|(?:all|every) (?:\w+ )?commands?)\b/i;

function literal(words: string): string {
  return anyOf([toBytes(words)]).replaceAll(' ', ' +');
}

export function mentionsIn(file: InstructionFile, thing: NamedThing, instructions: Instructions): Mention[] {
  const cue = thing.sort === 'path' ? undefined : (thing.program ?? thing.word).split(' ')[0];
  const cues = cue && thing.sort !== 'script' ? [cue] : thing.word.split('/');
  if (!cues.some((text) => file.bytes.includes(text))) return [];
  const lines = linesOf(file);
  const found = [
    ...spellingsOf(thing, file, instructions).flatMap((spelling) => matchesOf(spelling, lines)),
    ...(thing.sort === 'path' && file.owner !== 'user' ? treeMentions(thing, file, instructions) : []),
  ];
  if (thing.sort === 'argument' && found.length === 0) return wrappingAdvice(thing, lines);
  const isNew = (mention: Mention, at: number): boolean =>
    found.findIndex(({ line, start, end }) => line === mention.line && start < mention.end && mention.start < end) ===
    at;
  return found
    .filter((mention, at) => isNew(mention, at) && (mention.replacement || isUnrepaired(thing, lines, mention.line)))
    .flatMap((mention) => {
      if (!namesReplacement(mention, lines)) return mention;
      // Whatever its language, a line with both paths tells of the move. Both scripts may be items of one list.
      return thing.sort === 'path' ? [] : { ...mention, replacement: undefined };
    })
    .sort((a, b) => a.line - b.line || a.start - b.start);
}

function matchesOf({ pattern, isCodeOnly, isExcused, replacement }: Spelling, lines: readonly Line[]): Mention[] {
  const expression = new RegExp(pattern, 'gd');
  const found = lines.flatMap(({ text, place }, line) =>
    [...(text.length > MAX_LINE_LENGTH ? '' : text).matchAll(expression)].flatMap((match) => {
      const [start = 0, end = 0] = match.indices?.[1] ?? [];
      const isCode = place === 'code' || text.slice(0, start).split('`').length % 2 === 0;
      return isCode || !isCodeOnly ? { line, start, end, replacement: replacement?.(match[0], text) } : [];
    }),
  );
  return found.slice(0, MAX_MENTIONS).filter(({ line }) => !isExcused?.(line));
}

/** Whether the line has the replacement already, so that a correction would make it say the same thing twice. */
function namesReplacement({ line, replacement }: Mention, lines: readonly Line[]): boolean {
  if (replacement === undefined) return false;
  const lead = /^[a-z]+$/i.test(replacement) ? String.raw`(?:\x60|\b(?:make|just|${PACKAGE_RUNNER}(?: run)?) )` : START;
  return new RegExp(String.raw`${lead}(?<!\w:)(?:\./)?${literal(replacement)}${END}`).test(lines[line]?.text ?? '');
}

function spellingsOf(thing: NamedThing, file: InstructionFile, instructions: Instructions): Spelling[] {
  const [word, program] = [literal(thing.word), literal(thing.program ?? '')];
  const isShared = file.owner === 'user';
  switch (thing.sort) {
    // The user's own file speaks of every project, so what one of them lacks proves nothing about it.
    case 'path':
      return isShared ? [] : pathSpellings(thing, file, instructions);
    case 'script':
      return isShared ? [] : scriptSpellings(thing, file, instructions);
    case 'argument': {
      const between = thing.word.startsWith('-') ? String.raw`(?: +[^\s\x60|&;#]+){0,12}?` : '';
      return [{ pattern: `${START}${program}${between} +(${word})${END}`, replacement: () => thing.replacement }];
    }
    case 'program':
    case 'command':
      return [{ pattern: String.raw`(?:^|[\x60$;|&]) *(${word})${END}`, isCodeOnly: true }];
    case 'skill':
      return [`${START}/(${word})${END}`, ...namedAs('[Ss]kill', word)].map((pattern) => ({ pattern }));
    case 'agent':
      return namedAs('(?:[Ss]ub-?)?[Aa]gent(?:_type)?', word).map((pattern) => ({ pattern }));
  }
}

/** Matches "the `x` skill" and "skill: x". */
function namedAs(noun: string, word: string): string[] {
  const mark = String.raw`[\x60"'*]`;
  return [`${START}(${word})${mark}* ${noun}\\b`, `\\b${noun}(?: ?[:=(] ?${mark}*| ${mark}+)(${word})${END}`];
}

/** A path may be written whole, from the file's own folder, by its last parts, or by a missing folder above it. */
function pathSpellings(
  { word, replacement }: NamedThing,
  file: InstructionFile,
  instructions: Instructions,
): Spelling[] {
  const exists = (...parts: string[]): boolean => existsSync(join(instructions.root, ...parts));
  const homes = [...new Set(['.', folderGovernedBy(file.name), parentOf(file.name)])];
  const parts = word.split('/');
  const target = replacement && exists(replacement) ? replacement : undefined;
  const endings = parts.flatMap((_, at) => {
    const [base, spelled] = [parts.slice(0, at).join('/') || '.', parts.slice(at).join('/')];
    if (at === parts.length - 1 && !homes.includes(base)) return [];
    const isLocal = homes.includes(base) || target?.startsWith(`${base}/`);
    return { spelled, use: target && (isLocal ? posix.relative(base, target) : target) };
  });
  const missingFolders = parts
    .map((_, at) => parts.slice(0, at).join('/'))
    .filter((folder) => folder.includes('/') && !exists(folder))
    .map((spelled) => ({ spelled, use: undefined }));
  const namesAnother = (spelled: string): boolean =>
    homes.some((home) => exists(home, spelled)) ||
    instructions
      .checkoutPaths()
      .some((path) => `/${path}/`.includes(`/${spelled}/`) && !(target && `${path}/`.startsWith(`${target}/`)));
  // A Markdown link starts from the file's own folder.
  const fromFile = (path: string): string => posix.relative(parentOf(file.name), path);
  const links = fromFile(word).startsWith('../') ? [{ spelled: fromFile(word), use: target && fromFile(target) }] : [];
  return [...endings, ...missingFolders]
    .filter(({ spelled }) => file.bytes.includes(spelled) && !namesAnother(spelled))
    .concat(links)
    .flatMap(({ spelled, use }): Spelling[] => {
      const opening = String.raw`${START}(?:\./)?(${literal(spelled)})`;
      // A bare word such as `docs` is a path only with a slash, or alone in a code span.
      const ending = /[./]/.test(spelled)
        ? String.raw`/?(?![\w/*-]|\.\w)`
        : String.raw`(?:/(?![\w*])|(?<=\x60${literal(spelled)})\x60)`;
      const whole = { pattern: opening + ending, replacement: () => use };
      const isFolder = endings.some((each) => each.spelled === spelled) && !baseName(spelled).includes('.');
      return isFolder ? [whole, { pattern: String.raw`${opening}/[\w*]`, isCodeOnly: true }] : [whole];
    });
}

/** Finds a path in a directory tree. Its entry is corrected only if the replacement belongs in the same place. */
function treeMentions({ word, replacement }: NamedThing, file: InstructionFile, { root }: Instructions): Mention[] {
  if (!file.bytes.includes(baseName(word))) return [];
  const home = folderGovernedBy(file.name);
  return treeEntries(linesOf(file)).flatMap(({ folders, name, ...place }) => {
    if (baseName(name.replace(/\/$/, '')) !== baseName(word)) return [];
    // A tree's first line is often the project's name, and no folder in it.
    const isNamed = !existsSync(join(root, home, folders[0] ?? '')) && !existsSync(join(root, folders[0] ?? ''));
    const folder = [folders, ...(isNamed ? [folders.slice(1)] : [])]
      .flatMap((path) => [posix.join(home, ...path, '.'), posix.join(...path, '.')])
      .find((path) => posix.join(path, name, '.') === word);
    if (folder === undefined) return [];
    const fits = replacement && parentOf(replacement) === parentOf(word) && existsSync(join(root, replacement));
    return { ...place, replacement: fits ? posix.relative(folder, replacement) : undefined };
  });
}

/** A script is dead only if the manifest beside the file lacks it. One that another package defines is not corrected. */
function scriptSpellings(thing: NamedThing, file: InstructionFile, instructions: Instructions): Spelling[] {
  const [runner = ''] = (thing.program ?? '').split(' ');
  const defines = (name: string, folder: string): boolean | undefined =>
    isScriptDefined({ is: 'script', runner, name, folder }, instructions.root);
  const home = folderGovernedBy(file.name);
  if (!file.bytes.includes(thing.word) || defines(thing.word, home)) return [];
  const manifests = instructions
    .checkoutPaths()
    .filter((path) => /(?:^|\/)(?:package\.json|makefile|justfile)$/i.test(path));
  const elsewhere = manifests.map(parentOf).filter((folder) => defines(thing.word, folder));
  const use =
    elsewhere.length === 0 && thing.replacement && defines(thing.replacement, home) ? thing.replacement : undefined;
  const isPackageRunner = new RegExp(`^${PACKAGE_RUNNER}$`).test(runner);
  const program = isPackageRunner ? PACKAGE_RUNNER : literal(thing.program ?? '');
  const word = `(${literal(thing.word)})${END}`;
  const common: Omit<Spelling, 'pattern'> = {
    isExcused: (line) => elsewhere.length > 0 && isMovedTo(elsewhere, linesOf(file), line),
    // npm runs only a few scripts, such as `test`, without `run`.
    replacement: (match, line) =>
      !use || OTHER_FOLDER.test(line) ? undefined : /^npm(?!.* run)/.test(match) ? `run ${use}` : use,
  };
  const command = `${START}${program}(?: +(?:run|run-script|-s|--silent))* +${word}`;
  if (!/^(?:make|just)$/.test(runner)) return [{ ...common, pattern: command }];
  // These two are English words as well, as in "just format the output". make takes several targets.
  const isPlainWord = /^[a-z]+$/i.test(thing.word);
  const asCommand = isPlainWord ? String.raw`(?:(?<=\b[Rr]un )|(?<=^|[-:$|] |  )(?=\w+ +\w+ *(?:$|[#|])))` : '';
  const before = runner === 'make' ? String.raw`(?: +(?:-j ?\d*|-[ksB]|\w[\w=.-]*)){0,6}?` : '';
  return [
    { ...common, pattern: asCommand + command },
    {
      ...common,
      pattern: String.raw`${START}${program}(?<!(?:#|//) [^\x60]{0,200})${before} +${word}`,
      isCodeOnly: true,
    },
  ];
}

/** Whether a line, the code above it or its heading sends the agent to another folder first. */
function isMovedTo(folders: readonly string[], lines: readonly Line[], at: number): boolean {
  const above = lines.slice(Math.max(0, at - 30), at);
  const code =
    lines[at]?.place === 'code' ? above.slice(above.findLastIndex(({ text }) => /^\s*```/.test(text)) + 1) : [];
  const heading = above.findLast(({ text, place }) => place === 'prose' && text.startsWith('#'));
  const moves = new RegExp(String.raw`\bcd [\w.]|(?<![\w-])${anyOf(folders.map(toBytes))}[/\x60)]`);
  return [lines[at], heading, ...code].some((line) => moves.test(line?.text ?? ''));
}

/** The line that says to put a wrapper in front of every command, when the wrapper refuses one of them. */
function wrappingAdvice({ program = '', word }: NamedThing, lines: readonly Line[]): Mention[] {
  const [wrapper = ''] = word.startsWith('-') && !program.includes(' ') ? [] : program.split(' ');
  if (!wrapper) return [];
  const pattern = `(?:[Ww]ith|[Pp]refix|[Pp]repend|[Pp]ut|[Uu]se|through) [\\x60*]*(${literal(wrapper)})(?! +[a-z-]+\\x60)${END}`;
  return matchesOf({ pattern }, lines)
    .filter(({ line }) => ABOUT_WRAPPING.test(lines[line]?.text ?? ''))
    .slice(0, 1);
}

/** Whether a line holds what the repair took away, and neither it nor the lines around it say what the repair adds. */
function isUnrepaired({ sort, word, repair }: NamedThing, lines: readonly Line[], at: number): boolean {
  const holds = (text: string, part: string): boolean =>
    new RegExp(String.raw`(?<![\w:-])${literal(part.replace(/^(?:in|after) /, ''))}(?:(?<==)|(?![\w-]|:\w))`).test(
      text,
    );
  const own = lines[at]?.text ?? '';
  if (sort === 'command' && repair?.dropped?.some((part) => !holds(own, part))) return false;
  // Another command nearby that is right does not make this one right. A variable or a folder may be set for both.
  const isPerCommand = repair?.opening !== undefined || repair?.added !== undefined;
  const around = lines
    .slice(Math.max(0, at - LINES_AROUND), at + LINES_AROUND + 1)
    .filter((line) => line === lines[at] || !isPerCommand || !holds(line.text, word));
  const needs = traitsFor(repair ?? {});
  return needs.length === 0 || !needs.every((need) => around.some(({ text }) => holds(text, need)));
}
