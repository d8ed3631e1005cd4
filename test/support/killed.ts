import { readdirSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The environment in which a process is killed before its nth change to the disk. */
export const killedAt = (n) => ({
  KILL_AT: String(n),
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('kill-at.cjs', import.meta.url)))}`,
});

/** Spares a test the seconds after which a dead process's locks lapse by themselves. */
export function lapseLocks(box) {
  for (const name of readdirSync(box.path('.git/spiral-atlas')))
    if (name.endsWith('.lock')) rmSync(box.path(`.git/spiral-atlas/${name}`), { recursive: true });
}
