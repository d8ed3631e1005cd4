// The output shared by the commands that change the skill library.

import type { LibraryContext, LibraryPlan } from '../../../library/change-library.ts';
import type { MirrorDifference } from '../../../library/mirrors/sync.ts';
import { oneLine } from '../../../util/text.ts';
import type { ChangeOptions } from '../../atlas-command.ts';
import { initialisedProject } from '../../current-project.ts';
import { print, printJson } from '../../terminal.ts';
import { changeList, shortPath } from '../../views.ts';

export async function openLibrary(): Promise<LibraryContext> {
  return { ...(await initialisedProject()), now: new Date() };
}

export function blockedText({ path, blocked }: MirrorDifference): string {
  return `  blocked  ${oneLine(`${path}: ${blocked}`)}`;
}

/** Prints a change as text or JSON. `outcome` is left out of a dry run, and `extra` is added to the JSON. */
export function printChange(
  { project }: LibraryContext,
  plan: LibraryPlan,
  options: ChangeOptions,
  outcome: readonly string[],
  extra: object = {},
): void {
  const { decisions, blocked } = plan;
  const changes = plan.changes.filter(({ file }) => !file.startsWith(project.local()));
  if (options.json) {
    const files = changes.map(({ file }) => shortPath(file, project));
    printJson({ applied: !options.dryRun && plan.changes.length > 0, decisions, files, blocked, ...extra });
  } else {
    print(
      ...changeList(changes, project, []),
      ...blocked.map(blockedText),
      ...(options.dryRun ? ['Nothing was changed.'] : outcome),
    );
  }
}
