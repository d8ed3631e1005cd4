// Reads JavaScript dependencies from package.json and the lockfiles of npm, pnpm, Yarn and Bun.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseYaml } from 'yaml';
import { requireShallow } from '../../library/files/read-yaml.ts';
import { readCache, readText } from '../../storage/files.ts';
import { tableAt, textAt, valueAt } from '../../util/json.ts';
import { namesPublicRegistry } from '../packages/registry.ts';
import type { DependencyManifest, Ecosystem, LockedVersion, LockfileLookup } from './ecosystem.ts';

const GROUPS = ['dependencies', 'optionalDependencies', 'devDependencies'];
const PACKAGE_NAME = /^(?:@\w[\w.-]*\/)?\w[\w.-]*$/;

function scopeOf(name = ''): string | undefined {
  return /^@[^/]+/.exec(name)?.[0];
}

function readManifest(text: string): DependencyManifest {
  const manifest: unknown = JSON.parse(text);
  const own = textAt(manifest, 'name');
  const declared = GROUPS.flatMap((group) =>
    Object.entries(tableAt(manifest, group))
      .filter(([name]) => PACKAGE_NAME.test(name) && !name.startsWith('@types/'))
      .map(([name, range]) => ({
        name,
        range: String(range),
        isDev: group === 'devDependencies',
        isPrivate: /^(?!catalog:).*[:/]/.test(String(range)) || (!!scopeOf(name) && scopeOf(name) === scopeOf(own)),
      })),
  );
  return { name: own, declared };
}

/** Builds a lookup's result. Another registry makes only a scoped package private, as mirrors serve public ones too. */
function locked(name: string, version: string | undefined, from: string | undefined): LockedVersion | undefined {
  if (version === undefined) return undefined;
  const isElsewhere = !!scopeOf(name) && /^https?:/.test(from ?? '') && !namesPublicRegistry(from ?? '');
  return { version, isPrivate: isElsewhere || !/^\d/.test(version) || version.endsWith('-use.local') };
}

function npmLock(text: string): LockfileLookup {
  const lock: unknown = JSON.parse(text);
  return ({ name }, member) => {
    const entry =
      valueAt(lock, 'packages', `${member}/node_modules/${name}`) ??
      valueAt(lock, 'packages', `node_modules/${name}`) ??
      valueAt(lock, 'dependencies', name);
    return valueAt(entry, 'link')
      ? { isPrivate: true }
      : locked(name, textAt(entry, 'version'), textAt(entry, 'resolved'));
  };
}

/** Keeps only the parts of a pnpm lockfile that lookups read, since parsing several MB of YAML takes seconds. */
function trimPnpmLock(text: string): string {
  const isNeeded = (entry: string): boolean =>
    !entry.startsWith(' ') || (/^ +['"]@/.test(entry) && entry.includes('tarball:'));
  const sections = (text.split(/^---$/m).at(-1) ?? '').split(/^(?=\S)/m);
  return sections
    .flatMap((section) =>
      /^(?:packages|snapshots):/.test(section) ? section.split(/^(?= {2}\S)/m).filter(isNeeded) : section,
    )
    .join('');
}

function pnpmLock(text: string): LockfileLookup {
  const trimmed = trimPnpmLock(text);
  requireShallow(trimmed);
  const lock: unknown = parseYaml(trimmed, {
    schema: 'failsafe',
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  return ({ name }, member) => {
    const importer = valueAt(lock, 'importers', member || '.') ?? lock;
    const entry = GROUPS.map((group) => valueAt(importer, group, name)).find(Boolean);
    // pnpm appends the peers' versions, as in `19.1.0(peer@1.0.0)`, and they are cut off here.
    const version = (textAt(entry) ?? textAt(entry, 'version'))?.replace(/[(_].*/, '');
    return locked(name, version, textAt(lock, 'packages', `${name}@${version}`, 'resolution', 'tarball'));
  };
}

/** Reads yarn.lock in Yarn 1's format or in the later YAML, which differ only in punctuation. */
function yarnLock(text: string): LockfileLookup {
  const entries = new Map<string, string>();
  for (const entry of text.split(/\n(?=\S)/)) {
    for (const key of (entry.split('\n', 1)[0] ?? '').trimEnd().slice(0, -1).replaceAll('"', '').split(', '))
      entries.set(key.replace('@npm:', '@'), entry);
  }
  return ({ name, range }) => {
    const entry = entries.get(`${name}@${range}`) ?? '';
    return locked(name, /^ {2}version:? "?([^\s"]+)/m.exec(entry)?.[1], /^ {2}resolved "(\S+)"/m.exec(entry)?.[1]);
  };
}

function bunLock(text: string): LockfileLookup {
  const lock: unknown = parseJsonc(text);
  return ({ name }, member) => {
    const entry =
      valueAt(lock, 'packages', `${textAt(lock, 'workspaces', member, 'name')}/${name}`) ??
      valueAt(lock, 'packages', name);
    const [resolved, from] = Array.isArray(entry) ? entry : [];
    return locked(name, textAt(resolved)?.slice(name.length + 1), textAt(from));
  };
}

function hasOwnRegistry(name: string, folders: readonly string[]): boolean {
  const scope = scopeOf(name);
  const namesOne = (line: string): boolean =>
    line.trimStart().startsWith(`${scope}:registry`) && !namesPublicRegistry(line);
  return (
    !!scope && [...folders, homedir()].some((folder) => readText(join(folder, '.npmrc'))?.split('\n').some(namesOne))
  );
}

export const javascript: Ecosystem = {
  name: 'npm',
  manifests: { 'package.json': readManifest },
  lockfiles: {
    'npm-shrinkwrap.json': npmLock,
    'package-lock.json': npmLock,
    'pnpm-lock.yaml': pnpmLock,
    'yarn.lock': yarnLock,
    'bun.lock': bunLock,
  },
  installed(name, folders) {
    const copy = folders.map((folder) => readCache(join(folder, 'node_modules', name, 'package.json'))).find(Boolean);
    return {
      version: textAt(copy, 'version'),
      homepage: textAt(copy, 'homepage'),
      isPrivate: valueAt(copy, 'private') === true || hasOwnRegistry(name, folders),
    };
  },
};
