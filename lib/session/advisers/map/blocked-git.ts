// One command can commit a source and then meet our tag, before any hook has had the chance to take it out.

import { resolve } from 'node:path';
import { gitBytes } from '../../../git/queries.ts';
import type { Activity } from '../../../hosts/activity.ts';
import type { Event } from '../../../observe/event.ts';
import { STALE_TAG } from '../../../observe/stale-sections.ts';
import { quoted } from '../../../pain/describe.ts';
import { enclosingCheckout } from '../../../project/checkout.ts';
import type { Project } from '../../../project/project.ts';
import { findMap, mapName, readableMap } from '../../../remedies/map/sections.ts';
import { nameInGit } from '../../../remedies/map/source-files.ts';
import { changedTrackedFiles, indexedBytes } from '../../../remedies/map/uncommitted.ts';
import { splitLines } from '../../../util/markdown.ts';
import { includesAny } from '../../../util/text.ts';
import type { HookContext } from '../../hook-context.ts';

/** Git's words when uncommitted changes stop it. `| tail -1` may leave only the last of them. */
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
/** The hook of the call before this one runs alongside it, and may have cleared the tag a moment too late. */
const JUST_CLEARED_MS = 5000;

/** If our tag alone stopped git, takes it out and says so. */
export async function unblockGit(context: HookContext, activity: Activity, event: Event): Promise<string | undefined> {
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
  // A checkout or a merge names the files in its way. A rebase minds every changed file.
  const named = OVERWRITTEN.exec(output)?.[1]
    ?.trim()
    .split(/\s*\n\s*/);
  if (!changed || (named ?? [...changed.keys()]).some((path) => path !== name)) return undefined;

  const isStillIn = changed.has(name);
  const isOnlyTags = (base: Buffer | undefined): boolean =>
    untagged(readableMap(root, file)) === untagged(base?.toString('utf8') ?? '');
  // Unstaging would take git's lock, which a hook never does.
  if (changed.get(name) === 'M ' && isOnlyTags(gitBytes(root, ['cat-file', 'blob', `HEAD:${name}`])))
    return `Git refused because a ${STALE_TAG} tag is staged in ${quoted(name)}, which has no other change. Unstage that file with \`git restore --staged\`, and spiral-atlas takes out the tags that it wrote.`;
  if (isStillIn && (changed.get(name) !== ' M' || !isOnlyTags(indexedBytes(root, name)))) return undefined;
  const check = await context.checkMap(
    isStillIn ? { effort: 'brief', holdsBack: true } : { effort: 'none', writes: 'nothing' },
  );
  const clearedAt = check?.clearedAt ?? 0;
  if (now.getTime() - clearedAt > JUST_CLEARED_MS) return undefined;
  if (isStillIn && changedTrackedFiles(root)?.has(name) !== false) return undefined;
  return `Git refused because of a ${STALE_TAG} tag that spiral-atlas had written into ${mapName(root, file)}. The tag is out now, so a retry of the git command that was refused will pass that check. Steps that ran before it need no repeating.`;
}

/** A pipe hides the exit status, so a call that passed counts too, if it ran a git command that can refuse. */
function wasRefused(command: string, output: string, hasFailed: boolean): boolean {
  if (!includesAny(output, REFUSALS) || output.includes('untracked working tree file')) return false;
  const isGitsOwn = (line: string): boolean => /^(?:error: |Please commit )/.test(line) && includesAny(line, REFUSALS);
  return splitLines(output).some(isGitsOwn) && (hasFailed || MAY_REFUSE.test(command.slice(0, 5000)));
}

function untagged(map: string): string {
  return splitLines(map).join('\n').replaceAll(` ${STALE_TAG}`, '');
}

/** False where the command may have run git in another repository, whose changes are not ours. */
function staysInCheckout({ checkout }: Project, command: string, cwd: string): boolean {
  const isInside = (folder: string): boolean => enclosingCheckout(folder)?.root === checkout.root;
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
