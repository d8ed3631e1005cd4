// Reads the description, the status and other frontmatter fields from a SKILL.md's text.

import { type Fields, fieldsOf } from '../../util/json.ts';
import { oneLine } from '../../util/text.ts';
import { type Frontmatter, parseFrontmatter } from './frontmatter.ts';

export const STATUSES = ['draft', 'experimental', 'verified', 'deprecated'] as const;
export type SkillStatus = (typeof STATUSES)[number] | 'unverified';

export interface SkillText extends Frontmatter {
  text: string;
  description: string;
  status: SkillStatus;
}

export function parseSkillText(text: string): SkillText {
  const frontmatter = parseFrontmatter(text);
  const description = frontmatter.fields && fieldIn(frontmatter.fields, 'description');
  const status = ownField(frontmatter, 'status')?.toLowerCase();
  return {
    ...frontmatter,
    text,
    description: typeof description === 'string' ? oneLine(description) : '',
    status: STATUSES.find((known) => known === status) ?? 'unverified',
  };
}

/** Finds how this lower-case key is spelled in the frontmatter, ignoring letter case. */
export function keyFor(fields: Fields, key: string): string | undefined {
  return key in fields ? key : Object.keys(fields).find((typed) => typed.toLowerCase() === key);
}

export function fieldIn(fields: Fields | undefined, key: string): unknown {
  return fields?.[keyFor(fields, key) ?? key];
}

/** Reads a boolean as the host does. Undefined if the key is absent or holds another word. */
export function flagIn(fields: Fields | undefined, key: string): boolean | undefined {
  const typed = String(fieldIn(fields, key)).trim();
  return /^(?:true|yes|on|1)$/i.test(typed) ? true : /^(?:false|no|off|0)$/i.test(typed) ? false : undefined;
}

/** Reads a list, typed as YAML or as words with spaces or commas between. `Bash(git log *)` is one item. */
export function listIn(fields: Fields | undefined, key: string): string[] {
  const typed = [fieldIn(fields, key)].flat().filter((items) => typeof items === 'string');
  return typed.join(' ').match(/[^\s,()[\]"']+(?:\([^)]*\))?/g) ?? [];
}

/** Reads one of our own fields, such as status, version, mode or tier, from `metadata` or else from the top level. */
export function ownField({ fields }: Pick<Frontmatter, 'fields'>, key: string): string | undefined {
  const value = fieldIn(fieldsOf(fieldIn(fields, 'metadata')), key) ?? fieldIn(fields, key);
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
}

/** The one-based line of the file that holds this frontmatter key, or 1 if the key is absent. */
export function lineOfKey({ yaml }: Frontmatter, key: string): number {
  const isKey = (line: string): boolean => line.trimStart().toLowerCase().startsWith(`${key.toLowerCase()}:`);
  return yaml.split('\n').findIndex(isKey) + 2;
}
