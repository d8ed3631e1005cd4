// Tells the user once about each mistake in the settings or the rules. An empty marker file remembers the telling.
import { existsSync, writeFileSync } from 'node:fs';
import type { Mistake } from '../../project/mistake.ts';
import { listFolder, remove, withFolder } from '../../storage/files.ts';
import { pruneFolder } from '../../storage/prune.ts';
import { errorCode } from '../../util/errors.ts';
import type { HookContext } from '../hook-context.ts';

const MARKERS = 'told-mistakes';
const MAX_MARKERS = 100;

/** The messages that the user has not had yet. A mistake that was put right is forgotten, so its return is told. */
export function untoldMistakes({ host, project, input }: HookContext, mistakes: readonly Mistake[]): string[] {
  const folder = project.local(MARKERS);
  if (mistakes.length === 0 && !existsSync(folder)) return [];
  // A marker names its checkout, so that a worktree without the mistake does not take it for mended.
  const checkout = project.checkoutKey;
  // A session that nobody watches must not use up the one telling.
  const audience = host.isHeadless() ? 'headless' : 'person';
  const markers = markersIn(folder);
  const isCurrent = (marker: string): boolean => mistakes.some(({ identity }) => marker.startsWith(identity));

  const untold = mistakes.filter(({ identity }) => {
    if (markers.some((marker) => marker.startsWith(`${identity}-${audience}`))) return false;
    const file = project.local(MARKERS, `${identity}-${audience}-${checkout}`);
    try {
      withFolder(file, () => writeFileSync(file, '', { flag: 'wx' }));
      return true;
    } catch (error) {
      // Where nothing can be remembered, the user hears it once a session, and not after every failed call.
      return errorCode(error) !== 'EEXIST' && input.job === 'session-start';
    }
  });
  try {
    for (const marker of markers)
      if (marker.endsWith(checkout) && !isCurrent(marker)) remove(project.local(MARKERS, marker));
    if (markers.length > MAX_MARKERS) pruneFolder(folder, { newest: MAX_MARKERS });
  } catch {
    // The next hook tries again.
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
