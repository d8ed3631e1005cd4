// A pain to its lesson. Every word is the template's, except for tokens that have been checked.

import { ranWith } from '../../observe/stored-event.ts';
import { foldTerm } from '../../observe/terms.ts';
import type { Pain } from '../../pain/ledger/tally.ts';
import { baseName, isAbsolute, isWithin, parentOf } from '../../util/portable-path.ts';
import type { Check, Lesson } from './lesson.ts';
import { areNames, isToken } from './tokens.ts';

type Draft = Omit<Lesson, 'id'> | undefined;

const code = (token: string): string => `\`${token}\``;

/** Undefined where there is no template, or a token is not fit to be shown. */
export function lessonFor(pain: Pain): Lesson | undefined {
  const draft = draftFor(pain);
  return draft && { id: pain.id, ...draft };
}

function draftFor(pain: Pain): Draft {
  switch (pain.kind) {
    case 'failed-check':
      return lintRule(pain);
    case 'hard-find':
      return whereItLives(pain);
    case 'dead-path':
      if (!isToken(pain.subject.name, 'path')) return undefined;
      if (pain.subject.cause === 'wrong-root') return wrongRoot(pain);
      return pain.subject.cause === 'missing' ? missingPath(pain) : wrongFolder(pain);
    case 'bad-command':
      if (pain.subject.cause === 'program') return missingProgram(pain);
      if (!areNames(pain.subject.scope ?? '')) return undefined;
      return pain.subject.cause === 'unquoted' ? unquotedPattern(pain) : refusedWord(pain);
    default:
      return undefined;
  }
}

function lintRule({ subject: { name, scope = '' } }: Pain): Draft {
  if (!isToken(name, 'name') || !isToken(scope, 'name')) return undefined;
  return {
    frame: [`${scope} often fails here; write code that passes `, '.'],
    item: code(name),
    checks: [],
    asRule: { verb: 'running', domain: scope, use: `code written to pass ${code(name)}`, never: 'a fix afterwards' },
  };
}

function whereItLives({ subject: { name }, fixes: [best, rival] }: Pain): Draft {
  const isSettled = best && best.count > (rival?.count ?? 0);
  if (!isSettled || !isToken(name, 'name') || !isToken(best.text, 'path')) return undefined;
  return {
    item: `To find ${code(name)}, open ${code(best.text)}`,
    checks: [{ is: 'holding', path: best.text, text: name }],
    hasRemedy: true,
    asRule: {
      verb: 'searching',
      domain: `for ${code(name)}`,
      use: code(best.text),
      never: 'a search of the whole tree',
    },
    isContradictedBy: ({ searches = [] }) =>
      searches.some(
        ({ query, scope, outcome }) =>
          outcome === 'empty' && scope[0] === best.text && foldTerm(query) === foldTerm(name),
      ),
  };
}

function missingPath({ subject: { name }, fixes }: Pain): Draft {
  const good = fixes[0] && isToken(fixes[0].text, 'path') ? fixes[0].text : undefined;
  const use = good ? code(good) : `a listing of ${code(parentOf(name))}`;
  return {
    item: `${code(name)} does not exist; ${good ? `use ${use}` : 'list its folder instead of guessing'}`,
    checks: [{ is: 'missing', path: name }, ...(good ? [{ is: 'there', path: good } as const] : [])],
    hasRemedy: good !== undefined,
    asRule: isAbsolute(name)
      ? undefined
      : { verb: 'searching', domain: `for ${code(baseName(name))}`, use, never: code(name) },
    isContradictedBy: ({ opened = [], deadPath }) =>
      opened.some((path) => isWithin(name, path)) || (deadPath?.cause === 'missing' && deadPath.path === good),
  };
}

function wrongFolder({ subject: { name, scope = '', cause } }: Pain): Draft {
  if (!isToken(scope, 'path')) return undefined;
  const mistake = code(cause === 'already-inside' ? `cd ${name}` : `${name}…`);
  return {
    frame: ['The shell stays where your last `cd` left it, so use absolute paths: ', '.'],
    item: `${mistake} fails from inside ${code(scope)}`,
    checks: [{ is: 'there', path: scope }],
    hasRemedy: true,
    asRule: {
      verb: 'running',
      domain: `commands after entering ${code(scope)}`,
      use: 'absolute paths',
      never: mistake,
    },
  };
}

function wrongRoot({ subject: { name } }: Pain): Draft {
  return {
    item: `The checkout is not at ${code(name)}; copy its location from your working directory`,
    checks: [{ is: 'missing', path: name }],
    hasRemedy: true,
  };
}

function replacementIn({ fixes }: Pain): string | undefined {
  const token = fixes.find((fix) => fix.token)?.token;
  return token && /\w/.test(token) && isToken(token, 'name') ? token : undefined;
}

function missingProgram(pain: Pain): Draft {
  const { name } = pain.subject;
  if (!isToken(name, 'name')) return undefined;
  const good = replacementIn(pain);
  const isPath = name.includes('/');
  return {
    item: `${code(name)} is not ${isPath ? 'there' : 'installed'}; ${good ? `use ${code(good)}` : 'do without it'}`,
    checks: [isPath ? { is: 'missing', path: name } : { is: 'not-installed', program: name }],
    hasRemedy: good !== undefined,
    asRule: good ? { verb: 'running', domain: 'commands', use: code(good), never: code(name) } : undefined,
    isContradictedBy: ({ ran: commands = [], refusal }) =>
      commands.some((command) => command.split(' ')[0] === name) || (good !== undefined && refusal?.token === good),
  };
}

function unquotedPattern({ subject: { name, scope = '' } }: Pain): Draft {
  if (!isToken(name, 'pattern')) return undefined;
  const mistake = name === '?' ? `a URL with \`?\` given to ${code(scope)}` : code(`${scope} ${name}`);
  return {
    frame: ['zsh refuses unquoted patterns, as in ', '; put the pattern in quotes.'],
    item: mistake,
    checks: [],
    hasRemedy: true,
    asRule: { verb: 'running', domain: code(scope), use: 'quotes around each pattern', never: mistake },
  };
}

/** Where a runner's scripts are defined, and how a definition starts. */
function scriptChecks(runner: string, script: string): Check[] {
  if (runner === 'make') return [{ is: 'lacking', path: 'Makefile', text: `\n${script}:` }];
  const isPackageScript = /^(?:npm|pnpm|yarn|bun)$/.test(runner);
  return isPackageScript ? [{ is: 'lacking', path: 'package.json', text: `"${script}":` }] : [];
}

/** A flag, subcommand, script or module. */
function refusedWord(pain: Pain): Draft {
  const { name, scope = '', cause } = pain.subject;
  if (!areNames(name)) return undefined;
  const good = replacementIn(pain);
  const fallback = cause === 'flag' ? 'leave it out' : 'do without it';
  return {
    item: `${code(scope)} has no ${cause} ${code(name)}; ${good ? `use ${code(good)}` : fallback}`,
    checks:
      cause === 'script'
        ? [...scriptChecks(scope, name), ...(name.includes('.') ? [{ is: 'missing', path: name } as const] : [])]
        : [],
    hasRemedy: good !== undefined,
    asRule: { verb: 'running', domain: code(scope), use: good ? code(good) : `another ${cause}`, never: code(name) },
    isContradictedBy: (call) =>
      ranWith(call, `${scope} ${name}`.split(' ')) || (call.refusal?.program === scope && call.refusal.token === good),
  };
}
