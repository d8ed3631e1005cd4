// Expands a section's source to the files that it covers. Ignored files and nested checkouts are left out,
// so that teammates and CI agree.
import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { statOf, unlessMissing } from '../../base/files.ts';
import { tryGit } from '../../base/git.ts';
import { isAbsolute } from '../../base/portable-path.ts';
import { HISTORY_PATH, LOCAL_PATH } from '../../base/project.ts';
import { isMap } from '../../observe/stale-sections.ts';

const MAX_ENTRIES = 20_000;
const GLOB_CHARACTER = /[*?{[]/;
const NEVER_SOURCES = new Set(['.git', 'node_modules', '.DS_Store']);

export interface Listing {
  files: string[];
  /** Paths whose change can add a file to the list or take one from it. */
  watched: string[];
}

export class SourceLister {
  readonly #root: string;
  #ignored: ReadonlySet<string> | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  async list(source: string): Promise<Listing> {
    const path = posix.normalize(source);
    if (isAbsolute(path) || path === '..' || path.startsWith('../')) {
      throw new UserError(`the source ${source} lies outside the repository. Write it from the repository's root.`);
    }
    // A name such as `app/[id]/page.tsx` is a path if it exists, and a glob otherwise.
    const stats = statOf(join(this.#root, path));
    if (stats) return stats.isDirectory() ? this.#walk(path, source) : { files: [path], watched: [] };
    if (!GLOB_CHARACTER.test(path)) return { files: [], watched: [path] };

    const { globMatcher } = await import('../../base/glob.ts');
    const parts = path.split('/');
    const fixed = parts.findIndex((part) => GLOB_CHARACTER.test(part));
    const depth = /\*\*|\{[^}]*\//.test(path) ? Number.POSITIVE_INFINITY : parts.length - fixed;
    const { files, watched } = this.#walk(parts.slice(0, fixed).join('/') || '.', source, depth);
    return { files: files.filter(globMatcher(path)), watched };
  }

  #walk(top: string, source: string, maxDepth = Number.POSITIVE_INFINITY): Listing {
    const listing: Listing = { files: [], watched: ['.gitignore'] };
    const visit = (folder: string, depth: number): void => {
      listing.watched.push(folder);
      for (const entry of unlessMissing(() => readdirSync(join(this.#root, folder), { withFileTypes: true })) ?? []) {
        const path = folder === '.' ? entry.name : `${folder}/${entry.name}`;
        if (NEVER_SOURCES.has(entry.name) || path === LOCAL_PATH) continue;
        if (!entry.isDirectory()) {
          if (!this.#isLeftOut(path)) listing.files.push(path);
        } else if (this.#isLeftOut(`${path}/`)) {
          // Git also calls a folder ignored that merely holds nothing else so far.
          listing.watched.push(path);
        } else if (depth < maxDepth && !existsSync(join(this.#root, path, '.git'))) {
          visit(path, depth + 1);
        }
        if (listing.files.length + listing.watched.length > MAX_ENTRIES) {
          throw new UserError(
            `the source ${source} covers more than 20,000 files. Name the parts that the section describes.`,
          );
        }
      }
    };
    visit(top, 1);
    return listing;
  }

  #isLeftOut(path: string): boolean {
    this.#ignored ??= new Set(
      tryGit(this.#root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'])?.split('\0'),
    );
    // The map is left out too, or tagging it would make it stale.
    return this.#ignored.has(path) || isMap(path) || path.startsWith(HISTORY_PATH) || /\.\d+\.tmp$/.test(path);
  }
}
