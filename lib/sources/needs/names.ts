// Shortens a package's full name to what people call it.
import { wordSet } from '../../util/text.ts';

const GENERIC_PART = wordSet('client core sdk cli api node js test');

function tellingParts(name: string): string[] {
  const parts = name
    .toLowerCase()
    .replace(/^@|[/.]v\d+$/g, '')
    .split('/');
  const telling = parts.filter((part) => !GENERIC_PART.has(part));
  return telling.length > 0 ? telling : parts;
}

/** `gin` for github.com/gin-gonic/gin, and `prisma` for @prisma/client. */
export function shortName(name: string): string {
  return tellingParts(name).at(-1) ?? name;
}

/** Like `shortName`, but keeps the scope, since `react` alone would not find @sentry/react. */
export function searchName(name: string): string {
  return name.startsWith('@') ? tellingParts(name).join(' ') : shortName(name);
}
