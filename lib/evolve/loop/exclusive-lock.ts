import type { Project } from '../../project/project.ts';
import { readText, statOf, writeAtomic } from '../../storage/files.ts';
import { isRunning, withLock } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';

/** How long to wait for the lock: long enough for that of a killed process to expire. */
const WAIT_MS = 7000;
/** A lock that has not been renewed for this long is stale, even if some process now has its holder's id. */
const SILENT_MS = 15 * 60_000;

/** Lets one process at a time do this kind of work. The pid is checked too: a long copy can delay lock renewal. */
export function withExclusiveLock<T>(
  project: Project,
  kind: string,
  work: () => Promise<T>,
  dryRun = false,
): Promise<T> {
  if (dryRun) return work();
  const [name, holderFile] = [project.local(kind), project.local(`${kind}.pid`)];
  const holder = Number(readText(holderFile));
  const renewedMs = statOf(`${name}.lock`)?.mtimeMs ?? 0;
  if (holder > 0 && isRunning(holder) && Math.abs(Date.now() - renewedMs) < SILENT_MS)
    throw new UserError(`Process ${holder} is at this work already. Try again when it has ended.`);
  return withLock(name, WAIT_MS, () => {
    writeAtomic(holderFile, String(process.pid));
    return work();
  });
}
