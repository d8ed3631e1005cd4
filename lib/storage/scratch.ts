import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** The folder does not outlast the work. */
export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'atlas-')));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
