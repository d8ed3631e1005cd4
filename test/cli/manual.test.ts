// Keeps the manual and the skills in step with the program.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { COMMANDS, commandLinesIn, defaultOf, mistakeIn } from '../support/command-tree.ts';
import { PACKAGE } from '../support/sandbox.ts';
import { pathsBelow } from '../support/system.ts';

const FENCE = /^ *(`{3,}).*\n([\s\S]*?)^ *\1 *$/gm;

const textOf = (file) => readFileSync(join(PACKAGE, file), 'utf8');
const proseOf = (file) => textOf(file).replace(FENCE, '');
const filesIn = (folder) =>
  existsSync(join(PACKAGE, folder)) ? pathsBelow(join(PACKAGE, folder)).map((name) => `${folder}/${name}`) : [];

const PAGES = [...readdirSync(PACKAGE), ...['docs', 'skills', 'examples'].flatMap(filesIn)].filter((file) =>
  file.endsWith('.md'),
);
const SCRIPTS = ['skills', 'examples'].flatMap(filesIn).filter((file) => /\.(?:ya?ml|sh)$/.test(file));

/** A page's blocks and spans of code. */
function codeIn(file) {
  if (!file.endsWith('.md')) return [textOf(file)];
  const spans = [...proseOf(file).matchAll(/(`+)([\s\S]+?)\1/g)].map(([, , span]) => span.replace(/\s+/g, ' '));
  const frontmatter = /^---\n[\s\S]*?\n---/.exec(textOf(file))?.[0].match(/(?<=Bash)\(.*?\)/g) ?? [];
  return [...[...textOf(file).matchAll(FENCE)].map(([, , block]) => block), ...spans, ...frontmatter];
}

const anchorsIn = (file) =>
  [...proseOf(file).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test('the check of a command line finds a wrong command, subcommand and flag', () => {
  const mistakes = (code) => commandLinesIn(code).map(mistakeIn);
  expect(
    mistakes("atlas sacn\ncd x && spiral-atlas skills lst\natlas eval <skill> [--pears 3]\natlas wrong 'use --force'"),
  ).toEqual(['there is no command "sacn"', 'there is no command "lst"', '"run" has no flag --pears', undefined]);
});

test('every command line that is written down exists', () => {
  const problems = [...PAGES, ...SCRIPTS].flatMap((file) =>
    codeIn(file)
      .flatMap(commandLinesIn)
      .filter(mistakeIn)
      .map((words) => `In ${file}, correct \`atlas ${words.join(' ')}\`: ${mistakeIn(words)}.`),
  );
  expect(problems).toEqual([]);
});

test('every relative link and anchor resolves', () => {
  const problems = PAGES.flatMap((file) =>
    [
      ...proseOf(file)
        .replace(/`[^`]*`/g, '')
        .matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)/g),
    ].flatMap(([, path, anchor]) => {
      const target = path ? join(dirname(file), decodeURI(path)) : file;
      if (!existsSync(join(PACKAGE, target))) return `In ${file}, correct the link to ${path}, or add ${target}.`;
      if (!anchor || anchorsIn(target).includes(anchor)) return [];
      return `In ${file}, correct the link to ${path}#${anchor}. That page has: ${anchorsIn(target).join(', ')}.`;
    }),
  );
  expect(problems).toEqual([]);
});

test('every command is in the docs, with its flags on a page that names it', () => {
  const pages = PAGES.filter((file) => file.startsWith('docs')).map((file) => codeIn(file).join('\n'));
  const has = (page, words, before = '(?<![\\w-])') => new RegExp(`${before}${words}(?![\\w-])`, 'm').test(page);
  const problems = COMMANDS.flatMap(({ command, name }) => {
    const { parent } = command;
    // A table of subcommands names their parent once, and a default goes by its parent's name.
    const isListed = (page) =>
      parent?.parent &&
      has(page, `atlas ${parent.name()}`) &&
      (defaultOf(parent) === command || has(page, command.name(), '^'));
    const naming = pages.filter((page) => has(page, name) || isListed(page));
    if (naming.length === 0) return `Add \`${name}\` and its flags to docs/reference/commands.md.`;
    return command.options
      .filter(({ long, hidden }) => !hidden && !naming.some((page) => has(page, long)))
      .map(
        ({ long }) =>
          `Add \`${long}\` beside \`${name}\` in docs/reference/commands.md, or on that command's own page.`,
      );
  });
  expect(problems).toEqual([]);
});

test('docs/reference/settings.md has every setting, and no other', () => {
  const settings = Object.entries(defaultConfig()).flatMap(([group, values]) =>
    typeof values === 'object' ? Object.keys(values).map((name) => `${group}.${name}`) : group,
  );
  // A row may hold several of one group, as in `agent.maxRuns`, `maxUsd`.
  const rows = /^\| Setting [\s\S]*?\n\n/m.exec(textOf('docs/reference/settings.md'))[0].match(/^\| `[^|]+/gm);
  const listed = rows.flatMap((row) => {
    const [first, ...others] = row.match(/[\w.]+/g);
    return [first, ...others.map((name) => (name.includes('.') ? name : first.replace(/\w+$/, name)))];
  });
  expect([
    ...settings
      .filter((name) => !listed.includes(name))
      .map((name) => `Add a row for \`${name}\` to docs/reference/settings.md.`),
    ...listed
      .filter((name) => !settings.includes(name))
      .map((name) => `Take \`${name}\` out of docs/reference/settings.md.`),
  ]).toEqual([]);
});
