// What the readers of manifests and lockfiles have in common.
import { type Fields, fieldsOf, stringOf } from '../../util/json.ts';

export interface Declared {
  name: string;
  /** The versions that the manifest asks for, as it writes them. */
  range?: string | undefined;
  /** Where the manifest itself fixes the version. */
  version?: string | undefined;
  isDev?: boolean;
  /** From a folder, a git remote or a private registry. Its name may be a secret, and no source knows it. */
  isPrivate?: boolean;
}

export interface Manifest {
  /** Its own package's. */
  name?: string | undefined;
  declared: Declared[];
}

export type Locked = Pick<Declared, 'version' | 'isPrivate'>;

/** `member` is the manifest's folder as seen from the lockfile's, and empty where they are the same. */
export type Lookup = (declared: Declared, member: string) => Locked | undefined;

export interface Ecosystem {
  name: 'npm' | 'python' | 'go' | 'cargo';
  /** By file name. A reader throws on a file that it cannot parse. */
  manifests: Record<string, (text: string) => Manifest>;
  lockfiles: Record<string, (text: string) => Lookup>;
  /** What the installed copy says. `folders` are the manifest's and those above it. */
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
