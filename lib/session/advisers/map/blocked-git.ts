// Handles a git command that was refused because our [STALE] tag is an uncommitted change. That happens when one
// command commits a source and then pulls or rebases, before any hook can remove the tag.

import { resolve } from 'node:path';
import { gitBytes } from '../../../git/queries.ts';
import type { Activity } from '../../../hosts/activity.ts';
import type { AgentEvent } from '../../../observe/event.ts';
import { STALE_TAG } from '../../../observe/stale-sections.ts';
import { enclosingCheckout } from '../../../project/checkout.ts';
import type { Project } from '../../../project/project.ts';
import { findMap, mapName, readableMap } from '../../../remedies/map/sections.ts';
import { nameInGit } from '../../../remedies/map/source-files.ts';
import { changedTrackedFiles, indexedBytes } from '../../../remedies/map/uncommitted.ts';
import { splitLines } from '../../../util/markdown.ts';
import { isSamePath } from '../../../util/portable-path.ts';
import { quoted } from '../../../util/quoted.ts';
import { includesAny } from '../../../util/text.ts';
import type { HookContext } from '../../hook-context.ts';

/** Parts of git's messages when uncommitted changes stop it. Several are listed, as `| tail -1` keeps only the last. */
const REFUSALS = [
  'You have unstaged changes',
  'Your index contains uncommitted changes',
  'commit or stash them',
  'Your local changes to the following',
  'commit your changes or stash them',
];
const MAY_REFUSE = /\bgit\b[^|;&\n]*\s(?:pull|rebase|merge|checkout|switch|stash|cherry-pick|revert|am)\b/;
const OVERWRITTEN = /would be overwritten by \w+:\r?\n((?:\s+\S.*\r?\n)+)Please commit/;
const TOP_LEVEL = /"?\$\(git rev-parse --show-toplevel\)"?/g;
/** A tag cleared this recently may still be what stopped git, since the previous call's hook runs alongside. */
const JUST_CLEARED_MS = 5000;

/** If nothing but our tag made git refuse this call, removes the tag and returns the explanation for the agent. */
export async function unblockGit(
  context: HookContext,
  activity: Activity,
  event: AgentEvent,
): Promise<string | undefined> {
  if (activity.type !== 'call' || activity.action.type !== 'shell' || event.type !== 'call') return undefined;
  const { project, now } = context;
  const { root } = project.checkout;
  const { command } = activity.action;
  const output = activity.result.text;
  if (!event.effect || !wasRefused(command, output, event.status === 'failed')) return undefined;
  const file = findMap(root);
  if (!file || !staysInCheckout(project, command, activity.cwd)) return undefined;

  const name = nameInGit(root, mapName(root, file));
  const changed = changedTrackedFiles(root);
  // A checkout or a merge names the files in its way. A rebase names none, and is stopped by any changed file.
  const inTheWay = OVERWRITTEN.exec(output)?.[1]?.trim();
  const named = inTheWay?.split(/\s*\n\s*/);
  if (!changed || (named ?? [...changed.keys()]).some((path) => path !== name)) return undefined;

  const isStillIn = changed.has(name);
  const isOnlyTags = (base: Buffer | undefined): boolean =>
    untagged(readableMap(root, file)) === untagged(base?.toString('utf8') ?? '');
  // The agent is asked to unstage the map, since a hook never takes git's lock.
  if (changed.get(name) === 'M ' && isOnlyTags(gitBytes(root, ['cat-file', 'blob', `HEAD:${name}`])))
    return `Git refused because a ${STALE_TAG} tag is staged in ${quoted(name)}, which has no other change. Unstage that file with \`git restore --staged\`, and spiral-atlas takes out the tags that it wrote.`;
  if (isStillIn && (changed.get(name) !== ' M' || !isOnlyTags(indexedBytes(root, name)))) return undefined;
  const check = await context.checkMap(
    isStillIn ? { effort: 'brief', holdsBack: true } : { effort: 'none', writes: 'nothing' },
  );
  if (now.getTime() - (check?.clearedAt ?? 0) > JUST_CLEARED_MS) return undefined;
  if (isStillIn && changedTrackedFiles(root)?.has(name) !== false) return undefined;
  return `Git refused because of a ${STALE_TAG} tag that spiral-atlas had written into ${mapName(root, file)}. The tag is out now, so a retry of the git command that was refused will pass that check. Steps that ran before it need no repeating.`;
}

/** Whether git refused over uncommitted changes. A call that exited 0 can count, since a pipe hides the status. */
function wasRefused(command: string, output: string, hasFailed: boolean): boolean {
  if (!includesAny(output, REFUSALS) || output.includes('untracked working tree file')) return false;
  const isGitsOwn = (line: string): boolean => /^(?:error: |Please commit )/.test(line) && includesAny(line, REFUSALS);
  return splitLines(output).some(isGitsOwn) && (hasFailed || MAY_REFUSE.test(command.slice(0, 5000)));
}

function untagged(map: string): string {
  return splitLines(map).join('\n').replaceAll(` ${STALE_TAG}`, '');
}

/** Whether the command stayed in this checkout. If not, git may have refused over another repository's changes. */
function staysInCheckout({ checkout }: Project, command: string, cwd: string): boolean {
  const isInside = (folder: string): boolean => isSamePath(enclosingCheckout(folder)?.root ?? '', checkout.root);
  const moves = command
    .replace(TOP_LEVEL, () => `"${checkout.root}"`)
    .matchAll(/(\bcd|\bpushd|\bgit -C|--work-tree)[ =]+(?:"([^"]*)"|'([^']*)'|([^\s;&|)]+))/g);
  let current = resolve(cwd);
  if (!isInside(current)) return false;
  for (const [, mover, double, single, bare] of moves) {
    const typed = double ?? single ?? bare ?? '';
    if (/^[~-]|[$`]/.test(typed) || !isInside(resolve(current, typed))) return false;
    if (mover === 'cd' || mover === 'pushd') current = resolve(current, typed);
  }
  return true;
}
