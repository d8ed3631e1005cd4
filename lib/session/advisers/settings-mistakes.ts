// Tells the user once about each mistake in the settings or the rules. An empty marker file records that it was told.
import { writeFileSync } from 'node:fs';
import type { FileMistake } from '../../project/diagnostics/file-mistake.ts';
import { listFolder, remove, withFolder } from '../../storage/files.ts';
import { pruneFolder } from '../../storage/folders.ts';
import { errorCode } from '../../util/errors.ts';
import type { HookContext } from '../hook-context.ts';

const MARKERS = 'told-mistakes';
const MAX_MARKERS = 100;

/** Returns the messages that the user has not seen yet. A mistake that is fixed and then returns is told again. */
export function untoldMistakes({ host, project, input }: HookContext, mistakes: readonly FileMistake[]): string[] {
  const folder = project.local(MARKERS);
  // A marker names its checkout, so that another worktree, which lacks the mistake, does not delete it as fixed.
  const checkout = project.checkoutKey;
  // Headless sessions have markers of their own, so that a person still gets the message afterwards.
  const audience = host.isHeadless(input) ? 'headless' : 'person';
  const markers = markersIn(folder);
  const isCurrent = (marker: string): boolean => mistakes.some(({ identity }) => marker.startsWith(identity));

  const untold = mistakes.filter(({ identity }) => {
    if (markers.some((marker) => marker.startsWith(`${identity}-${audience}`))) return false;
    const file = project.local(MARKERS, `${identity}-${audience}-${checkout}`);
    try {
      withFolder(file, () => writeFileSync(file, '', { flag: 'wx' }));
      return true;
    } catch (error) {
      // If no marker can be written, the message is given at each session's start, and not after every failed call.
      return errorCode(error) !== 'EEXIST' && input.job === 'session-start';
    }
  });
  try {
    for (const marker of markers)
      if (marker.endsWith(checkout) && !isCurrent(marker)) remove(project.local(MARKERS, marker));
    if (markers.length > MAX_MARKERS) pruneFolder(folder, { newest: MAX_MARKERS });
  } catch {
    // Old markers that could not be deleted are left for the next hook.
  }
  return untold.map(({ message }) => message);
}

function markersIn(folder: string): string[] {
  try {
    return listFolder(folder);
  } catch {
    return [];
  }
}
