// Finds and reads the files that instruct agents. No link or import in a repository is followed out of it.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { ignoredAmong } from '../../git/ignore-rules.ts';
import { tryGit } from '../../git/queries.ts';
import type { LoadedInstructions } from '../../hosts/host.ts';
import { INSTRUCTION_FOLDERS, isInstructionPath, TOP_FOLDERS } from '../../hosts/instruction-paths.ts';
import { currentHost } from '../../hosts/registry.ts';
import type { Project } from '../../project/project.ts';
import { HASH_LINE_START, MIRROR_MANIFEST, ORIGIN_FILE } from '../../project/skill-marks.ts';
import { listFiles, listFolder, readCache, readMarkdown } from '../../storage/files.ts';
import { realPath } from '../../storage/symlink-guard.ts';
import { errorMessage, UserError } from '../../util/errors.ts';
import { fieldsOf } from '../../util/json.ts';
import { once } from '../../util/once.ts';
import { oneLine } from '../../util/text.ts';
import { isGitQuick } from '../map/work-budget.ts';

const MAX_FILE_BYTES = 1 << 20;
const MAX_FILES = 2000;
/** An import of anything else, such as `package.json`, is data. */
const PROSE_FILE = /\.(?:md[cx]?|markdown|txt)$/i;
const OTHERS_FOLDER = /(?:^|\/)(?:node_modules|vendor|third[_-]party|(?:__)?fixtures(?:__)?|testdata)\//;
const GENERATED = /^.{0,80}\b(?:auto-?generated|generated (?:by|from|file))\b.{0,120}(?:do not edit|-->)/im;

export interface InstructionFile {
  /** The real path. */
  file: string;
  /** The path from the checkout's root, or from `~` for one of the user's own files. */
  name: string;
  bytes: Buffer;
  /** When the host gives the file to its agent. */
  loaded: 'at-start' | 'on-demand' | 'never';
  /** Only the project's own files are corrected. An outside skill or a generated file is another's to change. */
  owner: 'project' | 'user' | 'other';
}

interface InstructionOptions {
  /** The host for which a file counts as loaded. Left out for the default host. */
  reader?: LoadedInstructions;
  /** Further hosts, which must be given what is written too. */
  others?: readonly LoadedInstructions[];
  /** The only subfolders in which to look for nested files. This spares a hook the cost of running git. */
  subfolders?: readonly string[];
}

/** A checkout's instruction files. Each is read once, and only when it is asked for. */
export class Instructions {
  /** Says of each file that could not be read why not. */
  readonly problems: string[] = [];
  readonly root: string;
  readonly reader: LoadedInstructions;
  readonly others: readonly LoadedInstructions[];
  readonly #project: Project;
  readonly #subfolders: readonly string[] | undefined;
  readonly #files = new Map<string, InstructionFile>();
  readonly #tried = new Set<string>();

  constructor(
    project: Project,
    { reader = currentHost().instructions, others = [], subfolders }: InstructionOptions = {},
  ) {
    this.#subfolders = subfolders;
    this.reader = reader;
    this.others = others;
    this.#project = project;
    this.root = realPath(project.checkout.root);
  }

  /** The files that a starting agent is given, with their imports. */
  readonly atStart = once((): InstructionFile[] => {
    const { startFiles, userFile } = this.reader;
    for (const path of startFiles(this.root)) this.#add(join(this.root, path), 'at-start');
    this.#add(userFile(), 'at-start', 'user');
    return [...this.#files.values()];
  });

  /** Every instruction file, those that are loaded at the start first. Mirrors of skills are left out. */
  readonly all = once((): InstructionFile[] => {
    this.atStart();
    const listed = [
      ...[...TOP_FOLDERS, ...(this.#subfolders ?? [])].flatMap((top) =>
        listFolder(join(this.root, top)).map((name) => `${top}/${name}`.replace('./', '')),
      ),
      ...INSTRUCTION_FOLDERS.flatMap((top) => listFiles(join(this.root, top)).map((path) => `${top}/${path}`)),
      ...(this.#subfolders ? [] : this.checkoutPaths()),
    ].filter((path) => isInstructionPath(path) && !OTHERS_FOLDER.test(path));
    const { loadsOnDemand } = this.reader;
    for (const path of [...new Set(listed)].slice(0, MAX_FILES))
      this.#add(join(this.root, path), loadsOnDemand(path) ? 'on-demand' : 'never');
    for (const { userFile } of this.others) this.#add(userFile(), 'never', 'user');
    return [...this.#files.values()];
  });

  /** The checkout's files, without those that git ignores. In a huge repository, only the tracked ones. */
  readonly checkoutPaths = once((): string[] => {
    const { checkout } = this.#project;
    const untracked = isGitQuick(checkout) ? ['--others', '--exclude-standard'] : [];
    const listed = checkout.git && tryGit(this.root, ['ls-files', '-z', '--cached', ...untracked]);
    return listed?.split('\0').filter(Boolean) ?? [];
  });

  /** Opens one file for an edit. It need not exist. Throws, naming the cause, if it cannot be used. */
  open(path: string, owner: 'project' | 'user'): InstructionFile {
    const file = realPath(resolve(this.root, path));
    const known = this.#files.get(file);
    if (known) return known;
    if (owner === 'project' && !this.#holds(file))
      throw new UserError(
        `${this.#nameOf(resolve(this.root, path))} is a link that leads out of the checkout's files.`,
      );
    const name = this.#nameOf(file);
    const bytes = readMarkdown(file, name, MAX_FILE_BYTES) ?? Buffer.alloc(0);
    const opened: InstructionFile = { file, name, bytes, loaded: 'never', owner };
    this.#files.set(file, opened);
    return opened;
  }

  /** Whether the path, or a folder above it, is ignored by git. */
  isIgnored(path: string): boolean {
    return ignoredAmong(this.root, [path, `${path}/`]).length > 0;
  }

  canBeCommitted(path: string): boolean {
    return this.#project.checkout.git !== undefined && !this.isIgnored(path);
  }

  #holds(file: string): boolean {
    return file.startsWith(this.root + sep) && !/(?:^|[\\/])\.git[\\/]/i.test(relative(this.root, file));
  }

  #nameOf(file: string): string {
    const [home, slashed] = [realPath(homedir()), (path: string) => oneLine(path.replaceAll(sep, '/'))];
    if (file.startsWith(this.root + sep)) return slashed(relative(this.root, file));
    return slashed(file.startsWith(home + sep) ? `~/${relative(home, file)}` : file);
  }

  #add(path: string, loaded: InstructionFile['loaded'], owner: 'project' | 'user' = 'project'): void {
    if (!existsSync(path) || this.#tried.has(realPath(path)) || this.#tried.size >= MAX_FILES) return;
    this.#tried.add(realPath(path));
    try {
      const file = this.open(path, owner);
      const text = file.bytes.toString();
      const skill = /^(?:.*\/)?skills\/([^/]+)(?=\/)/.exec(file.name);
      const skillHas = (name: string): boolean => !!skill && existsSync(join(this.root, skill[0], name));
      if (text.includes(HASH_LINE_START) || skillHas(MIRROR_MANIFEST)) return void this.#files.delete(file.file);
      const isOutside = skillHas(ORIGIN_FILE) || (!!skill && this.#installedSkills().includes(skill[1] ?? ''));
      if (owner === 'project' && (isOutside || GENERATED.test(text.slice(0, 400)))) file.owner = 'other';
      file.loaded = loaded;
      if (file.owner !== 'other') this.#addImports(file, text, owner);
    } catch (error) {
      this.problems.push(oneLine(errorMessage(error)));
    }
  }

  #addImports({ file, loaded }: InstructionFile, text: string, owner: 'project' | 'user'): void {
    for (const imported of this.reader.importsIn(text)) {
      const path = imported.startsWith('~/') ? join(homedir(), imported.slice(2)) : resolve(dirname(file), imported);
      if (PROSE_FILE.test(path) && (owner === 'user' || this.#holds(realPath(path)))) this.#add(path, loaded, owner);
    }
  }

  /** The skills that the `skills` installer fetched from elsewhere. */
  readonly #installedSkills = once(() =>
    Object.keys(fieldsOf(fieldsOf(readCache(join(this.root, 'skills-lock.json')))?.skills) ?? {}),
  );
}
