// Reads package-lock.json, to check what npm installed.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readCache } from '../../storage/files.ts';

const text = z.optional(z.string());
const entrySchema = z.object({ name: text, version: text, resolved: text, integrity: text });
const lockSchema = z.object({ packages: z.record(z.string(), entrySchema) });

export interface LockedPackage extends z.output<typeof entrySchema> {
  /** The package's folder relative to the lockfile, as in `node_modules/a`. */
  path: string;
  name: string;
}

/** The packages in this folder's lockfile. Empty if it has none. */
export function lockedPackagesIn(folder: string): LockedPackage[] {
  const packages = lockSchema.safeParse(readCache(join(folder, 'package-lock.json'))).data?.packages ?? {};
  return Object.entries(packages)
    .filter(([path]) => path !== '')
    .map(([path, locked]) => ({ ...locked, path, name: locked.name ?? path.replace(/^.*node_modules\//, '') }));
}

/** Whether the package has the approved integrity value, which may list several hashes in any order. */
export function hasIntegrity({ integrity = '' }: LockedPackage, approved: string): boolean {
  const sorted = (hashes: string): string => hashes.trim().split(' ').sort().join(' ');
  return sorted(integrity) === sorted(approved);
}
