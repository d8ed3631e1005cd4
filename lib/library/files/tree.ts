// Reads, hashes and writes a skill's whole folder as a `Tree`, an in-memory map of its files.

import { join } from 'node:path';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import { folderEntries, readBytes, statOf } from '../../storage/files.ts';
import { checkedPath } from '../../storage/symlink-guard.ts';
import { UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { fieldsOf } from '../../util/json.ts';
import { compareText } from '../../util/text.ts';
import { SKILL_FILE } from '../lint-finding.ts';
import { withoutEntries } from './edit-skill.ts';
import { parseSkillText, type SkillText } from './skill-text.ts';

export const MAX_TREE_BYTES = 20 << 20;
export const MAX_TREE_FILES = 1000;
export const CASES_FOLDER = 'evals';

interface TreeFile {
  content: Buffer;
  executable?: boolean;
}

/** A folder's files, keyed by relative path with `/`. */
export type Tree = Map<string, TreeFile>;

export const IGNORED_NAMES = /^(?:\.git|node_modules|__pycache__|\.DS_Store)$/;

/** Reads a folder's files. Symlinks are listed but not followed, so nothing outside it is copied or shown. */
export function readTree(folder: string): { tree: Tree; links: string[] } {
  const tree: Tree = new Map();
  const links: string[] = [];
  let bytes = 0;
  const walk = (prefix: string): void => {
    for (const entry of folderEntries(join(folder, prefix))) {
      const path = prefix + entry.name;
      if (IGNORED_NAMES.test(entry.name)) continue;
      if (entry.isDirectory()) walk(`${path}/`);
      else if (!entry.isFile()) links.push(path);
      else {
        const { size = 0, mode = 0 } = statOf(join(folder, path)) ?? {};
        bytes += size;
        if (bytes > MAX_TREE_BYTES || tree.size === MAX_TREE_FILES)
          throw new UserError(`${folder} holds more than 20 MB or 1,000 files, which is too much for a skill.`);
        tree.set(path, { content: readBytes(join(folder, path)) ?? Buffer.alloc(0), executable: (mode & 0o100) !== 0 });
      }
    }
  };
  if (statOf(checkedPath(folder))) walk('');
  return { tree: new Map([...tree].sort(([a], [b]) => compareText(a, b))), links };
}

/** Whether agents are given this file of a skill. Its test cases and our own records are held back. */
export function isDelivered(path: string): boolean {
  return !path.startsWith('.atlas-') && path !== '.gitattributes' && !`${path}/`.startsWith(`${CASES_FOLDER}/`);
}

export function deliveredPart(tree: Tree): Tree {
  return new Map([...tree].filter(([path]) => isDelivered(path)));
}

/** Finds the SKILL.md among a skill's paths, in whatever letter case it was saved. */
export function mainAmong(paths: readonly string[]): string | undefined {
  return paths.includes(SKILL_FILE) ? SKILL_FILE : paths.find((path) => /^skill\.md$/i.test(path));
}

export function mainPath(tree: Tree): string {
  return mainAmong([...tree.keys()]) ?? SKILL_FILE;
}

export function mainFile(tree: Tree): Buffer {
  return tree.get(mainPath(tree))?.content ?? Buffer.alloc(0);
}

export function parseMainFile(tree: Tree): SkillText {
  return parseSkillText(mainFile(tree).toString('utf8'));
}

export function withMainFile(tree: Tree, content: Buffer): Tree {
  return new Map(tree).set(mainPath(tree), { content });
}

/** Hashes a file, counting CRLF as LF in text, because git may change line endings on checkout. */
export function fileHash(content: Buffer): string {
  return contentHash(content.includes(0) ? content : content.toString('latin1').replaceAll('\r\n', '\n'));
}

/** Hashes all the files that agents are given. An outside skill is pinned by this hash. */
export function treeHash(tree: Tree): string {
  const files = [...deliveredPart(tree)].sort(([a], [b]) => compareText(a, b));
  return contentHash(JSON.stringify(files.map(([path, { content }]) => [path, fileHash(content)])));
}

/**
 * Hashes the parts of a skill that an agent acts on. The status, the version and the changelog's entries are left out,
 * so that a promotion does not change the id.
 */
export function contentId(tree: Tree): string {
  const { fields = {}, body } = parseMainFile(tree);
  const entriesExcept = (all: object, left: RegExp) => Object.entries(all).filter(([key]) => !left.test(key));
  const metadata = Object.entries(fields).flatMap(([key, value]) =>
    /^metadata$/i.test(key) ? entriesExcept(fieldsOf(value) ?? {}, /^(?:status|version)$/i) : [],
  );
  const parts = [entriesExcept(fields, /^(?:status|version|metadata)$/i), metadata, withoutEntries(body)];
  return treeHash(withMainFile(tree, Buffer.from(JSON.stringify(parts)))).slice(0, 16);
}

/** Plans to make the folder hold exactly this tree. */
export function changesToTree(folder: string, tree: Tree): FileChange[] {
  const gone = [...readTree(folder).tree.keys()].filter((path) => !tree.has(path));
  return [
    ...gone.flatMap((path) => changeTo(join(folder, path), undefined)),
    ...[...tree].flatMap(([path, { content, executable }]) => changeTo(join(folder, path), content, executable)),
  ];
}
