// Builds a skill's mirror in an agent's skills folder: a stub that points to the store, or a full copy. Each carries
// hashes, which show that we wrote it and whether anyone has edited it.

import { existsSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import * as z from 'zod/mini';
import type { Config } from '../../project/config/schema.ts';
import { HASH_LINE_START, MIRROR_MANIFEST } from '../../project/skill-marks.ts';
import { readCache, readText } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { fieldIn, flagIn } from '../files/skill-text.ts';
import { deliveredPart, fileHash, mainFile, mainPath, readTree, type Tree } from '../files/tree.ts';
import { hasInlineCommand } from '../lint/danger.ts';
import { SKILL_FILE } from '../lint-finding.ts';
import { isSkillName, type Skill } from '../skill.ts';
import { codexMayStart, withUserOnlyPolicy } from './codex-policy.ts';

export type MirrorMode = Config['skills']['mode'];

const HASH_LINE = /<!-- atlas-mirror: 1 ([0-9a-f]{16}) -->\r?\n?$/;
/** Matches placeholders and `@path` includes. The host expands these in the stub, but not in a file it includes. */
const EXPANDED_BY_HOST = /\$(?:ARGUMENTS|\d|\{CLAUDE_)|(?:^|\s)@["\w.~]*\//;

const manifestSchema = z.object({ v: z.literal(1), files: z.record(z.string(), z.string()) });

export function shortFileHash(content: Buffer): string {
  return fileHash(content).slice(0, 16);
}

/**
 * Whether the skill must be mirrored as a full copy. One with extra files must, because an agent that starts in a
 * subfolder would need permission to read them in the store.
 */
function stubWouldBreak(skill: Skill): boolean {
  const { hasFiles, body, name, fields, findings } = skill;
  const isMisnamed = !isSkillName(name) || findings.some(({ rule }) => rule === 'file-name');
  return (
    hasFiles || isMisnamed || EXPANDED_BY_HOST.test(body) || !!fieldIn(fields, 'arguments') || hasInlineCommand(skill)
  );
}

/** Builds the stub's text. The whole frontmatter is copied, as the host reads permissions and visibility only there. */
function stubFor(skill: Skill, store: string): string {
  const canonical = `${store}/${skill.name}/${SKILL_FILE}`;
  const name = fieldIn(skill.fields, 'name') ? '' : `name: ${skill.name}\n`;
  const text = `---
${name}${skill.yaml.replaceAll('\r\n', '\n')}---

@"\${CLAUDE_SKILL_DIR}/../../../${canonical}"

This skill's text is in \`${canonical}\`, from the repository's root. Follow it, and read it first if it is not shown here. Edit that file, not this one.

`;
  return `${text}${HASH_LINE_START}${shortFileHash(Buffer.from(text))} -->\n`;
}

function fullCopyOf(whole: Tree): Tree {
  const tree = deliveredPart(whole);
  const main = mainFile(tree);
  tree.delete(mainPath(tree));
  tree.set(SKILL_FILE, { content: main });
  const files = Object.fromEntries([...tree].map(([path, { content }]) => [path, shortFileHash(content)]));
  return tree.set(MIRROR_MANIFEST, { content: Buffer.from(`${JSON.stringify({ v: 1, files }, null, 2)}\n`) });
}

/** Holds a skill's stub and its full copy, so that each is built once for all mirrors. */
export class MirrorForms {
  readonly stub: string | undefined;
  readonly #tree: () => Tree;
  #copy: Tree | undefined;

  constructor(stub: string | undefined, tree: () => Tree) {
    this.stub = stub;
    this.#tree = tree;
  }

  in(mode: MirrorMode): Tree {
    if (mode === 'pointer' && this.stub) return new Map([[SKILL_FILE, { content: Buffer.from(this.stub) }]]);
    this.#copy ??= fullCopyOf(this.#tree());
    return this.#copy;
  }
}

/** Builds a skill's forms for Codex's mirror and for the others. `base` is the outside skill under a patch. */
export function formsOf(skill: Skill, base: Skill | undefined, store: string, planned: Tree | undefined) {
  const tree = (): Tree => planned ?? readTree(skill.folder).tree;
  const usual = new MirrorForms(stubWouldBreak(skill) ? undefined : stubFor(skill, store), tree);
  const isUserOnly = flagIn(skill.fields, 'disable-model-invocation') || (base && codexMayStart(base) === false);
  return { usual, codex: isUserOnly ? new MirrorForms(undefined, () => withUserOnlyPolicy(tree())) : usual };
}

/** The SKILL.md in a mirror's folder. Empty if the file is missing or unreadable. */
export function mirroredText(folder: string): string {
  return ignoreErrors(() => readText(folder + sep + SKILL_FILE)) ?? '';
}

export function isStub(folder: string): boolean {
  return mirroredText(folder).includes(HASH_LINE_START);
}

export function isMirror(folder: string): boolean {
  return isStub(folder) || existsSync(folder + sep + MIRROR_MANIFEST);
}

/** Whether sync wrote this SKILL.md, and nobody has edited it. */
export function isUneditedMirror(file: string, content: Buffer): boolean {
  return basename(file) === SKILL_FILE && ownedFilesIn(dirname(file))?.get(SKILL_FILE) === shortFileHash(content);
}

/** Maps each file that we wrote in a mirror's folder to its hash when written. Undefined if the folder is not ours. */
export function ownedFilesIn(folder: string): Map<string, string> | undefined {
  const listed = manifestSchema.safeParse(readCache(join(folder, MIRROR_MANIFEST))).data?.files;
  const owned = new Map(Object.entries(listed ?? {}));
  const text = mirroredText(folder);
  if (!text.includes(HASH_LINE_START)) return listed && owned;
  const hashLine = HASH_LINE.exec(text);
  const isIntact = hashLine && shortFileHash(Buffer.from(text.slice(0, hashLine.index))) === hashLine[1];
  return isIntact ? owned.set(SKILL_FILE, shortFileHash(Buffer.from(text))) : owned;
}
