// Fails when a folder imports from its own row or from one above it, when code that hooks reach imports one host's own
// files, or when files import each other in a circle.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** Top to bottom. Hooks sit just above session/, since they may reach nothing higher. */
const ROWS = [
  ['cli'],
  ['demo'],
  ['install', 'report'],
  ['evolve'],
  ['evals'],
  ['review', 'sources'],
  ['library'],
  ['hooks'],
  ['session'],
  ['remedies'],
  ['pain'],
  ['observe'],
  ['hosts'],
  ['project'],
  ['storage'],
  ['git'],
  ['util'],
];

const root = process.argv[2] ?? '.';
const folderOf = (file: string): string => (file.startsWith('lib/') ? file.split('/')[1] : file.split('/')[0]) ?? '';
const rowOf = (folder: string): number => ROWS.findIndex((row) => row.includes(folder));

function sourceFilesIn(top: string): string[] {
  return readdirSync(`${root}/${top}`, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `${top}/${name.replaceAll('\\', '/')}`);
}

/** The files that a file imports. Imports of types and `import()` count too. */
function importsOf(file: string): string[] {
  const found = readFileSync(`${root}/${file}`, 'utf8').matchAll(/(?:from|import)\s*\(?\s*['"](\.[^'"]+\.ts)['"]/g);
  return [...new Set([...found].map(([, specifier = '']) => posix.join(posix.dirname(file), specifier)))];
}

const imports = new Map(['hooks', 'lib'].flatMap(sourceFilesIn).map((file) => [file, importsOf(file)]));

function upwardImports(file: string): string[] {
  const from = folderOf(file);
  if (rowOf(from) === -1) return [`${file}: ${from}/ has no row in scripts/check-imports.ts`];
  return (imports.get(file) ?? []).flatMap((imported) => {
    const to = folderOf(imported);
    if (/^lib\/hosts\/[^/]+\//.test(imported) && from !== 'hosts' && rowOf(from) > rowOf('hooks'))
      return `${file}: ${from}/ may know a host only through lib/hosts/host.ts (${imported})`;
    const isAllowed = to === from || (to !== 'hooks' && rowOf(to) > rowOf(from));
    return isAllowed ? [] : `${file}: ${from}/ may not import ${to}/ (${imported})`;
  });
}

const visited = new Set<string>();

/** Searches depth first. `path` holds the files whose imports led here, so meeting one of them again closes a circle. */
function circlesFrom(file: string, path: readonly string[] = []): string[] {
  if (path.includes(file)) return [`Import circle: ${[...path.slice(path.indexOf(file)), file].join(' -> ')}`];
  if (visited.has(file)) return [];
  visited.add(file);
  return (imports.get(file) ?? []).flatMap((imported) => circlesFrom(imported, [...path, file]));
}

const problems = [...imports.keys()].flatMap((file) => [...upwardImports(file), ...circlesFrom(file)]);

console.log(problems.join('\n') || `Imports run downward, and in no circle, in all ${imports.size} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
