// Chooses the instruction files that a rule or a lesson goes into, and adds it to their blocks.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SHARED_INSTRUCTIONS } from '../../hosts/instruction-paths.ts';
import { currentHost } from '../../hosts/registry.ts';
import { listFolder } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import type { Edits } from './edits.ts';
import type { InstructionFile, Instructions } from './instruction-files.ts';
import { insertion } from './lines.ts';
import { addToBlock } from './marked-block.ts';

export type Audience = 'project' | 'user';

interface NewEntry {
  /** Markdown on one line. */
  text: string;
  /** Left out for a rule. */
  pains?: readonly string[];
  /** The hosts under which it holds, if not under all. */
  onlyUnder?: readonly string[];
  /** Whether a file has the entry already. */
  isIn?(file: InstructionFile): boolean;
}

/** Adds the entry for each of the project's hosts that has not been given it. */
export function writeEntry(edits: Edits, instructions: Instructions, audience: Audience, entry: NewEntry): void {
  const { text, pains, onlyUnder, isIn = () => false } = entry;
  const loaded = instructions.atStart().filter(({ owner }) => (owner === 'user') === (audience === 'user'));
  const theirs = othersFiles(instructions, audience, onlyUnder);
  const ownFiles = (): InstructionFile[] =>
    audience === 'user'
      ? [instructions.open(instructions.reader.userFile(), 'user')]
      : projectFiles(edits, instructions, theirs);
  // The user's own file may import the other host's, and one copy then serves both.
  const isServed = loaded.some((file) => isIn(file) || (audience === 'user' && theirs.includes(file)));
  for (const file of new Set([...(isServed ? [] : ownFiles()), ...theirs]))
    if (!isIn(file)) edits.add(file, addToBlock(file, text, pains));
}

/** The files that the project's other hosts start with, which need not exist. `hosts` narrows them. */
export function othersFiles(
  instructions: Instructions,
  audience: Audience,
  hosts?: readonly string[],
): InstructionFile[] {
  return instructions.others
    .filter(({ host }) => hosts?.includes(host) ?? true)
    .flatMap(({ userFile, startFiles }) =>
      audience === 'user'
        ? instructions.open(userFile(), 'user')
        : startFiles(instructions.root).map((name) => usableFile(instructions, name)),
    );
}

/**
 * The shared file where the host reads it, and else the host's own too. A new file never switches the shared one off.
 * `theirs` are the files that other hosts are about to be given, which need not exist yet.
 */
function projectFiles(edits: Edits, instructions: Instructions, theirs: readonly InstructionFile[]): InstructionFile[] {
  const { projectFiles: names, startFiles, importLine } = currentHost().instructions;
  const loaded = instructions.atStart();
  const existing = (name: string): InstructionFile | undefined => {
    const file = usableFile(instructions, name);
    return file.bytes.length > 0 || (name === SHARED_INSTRUCTIONS && existsSync(file.file)) ? file : undefined;
  };
  const shared = existing(SHARED_INSTRUCTIONS) ?? theirs.find(({ name }) => name === SHARED_INSTRUCTIONS);
  const readsShared = startFiles(instructions.root).includes(SHARED_INSTRUCTIONS);
  if (shared && (readsShared || loaded.includes(shared))) return [shared];
  const own = names.reduce<InstructionFile | undefined>((found, name) => found ?? existing(name), undefined);
  const importsShared = own?.bytes.toString().trim() === importLine(SHARED_INSTRUCTIONS);
  if (own) return shared ? (importsShared ? [shared] : [own, shared]) : [own];

  const created = usableFile(instructions, names[0]);
  if (shared) {
    // A personal file, or one above the checkout, hides the shared one from the host. An import brings it back.
    edits.add(created, insertion(created, 0, [importLine(SHARED_INSTRUCTIONS)]));
    return [shared];
  }
  const readsNestedShared =
    readsShared && instructions.all().some(({ name }) => name.endsWith(`/${SHARED_INSTRUCTIONS}`));
  return [readsNestedShared ? usableFile(instructions, SHARED_INSTRUCTIONS) : created];
}

function usableFile(instructions: Instructions, name: string): InstructionFile {
  const file = instructions.open(name, 'project');
  const misspelt = listFolder(instructions.root).find((other) => other.toLowerCase() === name.toLowerCase());
  if (misspelt && !existsSync(file.file) && misspelt !== name)
    throw new UserError(`Agents do not read ${misspelt} here, because of its letter case. Rename it to ${name}.`);
  if (file.owner === 'other')
    throw new UserError(
      `${file.name} says that it is generated, so a line added there would be lost. Edit its source.`,
    );
  // Where links are switched off, as on Windows, git checks one out as a file that holds its target's name.
  const target = /^[\w./-]+\.md$/.exec(file.bytes.toString())?.[0];
  if (target && existsSync(join(instructions.root, target)))
    throw new UserError(
      `${name} is a link to ${target} that git checked out as a plain file, so agents do not follow it. Set core.symlinks, or make it an import.`,
    );
  return file;
}
