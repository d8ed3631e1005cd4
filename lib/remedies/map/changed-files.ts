// Says which files made a section stale. It needs their hashes from when the section was fresh: this machine's record,
// or else a commit. Those are used only if they add up to the stamp, so no file is named by guess.
import { posix } from 'node:path';
import { gitBytes, tryGit } from '../../git/queries.ts';
import type { Project } from '../../project/project.ts';
import { globMatcher } from '../../util/glob.ts';
import { isWithin } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import type { SectionAssessment, SectionState } from './assess-section.ts';
import { expectedHash, readFreshFiles } from './fresh-files.ts';
import { globBase, isLeftOutByName, isOutsideCheckout, nameInGit, WITHOUT_MONITOR } from './source-files.ts';
import { combinedHash, type FileHashes, hashOfContent } from './source-hashes.ts';
import type { MapCheck } from './staleness.ts';

/** How many of the latest commits to a section's sources are tried. */
const MAX_COMMITS = 10;
/** Each old file costs a run of git, so a section reads no more than this many. */
const MAX_OLD_FILES = 300;

export interface ChangedFile {
  path: string;
  change: 'edited' | 'added' | 'removed';
}

/** The files that changed since each section was fresh. A section is left out where that cannot be known. */
export function changedFiles(project: Project, { file, assessments }: MapCheck): Map<SectionState, ChangedFile[]> {
  const recorded = readFreshFiles(project);
  return new Map(
    assessments.flatMap((assessment) => {
      const changed = changesIn(assessment, recorded, project.checkout.root, file);
      return changed ? [[assessment.state, changed]] : [];
    }),
  );
}

function changesIn(
  assessment: SectionAssessment,
  recorded: ReadonlyMap<string, FileHashes>,
  root: string,
  mapName: string,
): ChangedFile[] | undefined {
  const { current, hasChanged, section } = assessment;
  if (!current) return undefined;
  if (!hasChanged) return [];
  const expected = expectedHash(assessment) ?? '';
  const now = new Map(current.files());
  const history = new SourceHistory(root, [...current.literal, ...current.meant], now);
  const then = recorded.get(expected) ?? history.filesWithHash(expected, section.stamp && mapName);
  if (!then) return undefined;
  const before = new Map(then);
  return [...new Set([...before.keys(), ...now.keys()])]
    .filter((path) => before.get(path) !== now.get(path))
    .sort(compareText)
    .map((path) => ({ path, change: !before.has(path) ? 'added' : now.has(path) ? 'edited' : 'removed' }));
}

class SourceHistory {
  readonly #pathspec: string[];
  readonly #covers: ((file: string) => boolean | undefined)[];
  /** Our hash of each blob that was read, by its id in git. */
  readonly #blobs = new Map<string, string>();

  constructor(
    private readonly root: string,
    sources: readonly string[],
    private readonly now: ReadonlyMap<string, string>,
  ) {
    const paths = sources.map((source) => posix.normalize(source)).filter((path) => !isOutsideCheckout(path));
    this.#pathspec = ['--', ...paths.map((path) => globBase(path) ?? path)];
    this.#covers = paths.flatMap((path) => [(file: string) => path === '.' || isWithin(path, file), globMatcher(path)]);
  }

  /** Finds a commit at which the sources had this hash, and lists them as they were then. */
  filesWithHash(hash: string, stampedIn: string | undefined): FileHashes | undefined {
    const log = (...args: string[]): string[] =>
      this.#git(['log', '--format=%H', '--no-show-signature', ...args]).match(/\w+/g) ?? [];
    const stamped = stampedIn ? log('-1', '--no-textconv', `-S${hash}`, '--', nameInGit(this.root, stampedIn)) : [];
    // A stamp may have been committed together with later edits, so the commit before it is tried too.
    const commits = [...stamped.flatMap((id) => [id, `${id}^`]), ...log(`-${MAX_COMMITS}`, ...this.#pathspec)];
    for (const commit of new Set(commits)) {
      const files = this.#filesAt(commit);
      if (files && combinedHash(files) === hash) return files;
    }
    return undefined;
  }

  /** Only the files that differ from the checkout's are read from git. */
  #filesAt(commit: string): FileHashes | undefined {
    const diff = ['diff-index', '--name-only', '-z', '--no-renames', '--ignore-submodules', commit];
    const differing = new Set(this.#git([...diff, ...this.#pathspec]).split('\0'));
    const listed = this.#git(['ls-tree', '-rz', commit, ...this.#pathspec]).matchAll(/ blob (\w+)\t([^\0]+)\0/g);
    const files: FileHashes = [];
    for (const [, id = '', path = ''] of listed) {
      const isSource =
        this.now.has(path) ||
        (differing.has(path) && !isLeftOutByName(path) && this.#covers.some((covers) => covers(path)));
      if (!isSource) continue;
      const hash = differing.has(path) ? this.#hashOfBlob(id) : this.now.get(path);
      if (hash === undefined) return undefined;
      files.push([path, hash]);
    }
    return files;
  }

  #hashOfBlob(id: string): string | undefined {
    if (!this.#blobs.has(id) && this.#blobs.size < MAX_OLD_FILES)
      this.#blobs.set(id, hashOfContent(gitBytes(this.root, ['cat-file', 'blob', id]) ?? Buffer.alloc(0)));
    return this.#blobs.get(id);
  }

  #git(args: readonly string[]): string {
    return tryGit(this.root, [...WITHOUT_MONITOR, ...args]) ?? '';
  }
}
