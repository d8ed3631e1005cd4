// Secrets that are known by their place in a command: after one program's flag, among its operands, or on its input.

import { once } from '../once.ts';
import type { Span } from '../spans.ts';
import { anyOf } from '../text.ts';
import { BLANK, type Finder, lastGroups, NOT_A_FLAG, patternFinder, QUOTED, VALUE } from './finder.ts';

const raw = String.raw;

const OPTIONS = raw`(?:${BLANK}-[\w-]{1,30}){0,6}`;
const WORD = raw`${BLANK}[^\s]{1,200}`;
const NOT_A_PORT_MAPPING = raw`(?![\d.]{1,15}:[\d:-]{1,30}(?!\w))`;

/** A pattern that captures the value of one of these flags, attached or in the next word. */
function flag(names: string): string {
  return raw`\s(?:${names})(?:=|${BLANK}${NOT_A_FLAG}|(?<!--\w{1,20})(?![\s=]))${NOT_A_PORT_MAPPING}(${VALUE})`;
}

/** A pattern that captures the operand after these words. */
function operand(words: string): string {
  return `${words}${BLANK}(?![-<>])(${VALUE})`;
}

/** Programs, and the pattern of a secret in their arguments. A name also matches as a prefix, as in `mysqldump`. */
const PLACES: readonly [programs: string, place: string][] = [
  ['mysql mariadb mongo login cqlsh twine cypher-shell rabbitmqadmin useradd usermod', flag('-p')],
  ['mysqladmin mariadb-admin nmcli', operand(raw`\spassword`)],
  ['sshpass', `^(?: -P (?:${QUOTED}|\\w{1,60})|${BLANK}-[\\w-]{1,30}){0,6}${flag('-p')}`],
  ['7z unrar rar', raw`^ [aetux]\b.{0,300}?\s-h?p(${VALUE})`],
  ['redis-cli valkey-cli keydb-cli', `${flag('-a')}|${operand(raw`\s(?:AUTH|auth)`)}`],
  ['sqlcmd osql isql tsql bcp mosquitto_ ipmitool unzip zip', flag('-P')],
  ['nuget', flag('-k')],
  ['lftp', raw`\s-u [^\s,]{1,100},(${VALUE})`],
  ['security', `^ import .{1,300}?${flag('-P')}`],
  ['ldap', flag('-w')],
  ['ssh-keygen', flag('-N|-P')],
  ['openssl', `${flag('-[kK](?= )')}|${operand(`^ passwd(?: -salt \\S+| -\\w{1,9}){0,4}`)}`],
  ['add-generic-password add-internet-password unlock-keychain create-keychain', flag('-w|-p')],
  ['smbclient rpcclient', raw`\s(?:-U|--user)[ =]?[^\s%]{1,100}%(${VALUE})`],
  ['curl', raw`${flag('-b(?= .{0,60}=)')}|\s(?:-[a-zA-Z]{1,6}u|-U|-E|--cert) [^\s:]{2,200}:(${VALUE})`],
  // An API key given as the user name, with no password.
  ['curl', raw`\s(?:-[a-zA-Z]{0,6}u|--user)[ =]?["']?([^\s:"']{1,200})(?=["']?:(?:x-oauth-basic)?["']{0,2}(?:\s|$))`],
  ['http xh', raw`^(?= ).{0,300}?\s-a ["']?[^\s:]{1,100}:(${VALUE})`],
  ['secret put-parameter', flag(`-b(?=[ "']|(?<=^ set .{0,300}))|--body|--value|--secret-string`)],
  ['secret vault', raw`\s\w{1,100}=(?<=^(?: kv)? (?:set|put|write|patch) [^]{0,1000})(${VALUE})`],
  ['vault', operand('^ (?:login|operator unseal)')],
  // With -b, the password is the last operand. `(?=(…))\1` stops backtracking into VALUE, which is exponential.
  [
    'htpasswd',
    raw`^(?=.{0,30}-\w{0,6}b)[^>]{0,300}? (?![-<>]|\d?>)(?:(?=(${VALUE}))\1|((?:${QUOTED}|\\ |\S)(?:\\ |\S){0,200}))(?=\s{0,9}(?:$|\d?>|[)"'\x60]))`,
  ],
  ['add_user change_password wpa_passphrase', operand(`^${WORD}`)],
  ['net', operand(`^ user${WORD}(?! /)`)],
  ['sqlplus expdp impdp', raw`\s["']?\w{1,60}/([^\s@]+)`],
  ['ConvertTo-SecureString', operand(`^${OPTIONS}`)],
];

/** One piece of a simple command. A separator that is quoted or escaped does not end the command. */
const COMMAND_PIECE = raw`[^"'\\|;&\n]+|"[^"]*"|'[^']*'|\\\r?[^]|["']`;
const PIPELINE = new RegExp(raw`(?:${COMMAND_PIECE}|(?<!\|)\|(?!\|)\s*|(?<=>)&){1,2000}`, 'g');

/** Makes a finder that looks for `place` in the arguments of each of the programs. */
function programFinder([programs, place]: (typeof PLACES)[number]): Finder {
  const { cues, find: findArguments } = patternFinder(
    programs.split(' '),
    (program) => raw`(?<![\w.])${program}[\w.-]{0,20}["']?(?=\s)((?:${COMMAND_PIECE}){0,2000})`,
  );
  const secret = once(() => new RegExp(place, 'g'));
  const find = (text: string): Span[] =>
    findArguments(text).flatMap(({ start, end }) => lastGroups(text.slice(start, end), secret(), start));
  return { cues, find };
}

/** What shows that a pipeline reads a secret from its input, or writes one to a file. */
const READERS: readonly [cue: string, before: string, after: string][] = [
  ['stdin', '[- ]', raw`\b`],
  ['--with-token', '', ''],
  ['--passphrase-fd', '', ''],
  ['sudo', raw`\b`, raw`(?: -\S{1,30}(?: [^\s-]\S{0,30})?){0,4}? -[a-zA-Z]{0,3}S`],
  ['passwd', raw`(?<![\w/])\w{0,4}`, raw`\b`],
  ['secret', ' ', 's? (?:set|put|create|versions add)'],
  [' env add', '', ''],
  ['login', raw`\| ?(?:[\w-]{1,20} ){1,2}`, raw`\b(?<!(?:grep|rg) login)`],
  ['kinit', raw`\b`, raw`\b`],
  ['cryptsetup', raw`\b`, raw`\b`],
  ['base64', raw`\| ?`, raw`\b`],
  ['ConvertTo-SecureString', '', ''],
  ...['passw', 'secret', 'token'].map((word): [string, string, string] => [
    word,
    raw`> ?[\w./~-]{0,100}`,
    raw`\w{0,9}(?:\.txt)?(?![\w./-])`,
  ]),
];
const reader = once(() => new RegExp(READERS.map(([cue, before, after]) => before + anyOf([cue]) + after).join('|')));
const INPUT = new RegExp(
  raw`\b(?:echo|printf|yes)(?: -[neE]{1,3})?(?: ["']?%s(?:\\n)?["']?(?= [^|]))? +((?:${QUOTED}|[^\s"'|>;&)]+| +(?![ |>])){1,50})|<<< ?(${VALUE})|^\s*(${QUOTED})(?= ?\|)`,
  'g',
);

/** Finds what is fed to a pipeline that reads a secret: by `echo`, a here-string or a here-document. */
function inputsOfReaders(text: string): Span[] {
  const spans: Span[] = [];
  if (!reader().test(text)) return spans;
  PIPELINE.lastIndex = 0;
  for (let match = PIPELINE.exec(text); match; match = PIPELINE.exec(text)) {
    if (!reader().test(match[0])) continue;
    for (const span of lastGroups(match[0], INPUT, match.index)) spans.push(span);
    const delimiter = /(?<!<)<<-? ?["'\\]?(\w+)/.exec(match[0])?.[1];
    if (delimiter === undefined) continue;
    const start = text.indexOf('\n', PIPELINE.lastIndex) + 1;
    if (start === 0) break;
    const closing = text.indexOf(`\n${delimiter}`, start - 1);
    PIPELINE.lastIndex = closing === -1 ? text.length : Math.max(start, closing);
    spans.push({ start, end: PIPELINE.lastIndex });
  }
  return spans;
}

export const COMMAND_FINDERS: readonly Finder[] = [
  ...PLACES.map(programFinder),
  { cues: READERS.map(([cue]) => cue), find: inputsOfReaders },
  // `-u name:password`, but not `-u 1000:1000` or `date -u +%H:%M`.
  patternFinder(
    [' -u', '\t-u', ' --user', '\t--user', ' --proxy-user'],
    (user) =>
      raw`${user}(?:=|${BLANK})?(?!["']?(?:\+|\d+:\d+(?![\w./-])|\$\(|\$\{\w+:))(?:"[^\s:"]{0,100}:([^"]+)|'[^\s:']{0,100}:([^']+)|[^\s:"']{0,100}:(?!//)(${VALUE}))`,
    'g',
  ),
  // `-u name -p password` for any program, but not a port, a process or journalctl's priority.
  patternFinder(
    [' -u ', ' --user ', ' --username '],
    (user) => raw`${user}[^\s|;&]{1,100} -p (?![-<>]|[\d.:,]+(?![^\s/])|(?:err|warning|info|debug)\b)(${VALUE})`,
    'g',
  ),
  patternFinder(
    ['--from-literal'],
    (literal) => raw`${literal}[ =](?:"[\w.-]+=([^"]+)|'[\w.-]+=([^']+)|[\w.-]+=(${VALUE}))`,
  ),
];
