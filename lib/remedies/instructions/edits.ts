// Collects edits to instruction files in memory, so that they can be shown before they are written, or dropped.
import { existsSync } from 'node:fs';
import type { FileChange } from '../../storage/changes.ts';
import { diffOf } from '../../util/diff.ts';
import type { InstructionFile } from './instruction-files.ts';
import { type Splice, spliced } from './lines.ts';

export class Edits {
  readonly splices: (Splice & { file: InstructionFile; isNewFile: boolean })[] = [];
  readonly #before = new Map<InstructionFile, Buffer | undefined>();
  readonly #deleted = new Set<InstructionFile>();

  /** Plans edits with `plan`. If that throws, the files in memory are as they were. */
  static plan(plan: (edits: Edits) => void): Edits {
    const edits = new Edits();
    try {
      plan(edits);
    } catch (error) {
      edits.drop();
      throw error;
    }
    return edits;
  }

  /** With `deletesIfEmpty`, a file that this leaves empty is deleted. */
  add(file: InstructionFile, splice: Splice, deletesIfEmpty = false): void {
    const isNewFile = file.bytes.length === 0 && !existsSync(file.file);
    if (!this.#before.has(file)) this.#before.set(file, isNewFile ? undefined : file.bytes);
    this.splices.push({ ...splice, file, isNewFile });
    file.bytes = spliced(file.bytes, splice);
    if (deletesIfEmpty && file.bytes.length === 0) this.#deleted.add(file);
  }

  drop(): void {
    for (const [file, before] of this.#before) file.bytes = before ?? Buffer.alloc(0);
  }

  files(): InstructionFile[] {
    return [...this.#before.keys()];
  }

  changes(): FileChange[] {
    return [...this.#before].map(([file, before]) => ({ file: file.file, before, after: this.#after(file) }));
  }

  diff(): string {
    return [...this.#before]
      .map(([file, before]) => diffOf(file.name, before?.toString(), this.#after(file)?.toString()))
      .join('\n');
  }

  #after(file: InstructionFile): Buffer | undefined {
    return this.#deleted.has(file) ? undefined : file.bytes;
  }
}
