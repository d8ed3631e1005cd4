// The one check before every read, write and delete in a checkout: a link that git tracks never leads outside it.
// A clone chooses its links, so they could name any file of the user's. A link that the user made is followed.

import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { isTracked } from '../git/queries.ts';
import { ignoreErrors, UserError } from '../util/errors.ts';
import { oneLine } from '../util/text.ts';

/** The most links that Linux follows in one path. A longer chain counts as a loop. */
const MAX_LINKS = 40;
/** Matches `.git` in a path, in any letter case and by its short name on Windows. */
const GIT_FOLDER_NAME = /(?:^|[\\/])(?:\.git|git~\d)(?:$|[\\/])/i;

interface GuardedCheckout {
  root: string;
  /** The common git folder. No clone can put anything in it, and no link of a clone's may lead into it. */
  gitFolder: string;
}

const guarded = new Map<string, GuardedCheckout>();

/** Registers a checkout, so that paths inside it are checked. Every `Project` does this for its own. */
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

/** Whether a path is in the checkout's git folder. A bare repository's worktree can lie in there, and does not count. */
function isInGitFolder({ root, gitFolder }: GuardedCheckout, path: string): boolean {
  return isInside(root, gitFolder) && isInside(gitFolder, path);
}

/** Ignores errors, since the operation that is being checked meets the same error and reports it better. */
function lstatOf(path: string): Stats | undefined {
  return ignoreErrors(() => lstatSync(path, { throwIfNoEntry: false }));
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

/** Resolves the links in a path, which need not exist. A path whose links form a loop is returned unchanged. */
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

/** Caches whether git tracks a link. A hook asks about the same link many times, and each answer costs a run of git. */
const knownLinks = new Map<string, boolean>();

/** Whether git tracks the link. True when git fails, so that the link is not trusted. */
function isTrackedLink(link: string): boolean {
  const key = `${link} ${lstatOf(link)?.ctimeMs}`;
  const answer = knownLinks.get(key) ?? isTrackedEntry(link) ?? true;
  knownLinks.set(key, answer);
  return answer;
}

/**
 * Whether a tracked link redirects a private file such as `.atlas/local/report.html`, even to a place in the checkout.
 * Only the first folder may be such a link, since that moves all of our files together.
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

/** The tracked link, from the checkout's root, by which this path leaves the checkout or enters a git folder. */
function escapingLink(path: string): string | undefined {
  const absolute = resolve(path);
  const checkout = checkoutHolding(absolute);
  if (!checkout || ignoreErrors(() => realpathSync.native(absolute)) === absolute) return undefined;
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

/** Returns the path, or throws if a tracked link takes it out of the checkout or into a git folder. */
export function checkedPath(path: string): string {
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

/** Checks only the path's folder. Deleting or replacing an entry does not follow a link at the path's end. */
export function checkedEntryPath(path: string): string {
  checkedPath(dirname(path));
  return path;
}
