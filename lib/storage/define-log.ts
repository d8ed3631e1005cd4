// The one way to define a JSON Lines log: where it is, what a line holds, and when it rotates.

import type * as z from 'zod/mini';
import { fieldsOf, parseJson } from '../util/json.ts';
import { once } from '../util/once.ts';
import { remove, writeAtomic } from './files.ts';
import { type Appended, appendLines, rotatePast } from './line-log.ts';
import { forEachRecord, tailLines } from './read-lines.ts';

/** Every line carries this as `v`. A line of another version is skipped, as a damaged one is. */
const VERSION = 1;

interface LogDefinition<Entry, Place extends unknown[]> {
  file(...place: Place): string;
  /** The shape of a line, without `v`. It is built on the first read, so a hook that only appends does not pay for it. */
  schema(): z.ZodMiniType<Entry>;
  /** Past this size the file is renamed to `<file>.1`, replacing the last one. Without a size, the log never rotates. */
  rotateBytes?: number;
}

export interface Log<Entry> {
  file: string;
  /** The files that hold the log's entries, oldest first. They need not exist. */
  files: string[];
  append(entries: readonly Entry[]): Appended;
  /** Every valid entry, oldest first. */
  read(): Entry[];
  /** The valid entries within the last `bytes` of the current file. */
  tail(bytes: number): Entry[];
  /** Replaces all of the log's entries. One that is appended meanwhile may be lost. */
  rewrite(entries: readonly Entry[]): void;
  hasLaterVersion(): boolean;
}

/** Defines a log, and returns the function that opens it. Opening touches no file. */
export function defineLog<Entry extends object, Place extends unknown[]>(
  definition: LogDefinition<Entry, Place>,
): (...place: Place) => Log<Entry> {
  const { rotateBytes } = definition;
  const schema = once(definition.schema);

  function validEntries(values: readonly unknown[]): Entry[] {
    return values.flatMap((value) => (fieldsOf(value)?.v === VERSION && schema().safeParse(value).data) || []);
  }

  return (...place) => {
    const file = definition.file(...place);
    const files = rotateBytes === undefined ? [file] : [`${file}.1`, file];
    return {
      file,
      files,
      append(entries) {
        if (entries.length === 0) return { size: 0, wasTorn: false };
        const appended = appendLines(file, entries.map(lineOf));
        if (rotateBytes !== undefined && appended.size > rotateBytes) rotatePast(file, rotateBytes);
        return appended;
      },
      read: () => validEntries(valuesIn(files)),
      tail: (bytes) => validEntries(tailLines(file, bytes).map(parseJson)),
      rewrite(entries) {
        writeAtomic(file, entries.map((entry) => `${lineOf(entry)}\n`).join(''));
        for (const older of files.slice(0, -1)) remove(older);
      },
      hasLaterVersion: () => valuesIn(files).some((value) => Number(fieldsOf(value)?.v) > VERSION),
    };
  };
}

function lineOf(entry: object): string {
  return JSON.stringify({ v: VERSION, ...entry });
}

function valuesIn(files: readonly string[]): unknown[] {
  const values: unknown[] = [];
  for (const file of files) forEachRecord(file, (value) => values.push(value));
  return values;
}
