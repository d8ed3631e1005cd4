// A skill's folder as a whole.

import { join } from 'node:path';
import { changeTo, type FileChange } from '../../storage/changes.ts';
import { folderEntries, readBytes, statOf } from '../../storage/files.ts';
import { confined } from '../../storage/links.ts';
import { UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { fieldsOf } from '../../util/json.ts';
import { compareText } from '../../util/text.ts';
import { SKILL_FILE } from '../finding.ts';
import { withoutEntries } from './edit-skill.ts';
import { parseSkillText } from './skill-text.ts';

export const MAX_TREE_BYTES = 20 << 20;
export const MAX_TREE_FILES = 1000;
/** Where an outside skill came from, and its status, which cannot be written into its own files. */
export const ORIGIN_FILE = '.atlas-origin.json';
export const CASES_FOLDER = 'evals';

export interface TreeFile {
  content: Buffer;
  executable?: boolean;
}

/** By path below the folder, with `/`. */
export type Tree = Map<string, TreeFile>;

export const LITTER = /^(?:\.git|node_modules|__pycache__|\.DS_Store)$/;

/** Links are listed and never followed, so that nothing outside the folder is ever copied or shown. */
export function readTree(folder: string): { tree: Tree; links: string[] } {
  const tree: Tree = new Map();
  const links: string[] = [];
  let bytes = 0;
  const walk = (prefix: string): void => {
    for (const entry of folderEntries(join(folder, prefix))) {
      const path = prefix + entry.name;
      if (LITTER.test(entry.name)) continue;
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
  if (statOf(confined(folder))) walk('');
  return { tree: new Map([...tree].sort(([a], [b]) => compareText(a, b))), links };
}

/** Whether an agent gets this file. It never gets the cases that it is tested on, or our own records. */
export function isDelivered(path: string): boolean {
  return !path.startsWith('.atlas-') && path !== '.gitattributes' && !`${path}/`.startsWith(`${CASES_FOLDER}/`);
}

export function deliveredPart(tree: Tree): Tree {
  return new Map([...tree].filter(([path]) => isDelivered(path)));
}

/** The path of its SKILL.md, in whatever letter case. */
export function mainPath(tree: Tree): string {
  return tree.has(SKILL_FILE) ? SKILL_FILE : ([...tree.keys()].find((path) => /^skill\.md$/i.test(path)) ?? SKILL_FILE);
}

export function mainFile(tree: Tree): Buffer {
  return tree.get(mainPath(tree))?.content ?? Buffer.alloc(0);
}

export function withMainFile(tree: Tree, content: Buffer): Tree {
  return new Map(tree).set(mainPath(tree), { content });
}

/** Git may change line endings on checkout, so they do not count. */
export function fileHash(content: Buffer): string {
  return contentHash(content.includes(0) ? content : content.toString('latin1').replaceAll('\r\n', '\n'));
}

/** Of every delivered byte. An outside skill is pinned by this. */
export function treeHash(tree: Tree): string {
  const files = [...deliveredPart(tree)].sort(([a], [b]) => compareText(a, b));
  return contentHash(JSON.stringify(files.map(([path, { content }]) => [path, fileHash(content)])));
}

/** Of what an agent acts on. A promotion changes the status and the changelog, and leaves this as it was. */
export function contentId(tree: Tree): string {
  const { fields = {}, body } = parseSkillText(mainFile(tree).toString('utf8'));
  const acted = (all: object, left: RegExp) => Object.entries(all).filter(([key]) => !left.test(key));
  const metadata = Object.entries(fields).flatMap(([key, value]) =>
    /^metadata$/i.test(key) ? acted(fieldsOf(value) ?? {}, /^(?:status|version)$/i) : [],
  );
  const essence = [acted(fields, /^(?:status|version|metadata)$/i), metadata, withoutEntries(body)];
  return treeHash(withMainFile(tree, Buffer.from(JSON.stringify(essence)))).slice(0, 16);
}

/** Plans to make the folder hold exactly this tree. */
export function changesToTree(folder: string, tree: Tree): FileChange[] {
  const gone = [...readTree(folder).tree.keys()].filter((path) => !tree.has(path));
  return [
    ...gone.flatMap((path) => changeTo(join(folder, path), undefined)),
    ...[...tree].flatMap(([path, { content, executable }]) => changeTo(join(folder, path), content, executable)),
  ];
}
