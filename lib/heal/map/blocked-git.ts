// One command can commit a source and then meet our tag, before any hook has had the chance to take it out.
import { resolve } from 'node:path';
import { enclosingCheckout } from '../../base/git-layout.ts';
import { splitLines } from '../../base/markdown.ts';
import type { Project } from '../../base/project.ts';
import { includesAny } from '../../base/text.ts';
import type { Activity } from '../../host/activity.ts';
import type { Event } from '../../observe/event.ts';
import { STALE_TAG } from '../../observe/stale-sections.ts';
import type { HookContext } from '../hook-context.ts';
import { findMap, mapName, readableMap } from './sections.ts';
import { nameInGit } from './source-files.ts';
import { changedTrackedFiles, indexedBytes } from './uncommitted.ts';

/** Git's words when uncommitted changes stop it. `| tail -1` may leave only the last of them. */
const REFUSALS = [
  'You have unstaged changes',
  'commit or stash them',
  'Your local changes to the following',
  'commit your changes or stash them',
];
const OVERWRITTEN = /would be overwritten by \w+:\r?\n((?:\s+\S.*\r?\n)+)Please commit/;
/** The hook of the call before this one runs alongside it, and may have cleared the tag a moment too late. */
const JUST_CLEARED_MS = 5000;

/** If our tag alone stopped git, takes it out and says so. The output decides, since a pipe hides the exit status. */
export async function unblockGit(context: HookContext, activity: Activity, event: Event): Promise<string | undefined> {
  if (activity.type !== 'call' || activity.action.type !== 'shell' || event.type !== 'call') return undefined;
  const { project, now } = context;
  const { root } = project.checkout;
  const output = activity.result.text;
  if (!event.effect || !includesAny(output, REFUSALS) || output.includes('untracked working tree file'))
    return undefined;
  const file = findMap(root);
  if (!file || !staysInCheckout(project, activity.action.command, activity.cwd)) return undefined;

  const name = nameInGit(root, mapName(root, file));
  const changed = changedTrackedFiles(root);
  // A checkout or a merge names the files in its way. A rebase minds every changed file.
  const named = OVERWRITTEN.exec(output)?.[1]
    ?.trim()
    .split(/\s*\n\s*/);
  if (!changed || (named ?? [...changed.keys()]).some((path) => path !== name)) return undefined;

  const indexed = (): string => indexedBytes(root, name)?.toString('utf8') ?? '';
  const isStillIn = changed.has(name);
  if (isStillIn && (changed.get(name) !== ' M' || untagged(readableMap(root, file)) !== untagged(indexed())))
    return undefined;
  const check = await context.checkMap(
    isStillIn ? { effort: 'brief', holdsBack: true } : { effort: 'none', writes: 'nothing' },
  );
  const clearedAt = check?.clearedAt ?? 0;
  if (now.getTime() - clearedAt > JUST_CLEARED_MS) return undefined;
  if (isStillIn && changedTrackedFiles(root)?.has(name) !== false) return undefined;
  return `Git refused because of a ${STALE_TAG} tag that spiral-atlas had written into ${mapName(root, file)}. The tag is out now, so a retry of the git command that was refused will pass that check. Steps that ran before it need no repeating.`;
}

function untagged(map: string): string {
  return splitLines(map).join('\n').replaceAll(` ${STALE_TAG}`, '');
}

/** False where the command may have run git in another repository, whose changes are not ours. */
function staysInCheckout({ checkout }: Project, command: string, cwd: string): boolean {
  const moves = command.matchAll(/(?:\bcd|\bpushd|\bgit -C|--work-tree)[ =]+(?:"([^"]*)"|'([^']*)'|([^\s;&|)]+))/g);
  const folders = ['.', ...[...moves].map(([, double, single, bare]) => double ?? single ?? bare ?? '')];
  return folders.every(
    (folder) => !/^[~-]|[$`]/.test(folder) && enclosingCheckout(resolve(cwd, folder))?.root === checkout.root,
  );
}
