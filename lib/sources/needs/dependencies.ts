// The project's direct dependencies, each with the version that its lockfile names.

import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { readText, statOf } from '../../storage/files.ts';
import { ancestorsOf } from '../../storage/folders.ts';
import { errorMessage, ignoreErrors } from '../../util/errors.ts';
import { compareText, withoutBom, wordSet } from '../../util/text.ts';
import { shownLine } from '../untrusted-text.ts';
import { cargo } from './cargo.ts';
import type { DeclaredDependency, Ecosystem, LockfileLookup } from './ecosystem.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import { python } from './python.ts';

const ECOSYSTEMS = [javascript, python, go, cargo];
const MAX_FILE_BYTES = 32 << 20;
const MAX_FOLDERS = 200;
const NOT_THE_PROJECT = wordSet(
  'node_modules vendor third_party target dist build venv test tests testdata fixtures examples',
);
const NAME = /^[@\w][\w@./~-]{0,119}$/;
const VERSION = /^\d[\w.!+-]{0,63}$/;

export interface Dependency {
  name: string;
  ecosystem: Ecosystem['name'];
  version: string | undefined;
  /** The file that names the version, or else the manifest, relative to the checkout's root. */
  file: string;
  isDev: boolean;
  isPrivate: boolean;
  homepage: string | undefined;
}

function upTo(root: string, folder: string): string[] {
  return ancestorsOf(folder).filter((ancestor) => ancestor.length >= root.length);
}

function subfolders(folder: string): string[] {
  return (ignoreErrors(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && !NOT_THE_PROJECT.has(entry.name))
    .map(({ name }) => join(folder, name))
    .sort(compareText);
}

/** The folders to look for manifests in: the working folder and its parents, then two levels below the root. */
function manifestFolders(root: string, workingFolder: string): string[] {
  const first = subfolders(root).slice(0, MAX_FOLDERS);
  const folders = new Set([...upTo(root, workingFolder), root, ...first, ...first.flatMap(subfolders)]);
  return [...folders].slice(0, MAX_FOLDERS);
}

/** Reads the dependencies that pass `isWanted`, nearest manifest first. Lockfiles are parsed only when needed. */
export function readDependencies(root: string, workingFolder: string, isWanted: (name: string) => boolean) {
  const unreadable: string[] = [];
  const pathOf = (file: string, from = root): string => relative(from, file).replaceAll(sep, '/');
  const read = <T>(file: string, parse: (text: string) => T): T | undefined => {
    try {
      const stats = statOf(file);
      if (!stats?.isFile()) return undefined;
      if (stats.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES >> 20} MB`);
      return parse(withoutBom(readText(file) ?? '').replaceAll('\r\n', '\n'));
    } catch (error) {
      const why = shownLine(errorMessage(error).split('\n', 1)[0] ?? '', 100);
      unreadable.push(`${shownLine(pathOf(file), 200)} could not be read, and was passed over: ${why}`);
      return undefined;
    }
  };

  const lookups = new Map<string, LockfileLookup | undefined>();
  const lockedFor = (ecosystem: Ecosystem, folder: string, declared: DeclaredDependency) => {
    for (const above of upTo(root, folder)) {
      for (const [name, parse] of Object.entries(ecosystem.lockfiles)) {
        const file = join(above, name);
        if (!lookups.has(file)) lookups.set(file, read(file, parse));
        const locked = lookups.get(file)?.(declared, pathOf(folder, above));
        if (locked?.version || locked?.isPrivate) return { ...locked, file };
      }
    }
    return undefined;
  };

  const manifests = manifestFolders(root, workingFolder).flatMap((folder) =>
    ECOSYSTEMS.flatMap((ecosystem) =>
      Object.entries(ecosystem.manifests).flatMap(([name, parse]) => {
        const manifest = read(join(folder, name), parse);
        return manifest ? { ...manifest, ecosystem, folder, file: join(folder, name) } : [];
      }),
    ),
  );
  const members = new Set(manifests.map(({ ecosystem, name }) => `${ecosystem.name} ${name}`));
  const dependencies = new Map<string, Dependency>();
  for (const { ecosystem, folder, file, declared } of manifests) {
    for (const one of declared) {
      const key = `${ecosystem.name} ${one.name}`;
      if (dependencies.has(key) || !NAME.test(one.name) || !isWanted(one.name)) continue;
      const locked = lockedFor(ecosystem, folder, one);
      const installed = ecosystem.installed?.(one.name, upTo(root, folder));
      const named = [locked, { ...one, file }, { ...installed, file: join(folder, 'node_modules') }].find((place) =>
        VERSION.test(place?.version ?? ''),
      );
      dependencies.set(key, {
        name: one.name,
        ecosystem: ecosystem.name,
        version: named?.version,
        file: pathOf(named?.file ?? file),
        isDev: !!one.isDev,
        isPrivate: members.has(key) || [one, locked, installed].some((place) => place?.isPrivate),
        homepage: installed?.homepage,
      });
    }
  }
  return { dependencies: [...dependencies.values()], unreadable };
}
