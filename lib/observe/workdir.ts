import { baseName, isAbsolute, isWithin, relativeWithin, resolvePortable } from '../util/portable-path.ts';
import { recentResults } from '../util/recent-results.ts';
import { LOOKAHEAD, REDACTED, toStorableText } from '../util/redact.ts';
import { replaceSpans, spansOf } from '../util/spans.ts';
import type { DeadPath } from './event.ts';

const NESTED_WORKTREE = /^(?:\.claude\/worktrees|\.worktrees)\/[^/]+(?:\/|$)/;
/** Temporary folders outside the checkout. Their files come and go, so a missing one teaches nothing. */
const TRANSIENT =
  /^(?:[A-Z]:)?(?:\/private)?\/(?:tmp|var\/(?:folders|tmp)|dev|proc)(?:\/|$)|\/(?:Temp|\.claude)(?:\/|$)/;
/** What is installed in the host's own folder stays. */
const INSTALLED = /\/\.claude\/(?:skills|plugins|agents|commands|rules)(?:\/|$)/;
/** git makes and removes these as it works, so to look for one is to ask whether it is there. */
const GIT_STATE = /(?:^|\/)\.git\/(?:.*\.lock|[A-Z_]+_HEAD|rebase-(?:merge|apply))$/;
const PATH_LIMIT = 300;
const storedForms = recentResults<string>();

/** The folder in which a call ran, and its checkout's root. It turns paths and commands into their stored form. */
export class Workdir {
  readonly root: string;
  readonly cwd: string;
  /** Values to hide in whatever is stored. A part of a command may lack what marks them as secrets in the whole. */
  readonly secrets: readonly string[];

  constructor(root: string, cwd: string, secrets: readonly string[] = []) {
    this.root = root;
    this.cwd = cwd;
    this.secrets = secrets;
  }

  movedTo(folder: string): Workdir {
    return new Workdir(this.root, resolvePortable(this.cwd, folder), this.secrets);
  }

  /** Gives a path's stored form: redacted, and relative to the checkout if it lies there. */
  storedPath(path: string): string {
    const absolute = resolvePortable(this.cwd, path);
    const relative = relativeWithin(this.root, absolute);
    const inCheckout = relative && (relative.replace(NESTED_WORKTREE, '') || '.');
    return this.#capture(inCheckout ?? absolute, PATH_LIMIT);
  }

  /** Gives a command's stored form: redacted, and without the checkout's root, so that all clones agree. */
  storedText(text: string, limit = 200): string {
    const short = text.slice(0, limit + 2 * LOOKAHEAD);
    const relative = this.root.length > 3 ? this.#withoutRoot(short) : short;
    return this.#capture(relative, limit);
  }

  #capture(text: string, limit: number): string {
    const spans = this.secrets.flatMap((secret) => spansOf(text, secret));
    const hidden = replaceSpans(text, spans, REDACTED);
    return storedForms(`${limit} ${hidden}`, () => toStorableText(hidden, limit));
  }

  #withoutRoot(text: string): string {
    const [first, ...rest] = text.split(this.root);
    const respell = (after: string): string =>
      /^\/[\w.*]/.test(after) ? after.slice(1) : /^[\w.-]/.test(after) ? this.root + after : `.${after}`;
    return first + rest.map(respell).join('');
  }

  isTransient(path: string): boolean {
    const absolute = resolvePortable(this.cwd, path);
    return !isWithin(this.root, absolute) && TRANSIENT.test(absolute) && !INSTALLED.test(absolute);
  }

  /** Says why a path that the agent named was not there. */
  deadPath(typed: string, entering = false): DeadPath | undefined {
    if (typed.includes('$') || this.isTransient(typed)) return undefined;
    const path = this.storedPath(typed);
    if (GIT_STATE.test(path)) return undefined;
    if (isAbsolute(path)) return this.#outside(path, typed);
    const from = this.storedPath('.');
    if (isAbsolute(typed) || isAbsolute(from) || from === '.') return { cause: 'missing', path, entering };
    const relative = new Workdir(this.root, this.root, this.secrets).storedPath(typed);
    if (entering && `/${from}`.endsWith(`/${relative}`)) return { cause: 'already-inside', path: relative, from };
    const meantForRoot = relative.split('/')[0] === from.split('/')[0];
    return meantForRoot ? { cause: 'wrong-folder', path: relative, from } : { cause: 'missing', path, entering };
  }

  #outside(path: string, typed: string): DeadPath {
    const name = `/${baseName(this.root)}/`;
    const at = isAbsolute(typed) ? path.indexOf(name) : -1;
    const claimedRoot = path.slice(0, at + name.length - 1);
    // The parent folder's name has to match too. Otherwise the path may be in another clone of the same name.
    const sameParent = claimedRoot.split('/').at(-2) === this.root.split('/').at(-2);
    return at > 0 && sameParent ? { cause: 'wrong-root', path: claimedRoot } : { cause: 'missing', path };
  }
}
