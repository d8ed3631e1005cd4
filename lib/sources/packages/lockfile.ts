// What npm says that it installed.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readCache } from '../../storage/files.ts';

const text = z.optional(z.string());
const lockSchema = z.object({
  packages: z.record(z.string(), z.object({ name: text, version: text, resolved: text, integrity: text })),
});

export interface Locked {
  /** From the lockfile's folder, as in `node_modules/a`. */
  path: string;
  name: string;
  version?: string;
  resolved?: string;
  integrity?: string;
}

/** Empty where the folder has no lockfile. */
export function lockedIn(folder: string): Locked[] {
  const packages = lockSchema.safeParse(readCache(join(folder, 'package-lock.json'))).data?.packages ?? {};
  return Object.entries(packages)
    .filter(([path]) => path !== '')
    .map(([path, locked]) => ({ ...locked, path, name: locked.name ?? path.replace(/^.*node_modules\//, '') }));
}

/** A value may list several hashes, in any order. */
export function hasIntegrity({ integrity = '' }: Locked, approved: string): boolean {
  const sorted = (hashes: string): string => hashes.trim().split(' ').sort().join(' ');
  return sorted(integrity) === sorted(approved);
}
