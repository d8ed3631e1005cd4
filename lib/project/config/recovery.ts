// Recovers what it can of a settings file with mistakes, for hooks: every setting that still has only one reading.
import { isMap, isScalar, isSeq, LineCounter, parseDocument, type YAMLMap } from 'yaml';
import { errorMessage, ignoreErrors } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { didYouMean } from '../../util/spelling.ts';
import { clip, oneLine } from '../../util/text.ts';
import { type FileMistake, fileAndLines } from '../diagnostics/file-mistake.ts';
import { foldName, parseSettings } from './parse.ts';
import { type Config, configSchema, defaultConfig, MAX_BRIEF_CHARACTERS } from './schema.ts';

/** The switches for privacy and silence, with the value that each takes when it cannot be read. */
const QUIET_VALUES = [
  ['habits', 'requests', false],
  ['tickets', 'corrections', false],
  ['notices', 'enabled', false],
  ['brief', 'maxCharacters', 0],
  ['map', 'tags', 'on-read'],
] as const;
/** The most lines of settings that a hook reads. Without a bound, a file of junk would outlast the hook's timeout. */
const MAX_LINES = 1000;
/** The value of an entry that is not YAML, or is of a shape that no setting has. */
const UNREADABLE = {};
const GROUP_NAMES = new Set(Object.keys(defaultConfig()));

type Groups = Record<string, Record<string, unknown>>;

interface Entry {
  line: number;
  /** Both names have been through `foldName`. `name` is empty for a line at the top level. */
  group: string;
  name: string;
  value: unknown;
}

export interface RecoveredConfig {
  config: Config;
  /** The first mistake, worded as a command would report it. */
  problem?: string;
  mistake?: FileMistake;
}

export function recoverConfig(text: string, fileName: string): RecoveredConfig {
  const schema = configSchema();
  // Without its zero bytes and byte order mark, a file in UTF-16 reads as ASCII.
  const all = text.replace(/[\0\ufeff\ufffd]/g, '').split(/\r\n?|\n/);
  const excess = all.flatMap((line, at) => (withoutComment(line).trim() === '' ? [] : at))[MAX_LINES];
  const lines = all.slice(0, excess);
  let problem: string;
  try {
    if (excess === undefined) return { config: parseSettings(text, fileName, schema) };
    problem = `${fileName}:${excess + 1}: hooks read no more than ${MAX_LINES} lines of settings.`;
  } catch (error) {
    problem = errorMessage(error);
  }

  const config = schema.parse({});
  const groups = config as unknown as Groups;
  const unread: Entry[] = [];
  const kept = new Set<string>();
  for (const entries of bySetting(entriesOf(lines).slice(0, MAX_LINES))) {
    const [{ group, name }] = entries;
    const setting = Object.keys(groups[group] ?? {}).find((known) => foldName(known) === name);
    const readings = [...new Set(entries.map(({ value }) => JSON.stringify(value)))].map((value) => {
      if (name && !setting) return undefined;
      const typed = `${JSON.stringify(group)}: ${setting ? `{"${setting}": ${value}}` : value}`;
      const parsed = ignoreErrors(() => parseSettings(typed, fileName, schema)) as Groups | undefined;
      if (!parsed) return undefined;
      return setting ? parsed[group]?.[setting] : value === JSON.stringify(UNREADABLE) ? undefined : true;
    });
    // A setting that is given twice stands only if both mean the same.
    const [reading] = readings;
    if (reading === undefined || readings.some((other) => String(other) !== String(reading))) {
      unread.push(...entries);
    } else if (setting) {
      Object.assign(groups[group] ?? {}, { [setting]: reading });
      kept.add(`${group}.${setting}`);
    }
  }

  const textOf = (line: number): string => withoutComment(lines[line - 1] ?? '').trim();
  const beyond = foldName(all.slice(lines.length).map(withoutComment).join());
  const isInDoubt = (group: string, name: string): boolean =>
    beyond.includes(foldName(name)) ||
    unread.some((entry) => mayHaveMeant(entry, textOf(entry.line), group, name, Object.keys(groups[group] ?? {})));
  const quieted = QUIET_VALUES.filter(([group, name]) => !kept.has(`${group}.${name}`) && isInDoubt(group, name));
  for (const [group, name, value] of quieted) Object.assign(groups[group] ?? {}, { [name]: value });

  const switches = quieted.map(([group, name, value]) => `${group}.${name} as ${value}`);
  const leftOut = [...new Set(unread.map(({ line }) => line))].sort((a, b) => a - b);
  const { cause, line } = causeOf(problem, fileName, textOf);
  const message = [
    cause,
    leftOut.some((other) => other !== line) && `Left out: ${fileAndLines(fileName, leftOut)}.`,
    `Hooks keep the settings that they can read${switches.length > 0 ? `, and take ${switches.join(' and ')}` : ''}.`,
  ];
  const wrong = leftOut.length > 0 ? leftOut.map(textOf) : [problem.replace(/:\d+:/, ':')];
  const mistake = { message: message.filter(Boolean).join(' '), identity: shortHash([fileName, ...wrong].join('\n')) };
  return { config, problem, mistake };
}

function withoutComment(line: string): string {
  return line.replace(/(?:^|\s)#.*/, '');
}

/** Words the problem for the user. Only a short `name: value` line is quoted, so that a clone cannot speak as us. */
function causeOf(problem: string, fileName: string, textOf: (line: number) => string): { line: number; cause: string } {
  const line = Number(/^:(\d+):/.exec(problem.slice(fileName.length))?.[1] ?? 0);
  const isPlain = /^(?:[\w.-]{1,40}:? *[^\s"]{0,20})?$/.test(textOf(line));
  const cause = clip(oneLine(problem.replace(/ Known here: .*/s, '')), 200);
  return {
    line,
    cause: isPlain ? cause : `${fileName}:${line}: this line has a mistake, which \`atlas doctor\` names.`,
  };
}

function bySetting(entries: readonly Entry[]): [Entry, ...Entry[]][] {
  const settings = new Map<string, [Entry, ...Entry[]]>();
  for (const entry of entries) {
    const key = `${entry.group} ${entry.name || entry.line}`;
    if (!settings.get(key)?.push(entry)) settings.set(key, [entry]);
  }
  return [...settings.values()];
}

/** Whether an entry that was left out may have been an attempt to set this switch to its quiet side. */
function mayHaveMeant(
  entry: Entry,
  text: string,
  group: string,
  name: string,
  namesInGroup: readonly string[],
): boolean {
  // A size that is merely too large was no attempt to silence the brief.
  if (name === 'maxCharacters' && Number(entry.value) > MAX_BRIEF_CHARACTERS) return false;
  const resembles = (typed: string, known: string): boolean => didYouMean(foldName(typed), [known]) !== '';
  const isInGroup = resembles(entry.group, group);
  const words = text.slice(0, 200).match(/[a-z][\w-]*/gi) ?? [];
  return (
    (isInGroup && (entry.name === '' || namesInGroup.length === 1)) ||
    [entry.name, ...words].some((word) => resembles(word, name))
  );
}

/** Lists the file's entries. With bad syntax it reads line by line, since an open quote would swallow all later lines. */
function entriesOf(lines: readonly string[]): Entry[] {
  const lineCounter = new LineCounter();
  const whole = mapIn(lines.join('\n'), lineCounter);
  if (whole) return entriesIn(whole, (offset) => lineCounter.linePos(offset).line);

  const entries: Entry[] = [];
  let group = '';
  for (const [at, typed] of lines.entries()) {
    const text = withoutComment(typed).trim();
    if (!/\w/.test(text) || /^[<|>]{7}/.test(text)) continue;
    const line = at + 1;
    const name = foldName(/[\w-]+/.exec(text)?.[0] ?? '');
    const isTopLevel = !/^\s/.test(typed) && !text.startsWith('-');
    const map = text.includes(':') ? mapIn(text) : undefined;
    const value = map && plainValue(map.items[0]?.value);
    // A group's name stands alone, though it may be indented by mistake or have lost its colon.
    if (GROUP_NAMES.has(name) && /^\S+$/.test(text) && !/:./.test(text)) {
      group = name;
    } else if (isTopLevel) {
      if (value === null || !text.includes(':')) group = name;
      entries.push(...(map ? entriesIn(map, () => line) : [{ line, group: name, name: '', value: UNREADABLE }]));
    } else if (value !== null) {
      entries.push({ line, group, name, value: map ? value : UNREADABLE });
    }
  }
  return entries;
}

function mapIn(text: string, lineCounter?: LineCounter): YAMLMap | undefined {
  const { contents, errors } = parseDocument(text, { prettyErrors: false, uniqueKeys: false, lineCounter });
  return errors.length === 0 && isMap(contents) ? contents : undefined;
}

function entriesIn(map: YAMLMap, lineAt: (offset: number) => number): Entry[] {
  const pairsOf = ({ items }: YAMLMap) =>
    items.map(({ key, value }) => ({
      name: foldName(String(isScalar(key) ? key.value : '?')) || '?',
      line: lineAt((isScalar(key) && key.range?.[0]) || 0),
      value,
    }));
  return pairsOf(map).flatMap(({ name: group, line, value }) =>
    isMap(value)
      ? pairsOf(value).map((inner) => ({ ...inner, group, value: plainValue(inner.value) }))
      : [{ line, group, name: '', value: plainValue(value) }],
  );
}

function plainValue(node: unknown): unknown {
  if (isSeq(node)) return node.items.map(plainValue);
  return isScalar(node) ? node.value : node === null ? null : UNREADABLE;
}
