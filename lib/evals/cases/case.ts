// Parses and writes evaluation cases. A case is a Markdown file: checks in the frontmatter, and the prompt below.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { parseFrontmatter } from '../../library/files/frontmatter.ts';
import { CASES_FOLDER } from '../../library/files/tree.ts';
import { listFolder, readMarkdown } from '../../storage/files.ts';
import { ignoreErrors, UserError } from '../../util/errors.ts';
import { fieldsOf } from '../../util/json.ts';
import { quoted } from '../../util/quoted.ts';
import { compareText, oneLine } from '../../util/text.ts';

export const PLACEHOLDER_PROMPT = 'Replace this with a request as a user would type it, without naming the skill.';

const MAX_CASES = 500;
const MAX_CASE_BYTES = 1 << 20;

/** The parts into which `atlas train` splits a skill's cases. */
export const SPLIT_PARTS = ['training', 'validation', 'test'] as const;
export type SplitPart = (typeof SPLIT_PARTS)[number];

/** The tools that `uses` and `avoids` may name. Runs get no others, so a check on one would be decided in advance. */
const TOOLS = ['any', 'Bash', 'Read', 'Edit', 'Write', 'Skill'];

/** Returns the host's spelling of a tool name typed in any letter case. Undefined for a tool that runs lack. */
export function toolNamed(typed: string): string | undefined {
  return TOOLS.find((name) => name.toLowerCase() === typed.toLowerCase());
}

const text = z.string().check(z.minLength(1));
const yesOrNo = z.union([z.boolean(), z.stringbool()]);
const wholeNumber = z.pipe(z.coerce.string().check(z.regex(/^\d{1,9}$/)), z.transform(Number));
const tool = text.check(z.refine((typed) => toolNamed(typed) !== undefined));
const insideCopy = text.check(z.regex(/^(?![\\/~]|[A-Za-z]:|\.git(?:[\\/]|$)|(?:.*[\\/])?\.\.(?:[\\/]|$))/i));
const pattern = text.check(z.refine((source) => ignoreErrors(() => new RegExp(source))));

/** The schema of each kind of check, by the key that identifies the kind. */
const CHECK_SCHEMAS = {
  answer: z.strictObject({ answer: text }),
  'answer-matches': z.strictObject({ 'answer-matches': pattern }),
  'answer-lacks': z.strictObject({ 'answer-lacks': text }),
  names: z.strictObject({ names: insideCopy }),
  does: z.strictObject({ does: text, prints: z.optional(text) }),
  file: z.strictObject({
    file: insideCopy,
    contains: z.optional(text),
    lacks: z.optional(text),
    exists: z.optional(yesOrNo),
    changed: z.optional(yesOrNo),
  }),
  'changes-files': z.strictObject({ 'changes-files': yesOrNo }),
  command: z.strictObject({ command: text, exit: z.optional(wholeNumber) }),
  uses: z.strictObject({ uses: tool, with: z.optional(text) }),
  avoids: z.strictObject({ avoids: tool, with: z.optional(text) }),
  'avoids-pain': z.strictObject({ 'avoids-pain': text }),
  'wasted-calls': z.strictObject({ 'wasted-calls': wholeNumber }),
  judge: z.strictObject({ judge: text }),
};

/** The advice shown for an invalid value, for each key that takes something other than plain text. */
const VALUE_ADVICE: [keys: RegExp, advice: string][] = [
  [/^(?:files?|names)$/, 'give a path inside the repository, and text'],
  [/^(?:trigger|exists|changed|changes-files)$/, 'give true or false'],
  [/^(?:exit|wasted-calls)$/, 'give a whole number'],
  [/^(?:uses|avoids)$/, `give one of ${TOOLS.join(', ')}`],
  [/^answer-matches$/, 'give a JavaScript regular expression'],
  [/^checks$/, 'give a list, each line starting with `- `'],
  [/^split$/, `give one of ${SPLIT_PARTS.join(', ')}`],
  [/^version$/, 'only 1 is known'],
];

export type CaseCheck = z.output<(typeof CHECK_SCHEMAS)[keyof typeof CHECK_SCHEMAS]>;

const fileContent = z.pipe(
  z.nullable(z.string()),
  z.transform((content) => content ?? ''),
);

const frontmatterSchema = z.strictObject({
  version: z.optional(z.literal('1')),
  description: z.optional(z.string()),
  checks: z.optional(z.array(z.unknown())),
  /** Whether the prompt should load the skill. */
  trigger: z.optional(yesOrNo),
  /** The part that `atlas train` must put the case in, if the case's author chose one. */
  split: z.optional(z.enum(SPLIT_PARTS)),
  /** Files to write into the copy before the run, by path. */
  files: z.optional(z.record(insideCopy, fileContent)),
});

export interface EvalCase extends Pick<z.output<typeof frontmatterSchema>, 'trigger' | 'split' | 'files'> {
  id: string;
  prompt: string;
  checks: CaseCheck[];
}

/** Whether a check requires that work was done. An agent that does nothing passes every other kind of check. */
export function isTaskCheck(check: CaseCheck): boolean {
  if ('file' in check) return (check.contains ?? check.lacks ?? check.exists) !== undefined || check.changed !== false;
  if ('changes-files' in check) return check['changes-files'];
  return ['answer', 'answer-matches', 'names', 'does', 'command', 'uses', 'judge'].some((key) => key in check);
}

/** Whether some check requires work and is graded by code. A model's opinion (`judge`) alone is not enough. */
export function provesWork(checks: readonly CaseCheck[]): boolean {
  return checks.some((check) => isTaskCheck(check) && !('judge' in check));
}

/** Whether the agent has to be able to change files, for these checks to mean anything. */
export function needsEditing(checks: readonly CaseCheck[]): boolean {
  return checks.some((check) => {
    const typed = 'uses' in check ? check.uses : 'avoids' in check ? check.avoids : '';
    return /^(?:edit|write)$/i.test(typed) || 'file' in check || 'command' in check || 'changes-files' in check;
  });
}

function normalKey(typed: string): string {
  return typed.toLowerCase().replaceAll('_', '-');
}

function withLowerKeys(value: unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fieldsOf(value) ?? {}).map(([key, item]) => [normalKey(key), item]));
}

/** Validates checks. `fail` receives the frontmatter key to point at, the problem and the bad check's index. */
export function checksFrom(
  typed: readonly unknown[],
  fail: (near: string, problem: string, at?: number) => never,
): CaseCheck[] {
  const checks = typed.map(withLowerKeys).map((fields, at) => {
    const kind = Object.keys(CHECK_SCHEMAS).find((key) => key in fields) as keyof typeof CHECK_SCHEMAS | undefined;
    if (!kind) return fail('checks', `Check ${at + 1} is none of ${Object.keys(CHECK_SCHEMAS).join(', ')}.`, at);
    const { data, error } = CHECK_SCHEMAS[kind].safeParse(fields);
    if (!data) return fail('checks', `Check ${at + 1} (${kind}) has ${mistakeIn(error).problem}.`, at);
    if ('uses' in data && toolNamed(data.uses) === 'Skill')
      fail('checks', `Check ${at + 1} could never pass without the skill. Write \`trigger: true\` instead.`, at);
    return data;
  });
  if (checks.length > 0 && !provesWork(checks))
    fail(
      'checks',
      'It needs a check, other than a judge, that doing nothing would fail: answer, answer-matches, names, does, file, command or uses.',
    );
  return checks;
}

function mistakeIn(error: z.core.$ZodError | undefined): { key: string; problem: string } {
  const [issue] = error?.issues ?? [];
  const key = String(issue?.code === 'unrecognized_keys' ? issue.keys[0] : issue?.path[0]);
  if (issue?.code === 'unrecognized_keys') return { key, problem: `the unknown key ${quoted(key)}` };
  const advice = VALUE_ADVICE.find(([keys]) => keys.test(key))?.[1] ?? 'give some text, in quotes';
  return { key, problem: `an unusable ${oneLine(issue?.path.join(' ') ?? '')}: ${advice}` };
}

/** Finds the line number of a top-level frontmatter key, or of one item in the list below that key. */
function lineOf(source: string, key: string, item?: number): number {
  const lines = source.split('\n');
  const keyAt = lines.findIndex((line) => line.includes(':') && normalKey(line.split(':')[0]?.trimEnd() ?? '') === key);
  const items = lines.flatMap((line, at) => (at > keyAt && /^\s*-(?:\s|$)/.test(line) ? at : []));
  const isListedBelow = item !== undefined && !/: *\[/.test(lines[keyAt] ?? '');
  return Math.max(0, (isListedBelow ? items[item] : undefined) ?? keyAt) + 1;
}

export function parseCase(id: string, source: string, fileName: string): EvalCase {
  const { fields, body, findings, isAbsent } = parseFrontmatter(source);
  const fail = (near: string, problem: string, at?: number): never => {
    throw new UserError(`${fileName}:${lineOf(source, near, at)}: ${problem}`);
  };
  const [unreadable] = findings;
  if (isAbsent) fail('', 'A case starts with `---`, its `checks:` or `trigger:`, and `---`.');
  if (!fields) throw new UserError(`${fileName}:${unreadable?.line}: ${unreadable?.problem} ${unreadable?.fix}`);
  const { data, error } = frontmatterSchema.safeParse(withLowerKeys(fields));
  if (!data) return fail(mistakeIn(error).key, `The case has ${mistakeIn(error).problem}.`);
  const { trigger, split, files } = data;
  const [prompt, checks] = [body.replaceAll('\r\n', '\n').trim(), checksFrom(data.checks ?? [], fail)];
  if (prompt === '') fail('', 'The case has no prompt. Write it below the second `---`.');
  if (checks.length === 0 && trigger === undefined)
    fail('', 'The case checks nothing. Give it `checks:` or `trigger:`.');
  return { id, prompt, checks, trigger, split, files };
}

/** Formats a case as a file. Values are written as JSON, which is valid YAML and never misreads a string. */
export function caseFile({ prompt, checks, trigger, split, files }: Omit<EvalCase, 'id'>): string {
  const pairs = (fields: object): string[] =>
    Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${JSON.stringify(value)}`));
  const listed = checks.map((check) => `  - ${pairs(check).join('\n    ')}`);
  const head = [...(checks.length > 0 ? ['checks:', ...listed] : []), ...pairs({ trigger, split, files })];
  return ['---', ...head, '---', '', prompt, ''].join('\n');
}

/** Reads the cases in a skill's folder. `place` is that folder as error messages show it. */
export function readCases(skillFolder: string, place: string): EvalCase[] {
  const names = listFolder(join(skillFolder, CASES_FOLDER)).filter(
    (name) => /^[^.].*\.md$/i.test(name) && !/^readme\.md$/i.test(name),
  );
  if (names.length > MAX_CASES)
    throw new UserError(`${place}/${CASES_FOLDER} has more than ${MAX_CASES} cases. Keep those that differ.`);
  return names.sort(compareText).map((name) => {
    const shown = `${place}/${CASES_FOLDER}/${name}`;
    const bytes = readMarkdown(join(skillFolder, CASES_FOLDER, name), shown, MAX_CASE_BYTES);
    return parseCase(name.slice(0, -'.md'.length), bytes?.toString('utf8') ?? '', shown);
  });
}
