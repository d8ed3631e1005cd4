// A task for an agent, with checks on what it did. As a file it is Markdown: the checks on top, and the prompt below.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { UserError } from '../../base/errors.ts';
import { listFolder } from '../../base/files.ts';
import { readMarkdown } from '../../base/markdown.ts';
import { compareText } from '../../base/text.ts';
import { fieldsOf } from '../../host/json.ts';
import { parseFrontmatter } from '../../library/files/frontmatter.ts';
import { CASES_FOLDER } from '../../library/files/tree.ts';
import { quoted } from '../../pain/describe.ts';

const MAX_CASES = 500;
const MAX_CASE_BYTES = 1 << 20;

const text = z.string().check(z.minLength(1));
const yesOrNo = z.union([z.boolean(), z.stringbool()]);
const whole = z.pipe(z.coerce.number(), z.int().check(z.gte(0)));
const insideCopy = text.check(z.regex(/^(?![\\/~]|[A-Za-z]:|\.git(?:[\\/]|$)|(?:.*[\\/])?\.\.(?:[\\/]|$))/i));
const pattern = text.check(
  z.refine((source) => {
    try {
      return !!new RegExp(source);
    } catch {
      return false;
    }
  }),
);

/** By the key that names each. */
const CHECKS = {
  answer: z.strictObject({ answer: text }),
  'answer-matches': z.strictObject({ 'answer-matches': pattern }),
  'answer-lacks': z.strictObject({ 'answer-lacks': text }),
  file: z.strictObject({
    file: insideCopy,
    contains: z.optional(text),
    lacks: z.optional(text),
    exists: z.optional(yesOrNo),
    changed: z.optional(yesOrNo),
  }),
  'changes-files': z.strictObject({ 'changes-files': yesOrNo }),
  command: z.strictObject({ command: text, exit: z.optional(whole) }),
  uses: z.strictObject({ uses: text, with: z.optional(text) }),
  avoids: z.strictObject({ avoids: text, with: z.optional(text) }),
  'avoids-pain': z.strictObject({ 'avoids-pain': text }),
  'wasted-calls': z.strictObject({ 'wasted-calls': whole }),
  judge: z.strictObject({ judge: text }),
};

export type Check = z.output<(typeof CHECKS)[keyof typeof CHECKS]>;

const headSchema = z.strictObject({
  version: z.optional(z.literal('1')),
  description: z.optional(z.string()),
  checks: z.optional(z.array(z.unknown())),
  trigger: z.optional(yesOrNo),
  files: z.optional(
    z.record(
      insideCopy,
      z.pipe(
        z.nullable(z.string()),
        z.transform((content) => content ?? ''),
      ),
    ),
  ),
});

export interface Case {
  id: string;
  prompt: string;
  checks: Check[];
  /** Whether the prompt should load the skill. */
  trigger?: boolean;
  /** Written into the copy before the run. */
  files?: Record<string, string>;
}

/** Whether a check asks that something was done. An agent that does nothing passes all the others. */
export function isTaskCheck(check: Check): boolean {
  if ('file' in check)
    return (
      check.contains !== undefined || check.lacks !== undefined || check.exists !== undefined || check.changed !== false
    );
  return 'changes-files' in check
    ? check['changes-files']
    : ['answer', 'answer-matches', 'command', 'uses', 'judge'].some((key) => key in check);
}

function withLowerKeys(value: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fieldsOf(value) ?? {}).map(([key, item]) => [key.toLowerCase().replaceAll('_', '-'), item]),
  );
}

/** `fail` gets the word to look for in the file, and what is wrong. */
export function checksFrom(typed: readonly unknown[], fail: (near: string, problem: string) => never): Check[] {
  const checks = typed.map(withLowerKeys).map((fields, at) => {
    const kind = Object.keys(CHECKS).find((key) => key in fields) as keyof typeof CHECKS | undefined;
    if (!kind)
      return fail(Object.keys(fields)[0] ?? 'checks', `Check ${at + 1} is none of ${Object.keys(CHECKS).join(', ')}.`);
    const { data, error } = CHECKS[kind].safeParse(fields);
    return data ?? fail(kind, `Check ${at + 1} (${kind}) has ${mistakeIn(error)}.`);
  });
  if (checks.length > 0 && !checks.some((check) => isTaskCheck(check) && !('judge' in check)))
    fail(
      'checks',
      'It needs a check, other than a judge, that doing nothing would fail: answer, answer-matches, file, command or uses.',
    );
  return checks;
}

function mistakeIn(error: z.core.$ZodError | undefined): string {
  const [issue] = error?.issues ?? [];
  if (issue?.code === 'unrecognized_keys') return `the unknown key ${quoted(issue.keys[0] ?? '')}`;
  return `an unusable ${issue?.path.join(' ')}${/^files?$/.test(String(issue?.path[0])) ? ': give a path inside the repository, and text' : ''}`;
}

export function parseCase(id: string, source: string, fileName: string): Case {
  const { fields, body, findings } = parseFrontmatter(source);
  const fail = (near: string, problem: string): never => {
    const line =
      source.split('\n').findIndex((typed) =>
        typed
          .toLowerCase()
          .replace(/^[\s-]+/, '')
          .startsWith(near),
      ) + 1;
    throw new UserError(`${fileName}:${line || 1}: ${problem}`);
  };
  const [unreadable] = findings;
  if (!fields && /no frontmatter/.test(unreadable?.problem ?? ''))
    fail('', 'A case starts with `---`, its `checks:` or `trigger:`, and `---`.');
  if (!fields) throw new UserError(`${fileName}:${unreadable?.line}: ${unreadable?.problem} ${unreadable?.fix}`);
  const { data, error } = headSchema.safeParse(withLowerKeys(fields));
  const [issue] = error?.issues ?? [];
  if (!data)
    return fail(
      String(issue?.code === 'unrecognized_keys' ? issue.keys[0] : issue?.path[0]),
      `The case has ${mistakeIn(error)}.`,
    );
  const { trigger, files } = data;
  const [prompt, checks] = [body.replaceAll('\r\n', '\n').trim(), checksFrom(data.checks ?? [], fail)];
  if (prompt === '') fail('', 'The case has no prompt. Write it below the second `---`.');
  if (checks.length === 0 && trigger === undefined)
    fail('', 'The case checks nothing. Give it `checks:` or `trigger:`.');
  return { id, prompt, checks, trigger, files };
}

/** JSON is YAML, and keeps typed text from being taken for anything else. */
export function caseFile({ prompt, checks, trigger, files }: Omit<Case, 'id'>): string {
  const pairs = (fields: object): string[] =>
    Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${JSON.stringify(value)}`));
  const listed = checks.map((check) => `  - ${pairs(check).join('\n    ')}`);
  return [
    '---',
    ...(checks.length > 0 ? ['checks:', ...listed] : []),
    ...pairs({ trigger, files }),
    '---',
    '',
    prompt,
    '',
  ].join('\n');
}

/** Those beside a skill. `place` is its folder as the user knows it. */
export function readCases(skillFolder: string, place: string): Case[] {
  const names = listFolder(join(skillFolder, CASES_FOLDER)).filter(
    (name) => /\.md$/i.test(name) && !/^readme\.md$/i.test(name),
  );
  if (names.length > MAX_CASES)
    throw new UserError(`${place}/${CASES_FOLDER} has more than ${MAX_CASES} cases. Keep those that differ.`);
  return names.sort(compareText).map((name) => {
    const shown = `${place}/${CASES_FOLDER}/${name}`;
    const bytes = readMarkdown(join(skillFolder, CASES_FOLDER, name), shown, MAX_CASE_BYTES);
    return parseCase(name.slice(0, -'.md'.length), bytes?.toString('utf8') ?? '', shown);
  });
}
