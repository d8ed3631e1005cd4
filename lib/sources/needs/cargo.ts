// Reads Rust dependencies from Cargo.toml and Cargo.lock.
import satisfies from 'semver/functions/satisfies.js';
import { parse as parseToml } from 'smol-toml';
import { type Fields, listAt, tableAt, textAt, valueAt } from '../../util/json.ts';
import type { DeclaredDependency, DependencyManifest, Ecosystem, LockfileLookup } from './ecosystem.ts';

function crates(table: Fields, isDev = false): DeclaredDependency[] {
  return Object.entries(table)
    .filter(([, spec]) => !valueAt(spec, 'workspace'))
    .map(([name, spec]) => ({
      name: textAt(spec, 'package') ?? name,
      range: textAt(spec) ?? textAt(spec, 'version'),
      isDev,
      isPrivate: ['path', 'git', 'registry'].some((key) => textAt(spec, key)),
    }));
}

function readManifest(text: string): DependencyManifest {
  const file = parseToml(text);
  return {
    name: textAt(file, 'package', 'name'),
    declared: [
      ...crates(tableAt(file, 'dependencies')),
      ...crates(tableAt(file, 'workspace', 'dependencies')),
      ...crates(tableAt(file, 'dev-dependencies'), true),
    ],
  };
}

function readLock(text: string): LockfileLookup {
  const entries = listAt(parseToml(text), 'package');
  return ({ name, range = '*' }) => {
    // Picks the locked version that fits the range, as there can be several. Cargo's `1.2` means npm's `^1.2`.
    const wanted = range.replace(/^(?=\d)/, '^').replaceAll(',', ' ');
    const entry = entries.findLast(
      (one) => textAt(one, 'name') === name && satisfies(textAt(one, 'version') ?? '', wanted),
    );
    return entry
      ? { version: textAt(entry, 'version'), isPrivate: !/crates\.io/.test(textAt(entry, 'source') ?? '') }
      : undefined;
  };
}

export const cargo: Ecosystem = {
  name: 'cargo',
  manifests: { 'Cargo.toml': readManifest },
  lockfiles: { 'Cargo.lock': readLock },
};
