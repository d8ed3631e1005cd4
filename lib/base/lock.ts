import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, UserError } from './errors.ts';

/** After this long, the lock of a killed process is taken over. */
const STALE_MS = 5000;
const RETRY_MS = 25;
export const PATIENT_MS = 20_000;

/** Runs short, synchronous work while `<name>.lock` is held. */
export async function withLock<T>(name: string, waitMs: number, work: () => T): Promise<T> {
  const { lock } = await import('proper-lockfile');
  mkdirSync(dirname(name), { recursive: true });
  const deadline = Date.now() + waitMs;
  for (;;) {
    // Without a handler, a lock that was taken over would crash its holder.
    const release = await lock(name, { realpath: false, stale: STALE_MS, onCompromised: () => {} }).catch((error) => {
      if (errorCode(error) !== 'ELOCKED') throw error;
    });
    if (release) {
      try {
        return work();
      } finally {
        await release().catch(() => {});
      }
    }
    if (Date.now() > deadline) throw new UserError(`Another process holds ${name}.lock. Try again in a moment.`);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (0.5 + Math.random())));
  }
}
