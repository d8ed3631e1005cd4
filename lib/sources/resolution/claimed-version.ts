// Which major version of a dependency a skill says that it was written for.

import { fieldIn } from '../../library/files/skill-text.ts';
import { wordsOf } from '../../library/lint/collection.ts';
import type { Skill } from '../../library/skill.ts';
import { fieldsOf } from '../../util/json.ts';
import type { Dependency } from '../needs/dependencies.ts';
import { shortName } from '../needs/names.ts';

const LATER = String.raw`\+| (?:or|and) (?:later|newer|above|up)`;
const VERSION = String.raw`(?:(>=?|<=?)\s?|[\^~]|==?)?v?(\d{1,4})((?:\.[\dx*]+)*)(?!\w)(${LATER})?`;
const BETWEEN = String.raw`\s?(?:,|/|\|\||-|–|to|or|and)?\s?`;

/** Whether a claim such as "18", "17 or 18", "16-18", "18+" or ">=17 <19" includes this major version. */
function admits(claim: string, major: number): boolean {
  const versions = [...claim.matchAll(new RegExp(VERSION, 'gi'))].map(([, sign = '', number, rest = '', later]) => ({
    sign: later ? '>=' : sign === '<' && /[1-9]/.test(rest) ? '<=' : sign,
    named: Number(number),
  }));
  const numbers = versions.map(({ named }) => named);
  if (/\d\s?(?:-|–|to)\s?v?\d/.test(claim)) return major >= Math.min(...numbers) && major <= Math.max(...numbers);
  const bounds = versions.filter(({ sign }) => sign !== '');
  const isWithin = bounds.every(({ sign, named }) =>
    sign === '<' ? major < named : sign === '<=' ? major <= named : major >= named,
  );
  return versions.some(({ sign, named }) => sign === '' && named === major) || (bounds.length > 0 && isWithin);
}

/**
 * The versions of the dependency that the skill claims, if the project's is not among them. The first of
 * `compatibility`, `metadata` and the description that names a version decides.
 */
export function otherVersionClaimed({ fields, description }: Skill, { name, version }: Dependency): string | undefined {
  if (version === undefined) return undefined;
  const spellings = [name, shortName(name)].map((one) => wordsOf(one).join('[-_./ ]?')).join('|');
  const mention = new RegExp(
    String.raw`(?<![\w-])(?:${spellings})(?:\.?js)?(?:[-_ ]versions?)?[ @:(]{0,3}(${VERSION}(?:${BETWEEN}${VERSION}){0,5})`,
    'gi',
  );
  const metadata = Object.entries(fieldsOf(fieldIn(fields, 'metadata')) ?? {}).map((pair) => pair.join(' '));
  const claims = [String(fieldIn(fields, 'compatibility') ?? ''), metadata.join('; '), description]
    .map((text) => [...text.matchAll(mention)].map(([, claim = '']) => claim))
    .find((found) => found.length > 0);
  return claims?.some((claim) => admits(claim, Number.parseInt(version, 10))) ? undefined : claims?.join(', ');
}
