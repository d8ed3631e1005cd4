// Writes the report page to a file, and never overwrites a file that is not one of our reports.
import { readSync } from 'node:fs';
import { READ_FLAGS, statOf, withFile, writeAtomic } from '../storage/files.ts';
import { errorCode, UserError } from '../util/errors.ts';
import type { Overview } from './overview.ts';

const MARK = '<!-- Written by spiral-atlas. -->\n';

/** Throws unless the file is new, empty or our report. A slip like `--html session.jsonl` must not destroy data. */
export function checkPageFile(file: string): void {
  const stats = statOf(file);
  if (file === '' || /[\\/]$/.test(file) || (stats && !stats.isFile()))
    throw new UserError(`"${file}" is not a file. Name one, such as report.html.`);
  if (!stats?.size) return;
  const head = Buffer.alloc(MARK.length);
  withFile(file, READ_FLAGS, (descriptor) => readSync(descriptor, head));
  if (head.toString() !== MARK)
    throw new UserError(`${file} is there already, and is not one of our reports. Delete it, or name another file.`);
}

export async function writePage(file: string, overview: Overview): Promise<void> {
  checkPageFile(file);
  // Loads the renderer only here, from its own bundle, since the chart library is slow to load.
  const { renderPage } = await import('./page/render-page.ts');
  const page = MARK + renderPage(overview);
  try {
    writeAtomic(file, page);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `${file} could not be written (${errorCode(error)}). Name a file in a folder that you can write to.`,
    );
  }
}
