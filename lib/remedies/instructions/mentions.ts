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
  replacement?(match: string, line: string): string | undefined;
}

/** Longer lines are data, not instructions. */
const MAX_LINE_LENGTH = 4000;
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
  const found = spellingsOf(thing, file, instructions).flatMap((spelling) => matchesOf(spelling, lines));
  if (thing.sort === 'argument' && found.length === 0) return wrappingAdvice(thing, lines);
  const isNew = (mention: Mention, at: number): boolean =>
    found.findIndex(({ line, start, end }) => line === mention.line && start < mention.end && mention.start < end) ===
    at;
  return found
    .filter((mention, at) => isNew(mention, at) && (mention.replacement || !givesRepair(thing, lines, mention.line)))
    .sort((a, b) => a.line - b.line || a.start - b.start);
}

function matchesOf({ pattern, isCodeOnly, replacement }: Spelling, lines: readonly Line[]): Mention[] {
  const expression = new RegExp(pattern, 'gd');
  return lines.flatMap(({ text, place }, line) =>
    [...(text.length > MAX_LINE_LENGTH ? '' : text).matchAll(expression)].flatMap((match) => {
      const [start = 0, end = 0] = match.indices?.[1] ?? [];
      const isCode = place === 'code' || text.slice(0, start).split('`').length % 2 === 0;
      return isCode || !isCodeOnly ? { line, start, end, replacement: replacement?.(match[0], text) } : [];
    }),
  );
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
  return [...endings, ...missingFolders]
    .filter(({ spelled }) => file.bytes.includes(spelled) && !namesAnother(spelled))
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
  const isElsewhere = manifests.some((path) => defines(thing.word, parentOf(path)));
  const use = !isElsewhere && thing.replacement && defines(thing.replacement, home) ? thing.replacement : undefined;
  const program = new RegExp(`^${PACKAGE_RUNNER}$`).test(runner) ? PACKAGE_RUNNER : literal(thing.program ?? '');
  const notMoved = isElsewhere ? String.raw`(?<!\bcd [^\x60]{0,200})` : '';
  return [
    {
      pattern: `${notMoved}${START}${program}(?: +(?:run|run-script|-s|--silent))* +(${literal(thing.word)})${END}`,
      // npm runs only a few scripts, such as `test`, without `run`.
      replacement: (match, line) =>
        !use || OTHER_FOLDER.test(line) ? undefined : /^npm(?!.* run)/.test(match) ? `run ${use}` : use,
    },
  ];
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

/** Whether the lines around a mention already say what the repair adds. */
function givesRepair({ repair }: NamedThing, lines: readonly Line[], at: number): boolean {
  const needs = traitsFor(repair ?? {}).map((trait) => toBytes(trait.replace(/^(?:in|after) /, '')));
  const around = lines.slice(Math.max(0, at - LINES_AROUND), at + LINES_AROUND + 1);
  return needs.length > 0 && needs.every((need) => around.some(({ text }) => text.includes(need)));
}
