// A lock between processes: a folder, `<name>.lock`, which only one of them can make. This is proper-lockfile's protocol,
// which version 0.1 uses. That library is not used here, since loading it would cost more than the rest of a hook.
import { mkdirSync, rmdirSync, utimesSync } from 'node:fs';
import { errorCode, ignoreErrors, UserError } from '../util/errors.ts';
import { type Heartbeat, heartbeats } from '../util/heartbeat-thread.ts';
import { retryWhileBusy, sleepSync } from './busy-files.ts';
import { statOf, unlessMissing, withFolder } from './files.ts';

/** A lock that has not been renewed for this long is taken over, since its holder was probably killed. */
const STALE_MS = 5000;
const RENEW_MS = STALE_MS / 2;
const RETRY_MS = 25;
/** How long a command or an async hook waits for a lock. */
export const LOCK_WAIT_MS = 20_000;

interface HeldLock {
  renew(): void;
  release(): void;
}

/** Runs the work while the lock is held. Throws if the lock is still taken after `waitMs`. */
export async function withLock<T>(name: string, waitMs: number, work: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + waitMs;
  let lock = tryLock(name);
  for (; !lock; lock = tryLock(name)) {
    if (Date.now() > deadline) throw new UserError(`Another process holds ${name}.lock. Try again in a moment.`);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (0.5 + Math.random())));
  }
  const renewal = setInterval(lock.renew, RENEW_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    lock.release();
  }
}

/** Takes the same lock as `withLock`, without awaiting. The work is skipped if the lock is still taken after `waitMs`. */
export function withLockIfFree(name: string, waitMs: number, work: () => void): void {
  const deadline = Date.now() + waitMs;
  let lock = tryLock(name);
  for (; !lock; lock = tryLock(name)) {
    if (Date.now() > deadline) return;
    sleepSync(RETRY_MS);
  }
  try {
    work();
  } finally {
    lock.release();
  }
}

function tryLock(name: string): HeldLock | undefined {
  const folder = `${name}.lock`;
  // A lock that is dated in the future, as after the clock was set back, counts as stale too.
  const renewedMs = statOf(folder)?.mtimeMs ?? Date.now();
  if (Math.abs(Date.now() - renewedMs) > STALE_MS) unlessMissing(() => retryWhileBusy(() => rmdirSync(folder)));
  try {
    withFolder(folder, () => mkdirSync(folder));
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return undefined;
    throw error;
  }
  return holding(folder);
}

function holding(folder: string): HeldLock {
  const made = statOf(folder);
  // A holder that stalled may have lost the lock, and must then leave the new holder's folder alone.
  // Errors are dropped, since the work has not failed. The lock goes stale instead.
  const ifStillHeld = (change: () => void) => (): void =>
    ignoreErrors(() => {
      const stats = statOf(folder);
      if (stats?.ino === made?.ino && stats?.ctimeMs === heartbeat.changedMs) retryWhileBusy(change);
    });
  const renew = ifStillHeld(() => {
    utimesSync(folder, new Date(), new Date());
    heartbeat.changedMs = statOf(folder)?.ctimeMs ?? 0;
  });
  const heartbeat: Heartbeat = { folder, changedMs: made?.ctimeMs ?? 0, everyMs: RENEW_MS, beat: renew };
  heartbeats.add(heartbeat);
  const release = (): void => {
    heartbeats.delete(heartbeat);
    ifStillHeld(() => rmdirSync(folder))();
  };
  return { renew, release };
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
