// The one check before every read, write and delete in a checkout: a link that git tracks never leads outside it.
// A clone chooses its links, so they could name any file of the user's. A link that the user made is followed.

import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { isTracked } from '../git/queries.ts';
import { UserError } from '../util/errors.ts';
import { oneLine } from '../util/text.ts';

/** The systems' own limit. A longer chain is a loop. */
const MAX_LINKS = 40;
/** In any letter case, and by its short name on Windows. */
const GIT_FOLDER_NAME = /(?:^|[\\/])(?:\.git|git~\d)(?:$|[\\/])/i;

interface GuardedCheckout {
  root: string;
  /** The common git folder. No clone can put anything in it, and no link of a clone's may lead into it. */
  gitFolder: string;
}

const guarded = new Map<string, GuardedCheckout>();

/** Puts a checkout under the check. Every `Project` does this for its own. */
export function guardCheckout(root: string, gitFolder: string): void {
  guarded.set(root, { root, gitFolder });
}

function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** The innermost guarded checkout whose working tree holds this absolute path. */
export function checkoutHolding(path: string): GuardedCheckout | undefined {
  let innermost: GuardedCheckout | undefined;
  for (const checkout of guarded.values())
    if (isInside(checkout.root, path) && checkout.root.length > (innermost?.root.length ?? 0)) innermost = checkout;
  return innermost && isInGitFolder(innermost, path) ? undefined : innermost;
}

/** A worktree of a bare repository can lie inside the git folder, and is then no part of it. */
function isInGitFolder({ root, gitFolder }: GuardedCheckout, path: string): boolean {
  return isInside(root, gitFolder) && isInside(gitFolder, path);
}

function lstatOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // Whatever stops this look will stop the operation that follows it, with a better message.
    return undefined;
  }
}

/** Resolves a path as the system would, even one that is not there yet, and lists its links. A loop has no real path. */
function traceLinks(path: string): { real?: string; links: string[] } {
  const namesIn = (text: string): string[] => text.slice(parse(text).root.length).split(sep === '/' ? '/' : /[\\/]/);
  const links: string[] = [];
  const absolute = resolve(path);
  const names = namesIn(absolute);
  let real = parse(absolute).root;
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = join(real, name);
    if (!lstatOf(next)?.isSymbolicLink()) {
      real = next;
      continue;
    }
    if (links.push(next) > MAX_LINKS) return { links };
    const target = readlinkSync(next);
    if (isAbsolute(target)) real = parse(target).root;
    names.unshift(...namesIn(target));
  }
  return { real, links };
}

/** The path itself where it leads nowhere. */
export function realPath(path: string): string {
  return traceLinks(path).real ?? path;
}

/** Whether git tracks this entry, or anything below it. Its folder must be a real path. Undefined where git fails. */
export function isTrackedEntry(path: string): boolean | undefined {
  const folder = dirname(path);
  const inode = lstatOf(path)?.ino;
  if (inode === undefined) return false;
  // Where the disk ignores letter case, git knows the entry only by its own spelling.
  const names = readdirSync(folder);
  const name = names.includes(basename(path))
    ? basename(path)
    : names.find((other) => lstatOf(join(folder, other))?.ino === inode);
  const entry = join(realpathSync.native(folder), name ?? basename(path));
  // A submodule has an index of its own. Git runs only where there is a `.git`, which a clone cannot supply.
  let root = dirname(entry);
  while (!existsSync(join(root, '.git')) && dirname(root) !== root) root = dirname(root);
  return isTracked(root, relative(root, entry));
}

/** A hook asks about the same link many times, and each answer costs a run of git. */
const knownLinks = new Map<string, boolean>();

/** Where git fails, the link is taken for a tracked one. */
function isTrackedLink(link: string): boolean {
  const key = `${link} ${lstatOf(link)?.ctimeMs}`;
  const answer = knownLinks.get(key) ?? isTrackedEntry(link) ?? true;
  knownLinks.set(key, answer);
  return answer;
}

/**
 * The stricter test for a private file, such as `.atlas/local/report.html`: whether a tracked link gives it another name,
 * even inside the checkout. Only its first folder may be such a link, since that moves all of our files together.
 */
export function isRedirected(root: string, path: string): boolean {
  const [first = '', ...rest] = path.split('/');
  const { links } = traceLinks(join(realPath(join(root, first)), ...rest));
  return leadsOutside(join(root, path)) || links.some((link) => isInside(realPath(root), link) && isTrackedLink(link));
}

/** Whether a private file may be changed or deleted: it is where its name says, and git is known not to track it. */
export function isUntrackedFile(root: string, path: string): boolean {
  return !isRedirected(root, path) && isTrackedEntry(realPath(join(root, path))) === false;
}

function hasNoLinks(path: string): boolean {
  try {
    return realpathSync.native(path) === path;
  } catch {
    return false;
  }
}

/** The tracked link, from the checkout's root, by which this path leaves the checkout or enters a git folder. */
function escapingLink(path: string): string | undefined {
  const absolute = resolve(path);
  const checkout = checkoutHolding(absolute);
  if (!checkout || hasNoLinks(absolute)) return undefined;
  const { real, links } = traceLinks(absolute);
  if (links.length === 0) return undefined;
  const root = realPath(checkout.root);
  const staysInside =
    real !== undefined &&
    isInside(root, real) &&
    !isInGitFolder({ root, gitFolder: realPath(checkout.gitFolder) }, real) &&
    !GIT_FOLDER_NAME.test(relative(root, real));
  if (staysInside) return undefined;
  const link = links.find((each) => isInside(root, each) && isTrackedLink(each));
  return link && relative(root, link);
}

export function leadsOutside(path: string): boolean {
  return escapingLink(path) !== undefined;
}

/** Gives the path back, or refuses it. */
export function confined(path: string): string {
  const link = escapingLink(path);
  if (link === undefined) return path;
  if (isTracked(checkoutHolding(resolve(path))?.root ?? '', link) === undefined)
    throw new UserError(
      `${oneLine(link)} is a link that leads out of the checkout, and is not followed until git can say whether it tracks it. Make \`git status\` work there.`,
    );
  throw new UserError(
    `${oneLine(link)} is a link that git tracks, and it leads out of the checkout's files, so it is not followed. Remove it, or untrack it if it is yours.`,
  );
}

/** The same check, for deleting or replacing the entry itself, which does not follow a link at the path's end. */
export function confinedEntry(path: string): string {
  confined(dirname(path));
  return path;
}
