// The hosts, besides the default one, that read instruction files.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { allCheckoutRoots } from '../project/checkout.ts';
import type { Project } from '../project/project.ts';
import { isSamePath } from '../util/portable-path.ts';
import { codexHome } from './codex/environment.ts';
import { codexHistory } from './codex/history.ts';
import { hasOurHooks } from './codex/hooks-file.ts';
import { instructions as codexInstructions } from './codex/instructions.ts';
import type { LoadedInstructions } from './host.ts';

export const OTHER_READERS: readonly LoadedInstructions[] = [codexInstructions];

/** Those that this project uses: it has their folder or their sessions, or their hooks serve it. */
export function otherReadersOf(project: Project): LoadedInstructions[] {
  const folder = join(project.checkout.root, '.codex');
  const usesCodex =
    (existsSync(folder) && !isSamePath(folder, codexHome())) ||
    (project.takesPart() && hasOurHooks()) ||
    (codexHistory.isInUse() && codexHistory.index().startedIn(allCheckoutRoots(project.checkout)).length > 0);
  return usesCodex ? [codexInstructions] : [];
}
