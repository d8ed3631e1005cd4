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

/** `text` is Markdown on one line. Without `pains`, it is a rule. */
export function writeEntry(
  edits: Edits,
  instructions: Instructions,
  audience: Audience,
  text: string,
  pains?: readonly string[],
): void {
  const { userFile } = currentHost().instructions;
  const files = audience === 'user' ? [instructions.open(userFile(), 'user')] : projectFiles(edits, instructions);
  for (const file of files) edits.add(file, addToBlock(file, text, pains));
}

/** The shared file where the host reads it, and else the host's own too. A new file never switches the shared one off. */
function projectFiles(edits: Edits, instructions: Instructions): InstructionFile[] {
  const { projectFiles: names, startFiles, importLine } = currentHost().instructions;
  const loaded = instructions.atStart();
  const existing = (name: string): InstructionFile | undefined => {
    const file = usableFile(instructions, name);
    return file.bytes.length > 0 || (name === SHARED_INSTRUCTIONS && existsSync(file.file)) ? file : undefined;
  };
  const shared = existing(SHARED_INSTRUCTIONS);
  if (shared && loaded.includes(shared)) return [shared];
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
    startFiles(instructions.root).includes(SHARED_INSTRUCTIONS) &&
    instructions.all().some(({ name }) => name.endsWith(`/${SHARED_INSTRUCTIONS}`));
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
