// The host saves a tool's long output in a file beside the transcripts, even in a run that writes no transcript.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { hostConfigFolder } from './environment.ts';

const nameOf = (folder: string): string => folder.normalize('NFC').replace(/[^A-Za-z0-9]/g, '-');

/** The folder that holds every project's transcripts and saved output, with links resolved. */
export function savedOutputParent(): string {
  const folder = join(ignoreErrors(() => realpathSync(hostConfigFolder())) ?? hostConfigFolder(), 'projects');
  return ignoreErrors(() => realpathSync(folder)) ?? folder;
}

/** Where the host saves the output of a run that works in `folder`. */
export function savedOutputOf(folder: string): string {
  return join(savedOutputParent(), nameOf(folder));
}

/** The saved output of the runs that worked anywhere below `folder`. */
export function savedOutputBelow(folder: string): string[] {
  const parent = savedOutputParent();
  return listFolder(parent)
    .filter((name) => name.startsWith(`${nameOf(folder)}-`))
    .map((name) => join(parent, name));
}
