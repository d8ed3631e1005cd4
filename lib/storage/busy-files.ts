// Windows refuses to open, rename or delete a file while another process holds it, as a virus scanner or a second hook
// may for a moment. It also refuses to make a folder that is still being deleted.
import { errorCode } from '../util/errors.ts';

/** The pauses between tries, which add up to 1.3 seconds. */
const PAUSES_MS = [5, 10, 20, 40, 80, 160, 320, 640];
/** After a refusal that lasted, nothing is retried for this long, so that a hook does not wait again for each file. */
const REST_MS = 3000;

let restsUntilMs = 0;

function mayPass(error: unknown): boolean {
  const code = errorCode(error);
  return code === 'EPERM' || code === 'EBUSY' || (code === 'EACCES' && process.platform === 'win32');
}

export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Runs a file operation, and runs it again for as long as its failure may be a passing one. */
export function retryWhileBusy<T>(operation: () => T): T {
  for (let tries = 0; ; tries++) {
    try {
      return operation();
    } catch (error) {
      if (!mayPass(error) || process.uptime() * 1000 < restsUntilMs) throw error;
      const pauseMs = PAUSES_MS[tries];
      if (pauseMs === undefined) {
        restsUntilMs = process.uptime() * 1000 + REST_MS;
        throw error;
      }
      sleepSync(pauseMs);
    }
  }
}
