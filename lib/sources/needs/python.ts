// Reads Python dependencies from pyproject.toml, Pipfile and requirements.txt, and from their lockfiles.
import { parse as parseToml } from 'smol-toml';
import { type Fields, listAt, tableAt, textAt, valueAt } from '../../util/json.ts';
import type { DeclaredDependency, DependencyManifest, Ecosystem, LockfileLookup } from './ecosystem.ts';

const REQUIREMENT = /^([a-z0-9][\w.-]*)\s*(?:\[[^\]]*\]\s*)?($|[\s(<>=!~@;].*)/i;
const ELSEWHERE = ['path', 'git', 'url', 'file', 'source', 'index'];

function normalised(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

function pinIn(range = ''): string | undefined {
  return /^\(?===?\s*(\d[\w.!+]*)(?![\w.!+*])/.exec(range)?.[1];
}

function requirements(lines: readonly unknown[], isDev = false): DeclaredDependency[] {
  return lines.flatMap((line) => {
    const [, name, range = ''] = REQUIREMENT.exec(textAt(line)?.trim() ?? '') ?? [];
    return name ? { name: normalised(name), version: pinIn(range), isDev, isPrivate: range.startsWith('@') } : [];
  });
}

function fromTable(table: Fields, isDev = false): DeclaredDependency[] {
  return Object.entries(table)
    .filter(([name]) => name !== 'python')
    .map(([name, spec]) => ({
      name: normalised(name),
      version: pinIn(textAt(spec)),
      isDev,
      isPrivate: ELSEWHERE.some((key) => ![undefined, 'pypi'].includes(textAt(spec, key)?.toLowerCase())),
    }));
}

function readPyproject(text: string): DependencyManifest {
  const file = parseToml(text);
  const poetry = tableAt(file, 'tool', 'poetry');
  const extras = [tableAt(file, 'project', 'optional-dependencies'), tableAt(file, 'dependency-groups')];
  const redirected = Object.keys(tableAt(file, 'tool', 'uv', 'sources')).map(normalised);
  const declared = [
    ...requirements(listAt(file, 'project', 'dependencies')),
    ...fromTable(tableAt(poetry, 'dependencies')),
    ...requirements(
      extras.flatMap((groups) => Object.values(groups).flat()),
      true,
    ),
    ...Object.values(tableAt(poetry, 'group')).flatMap((group) => fromTable(tableAt(group, 'dependencies'), true)),
  ];
  return {
    name: normalised(textAt(file, 'project', 'name') ?? textAt(poetry, 'name') ?? ''),
    declared: declared.map((one) => (redirected.includes(one.name) ? { ...one, isPrivate: true } : one)),
  };
}

function readPipfile(text: string): DependencyManifest {
  const file = parseToml(text);
  return { declared: [...fromTable(tableAt(file, 'packages')), ...fromTable(tableAt(file, 'dev-packages'), true)] };
}

function tomlLock(text: string): LockfileLookup {
  const entries = new Map(
    listAt(parseToml(text), 'package').map((entry) => [normalised(textAt(entry, 'name') ?? ''), entry]),
  );
  return ({ name }) => {
    const entry = entries.get(name);
    const source = valueAt(entry, 'source');
    const isPublic = source === undefined || /^https:\/\/pypi\.org\//.test(textAt(source, 'registry') ?? '');
    return { version: textAt(entry, 'version'), isPrivate: !isPublic };
  };
}

function pipenvLock(text: string): LockfileLookup {
  const lock: unknown = JSON.parse(text);
  return ({ name }) => ({
    version: pinIn(textAt(lock, 'default', name, 'version') ?? textAt(lock, 'develop', name, 'version')),
  });
}

export const python: Ecosystem = {
  name: 'python',
  manifests: {
    'pyproject.toml': readPyproject,
    Pipfile: readPipfile,
    'requirements.txt': (text) => ({ declared: requirements(text.split('\n')) }),
  },
  lockfiles: { 'uv.lock': tomlLock, 'poetry.lock': tomlLock, 'pdm.lock': tomlLock, 'Pipfile.lock': pipenvLock },
};
