// Fails when a folder imports from its own row or from one above it.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** Top to bottom. Hooks sit just above heal/, since they may reach nothing higher. */
const ROWS = [
  ['cli'],
  ['demo'],
  ['install', 'report'],
  ['evolve'],
  ['proving'],
  ['forge', 'sources'],
  ['library'],
  ['hooks'],
  ['heal'],
  ['pain'],
  ['observe'],
  ['host'],
  ['base'],
];

const root = process.argv[2] ?? '.';
const folderOf = (file: string): string => (file.startsWith('lib/') ? file.split('/')[1] : file.split('/')[0]) ?? '';
const rowOf = (folder: string): number => ROWS.findIndex((row) => row.includes(folder));

const files = ['hooks', 'lib']
  .flatMap((top) =>
    readdirSync(`${root}/${top}`, { recursive: true, encoding: 'utf8' }).map(
      (name) => `${top}/${name.replaceAll('\\', '/')}`,
    ),
  )
  .filter((file) => file.endsWith('.ts'));

const problems = files.flatMap((file) => {
  const from = folderOf(file);
  if (rowOf(from) === -1) return [`${file}: ${from}/ has no row in scripts/check-imports.ts`];
  const imports = readFileSync(`${root}/${file}`, 'utf8').matchAll(/(?:from|import)\s*\(?\s*['"](\.[^'"]+\.ts)['"]/g);
  return [...imports].flatMap(([, specifier = '']) => {
    const to = folderOf(posix.join(posix.dirname(file), specifier));
    return to === from || (to !== 'hooks' && rowOf(to) > rowOf(from))
      ? []
      : `${file}: ${from}/ may not import ${to}/ (${specifier})`;
  });
});

console.log(problems.length > 0 ? problems.join('\n') : `Imports run downward in all ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
