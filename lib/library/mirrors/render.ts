// What a mirror holds for one skill, and how it shows that we wrote it.
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import * as z from 'zod/mini';
import type { Config } from '../../project/config/schema.ts';
import { readCache, readText } from '../../storage/files.ts';
import { fieldIn } from '../files/skill-text.ts';
import { deliveredPart, fileHash, mainFile, mainPath, type Tree } from '../files/tree.ts';
import { SKILL_FILE } from '../finding.ts';
import { hasInlineCommand } from '../lint/danger.ts';
import { isSkillName, type Skill } from '../skill.ts';

export type Mode = Config['skills']['mode'];

/** In a full copy. A stub needs none, since its last line holds the hash of the rest. */
export const MANIFEST = '.atlas-mirror.json';
const SEAL_OPENING = '<!-- atlas-mirror: 1 ';
const SEAL = /<!-- atlas-mirror: 1 ([0-9a-f]{16}) -->\r?\n?$/;
/** The host fills these in only in the file that it loads, and not in one that this includes. */
const FILLED_IN = /\$(?:ARGUMENTS|\d|\{CLAUDE_)|(?:^|\s)@["\w.~]*\//;

const manifestSchema = z.object({ v: z.literal(1), files: z.record(z.string(), z.string()) });

export function versionOf(content: Buffer): string {
  return fileHash(content).slice(0, 16);
}

/** From a subfolder, a stub's agent would also need permission to read the skill's other files. */
export function stubWouldBreak(skill: Skill): boolean {
  const { hasFiles, body, name, fields, findings } = skill;
  const isMisnamed = !isSkillName(name) || findings.some(({ rule }) => rule === 'file-name');
  return hasFiles || isMisnamed || FILLED_IN.test(body) || !!fieldIn(fields, 'arguments') || hasInlineCommand(skill);
}

/** It keeps the whole frontmatter, since the host reads permissions and visibility from the stub alone. */
export function stubFor(skill: Skill, store: string): string {
  const canonical = `${store}/${skill.name}/${SKILL_FILE}`;
  const name = fieldIn(skill.fields, 'name') ? '' : `name: ${skill.name}\n`;
  const text = `---
${name}${skill.yaml.replaceAll('\r\n', '\n')}---

@"\${CLAUDE_SKILL_DIR}/../../../${canonical}"

This skill's text is in \`${canonical}\`, from the repository's root. Follow it, and read it first if it is not shown here. Edit that file, not this one.

`;
  return `${text}${SEAL_OPENING}${versionOf(Buffer.from(text))} -->\n`;
}

export function fullCopyOf(whole: Tree): Tree {
  const tree = deliveredPart(whole);
  const main = mainFile(tree);
  tree.delete(mainPath(tree));
  tree.set(SKILL_FILE, { content: main });
  const files = Object.fromEntries([...tree].map(([path, { content }]) => [path, versionOf(content)]));
  return tree.set(MANIFEST, { content: Buffer.from(`${JSON.stringify({ v: 1, files }, null, 2)}\n`) });
}

/** Empty where there is none, or it cannot be read. */
export function mirroredText(folder: string): string {
  try {
    return readText(folder + sep + SKILL_FILE) ?? '';
  } catch {
    return '';
  }
}

export function isMirror(folder: string): boolean {
  return mirroredText(folder).includes(SEAL_OPENING) || existsSync(folder + sep + MANIFEST);
}

/** The files that we wrote in a mirror's folder, each with its version then. Undefined where we wrote none. */
export function ownedIn(folder: string): Map<string, string> | undefined {
  const listed = manifestSchema.safeParse(readCache(join(folder, MANIFEST))).data?.files;
  const owned = new Map(Object.entries(listed ?? {}));
  const text = mirroredText(folder);
  if (!text.includes(SEAL_OPENING)) return listed && owned;
  const seal = SEAL.exec(text);
  const isIntact = seal && versionOf(Buffer.from(text.slice(0, seal.index))) === seal[1];
  return isIntact ? owned.set(SKILL_FILE, versionOf(Buffer.from(text))) : owned;
}
