// What the readers of manifests and lockfiles have in common.
import { type Fields, fieldsOf, stringOf } from '../../util/json.ts';

export interface Declared {
  name: string;
  /** The versions that the manifest asks for, as it writes them. */
  range?: string | undefined;
  /** The exact version, if the manifest itself pins one. */
  version?: string | undefined;
  isDev?: boolean;
  /** Whether it comes from a folder, a git remote or a private registry. Its name may then be a secret. */
  isPrivate?: boolean;
}

export interface Manifest {
  /** The name of the package that the manifest describes. */
  name?: string | undefined;
  declared: Declared[];
}

export type Locked = Pick<Declared, 'version' | 'isPrivate'>;

/** Looks a dependency up in a lockfile. `member` is the manifest's folder relative to the lockfile's, or empty. */
export type Lookup = (declared: Declared, member: string) => Locked | undefined;

export interface Ecosystem {
  name: 'npm' | 'python' | 'go' | 'cargo';
  /** The parser for each file name. A parser throws on a file that it cannot read. */
  manifests: Record<string, (text: string) => Manifest>;
  lockfiles: Record<string, (text: string) => Lookup>;
  /** Reads the installed copy of a package. `folders` are the manifest's folder and its parents. */
  installed?(name: string, folders: readonly string[]): Locked & { homepage?: string | undefined };
}

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => fieldsOf(inner)?.[key], value);
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  return stringOf(valueAt(value, ...keys));
}

export function tableAt(value: unknown, ...keys: string[]): Fields {
  return fieldsOf(valueAt(value, ...keys)) ?? {};
}

export function listAt(value: unknown, ...keys: string[]): unknown[] {
  const found = valueAt(value, ...keys);
  return Array.isArray(found) ? found : [];
}
