// What `atlas doctor` finds wrong with the private files.

import { accessSync, constants } from 'node:fs';
import { FOREIGN_MARKER, isMarkedForeign, legacyState } from '../project/migration/legacy-folder.ts';
import { IN_USE_BY_HOOKS } from '../project/migration/move-state.ts';
import { HISTORY_PATH, LOCAL_PATH } from '../project/paths.ts';
import { leakingNpmIgnores } from '../project/private-files/keep-out-of-npm.ts';
import type { Project } from '../project/project.ts';
import { statOf } from '../storage/files.ts';
import { oneLine } from '../util/text.ts';

export function unwritablePaths(project: Project): string[] {
  return [project.local(), project.shared('.claude'), project.shared(HISTORY_PATH)].filter((path) => {
    try {
      if (statOf(path)) accessSync(path, constants.W_OK);
      return false;
    } catch {
      return true;
    }
  });
}

export function storageWarnings(project: Project): string[] {
  const packed = leakingNpmIgnores(project).map(
    (file) => `${file} does not list our private files, so \`npm pack\` would ship them. Run \`atlas init\`.`,
  );
  const left = legacyState(project).filter((name) => isMarkedForeign(project) || !IN_USE_BY_HOOKS.test(name));
  if (left.length === 0) return packed;
  const unmoved = isMarkedForeign(project)
    ? `The state in ${LOCAL_PATH} is not used, since git tracks it or nothing shows that you made it. If it is yours, untrack it and delete ${project.local(FOREIGN_MARKER)}.`
    : `${LOCAL_PATH} still holds ${oneLine(left.join(', '))}, which could not be moved yet. Every hook and command tries again.`;
  return [...packed, unmoved];
}
