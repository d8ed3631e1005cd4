import { mkdirSync, rmdirSync, statSync, utimesSync } from 'node:fs';
import { errorCode, UserError } from '../util/errors.ts';
import { statOf, unlessMissing, withFolder } from './files.ts';

/** After this long, the lock of a killed process is taken over. */
const STALE_MS = 5000;
const RETRY_MS = 25;
export const PATIENT_MS = 20_000;

/** Runs short work while `<name>.lock` is held. */
export async function withLock<T>(name: string, waitMs: number, work: () => T | Promise<T>): Promise<T> {
  const release = await acquire(name, Date.now() + waitMs);
  try {
    return await work();
  } finally {
    release();
  }
}

/**
 * The same lock, for work that never waits, during which no timer could renew it anyway. A free one is taken by making
 * its folder, as proper-lockfile does, which spares a hook that library and Node's timers.
 */
export async function withBriefLock<T>(name: string, waitMs: number, work: () => T | Promise<T>): Promise<T> {
  try {
    mkdirSync(`${name}.lock`);
  } catch {
    return withLock(name, waitMs, work);
  }
  try {
    return await work();
  } finally {
    unlessMissing(() => rmdirSync(`${name}.lock`));
  }
}

/** The same lock for code that cannot await. The work is left undone if the lock is still held after the wait. */
export function withLockIfFree(name: string, waitMs: number, work: () => void): void {
  const deadline = Date.now() + waitMs;
  while (!tryLock(name)) {
    if (Date.now() > deadline) return;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
  try {
    work();
  } finally {
    unlessMissing(() => rmdirSync(`${name}.lock`));
  }
}

function tryLock(name: string): boolean {
  if (Math.abs(lockAgeMs(name)) > STALE_MS) unlessMissing(() => rmdirSync(`${name}.lock`));
  try {
    mkdirSync(`${name}.lock`);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Negative for a lock dated in the future, as after the clock was set back. Zero where there is none. */
function lockAgeMs(name: string): number {
  const renewedMs = statOf(`${name}.lock`)?.mtimeMs;
  return renewedMs === undefined ? 0 : Date.now() - renewedMs;
}

async function acquire(name: string, deadline: number): Promise<() => void> {
  const { lockSync } = await import('proper-lockfile');
  // It copies every member of the `fs` that it is given, and one of the real module's loads the stream modules.
  const fs = { mkdirSync, rmdirSync, statSync, utimesSync };
  for (;;) {
    // The library would wait for such a lock until its date had come.
    if (lockAgeMs(name) < -STALE_MS) unlessMissing(() => rmdirSync(`${name}.lock`));
    try {
      // Without a handler, a lock that was taken over would crash its holder.
      return withFolder(name, () => lockSync(name, { fs, realpath: false, stale: STALE_MS, onCompromised: () => {} }));
    } catch (error) {
      if (errorCode(error) !== 'ELOCKED') throw error;
    }
    if (Date.now() > deadline) throw new UserError(`Another process holds ${name}.lock. Try again in a moment.`);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (0.5 + Math.random())));
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
