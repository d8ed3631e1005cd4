// Text that more than one command prints.
import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import type { Project } from '../project/project.ts';
import type { PainReport } from '../report/pain-report.ts';
import { costOf, painDetails } from '../report/wording.ts';
import { type FileChange, verbOf } from '../storage/changes.ts';
import { plural, withoutEscapes } from '../util/text.ts';
import { styled } from './terminal.ts';

export function painList(pains: readonly PainReport[]): string[] {
  const width = String(pains.length).length;
  const indent = ' '.repeat(width + 2);
  return pains.flatMap((pain, at) => [
    `${String(at + 1).padStart(width)}. ${styled('bold', pain.problem)}`,
    ...painDetails(pain).map((line) => indent + line),
    indent +
      styled('dim', `${costOf(pain)} · ${pain.kind} ${pain.id}${pain.status === 'open' ? '' : ` · ${pain.status}`}`),
  ]);
}

export function shortPath(file: string, project: Project): string {
  const below = (folder: string): string | undefined =>
    file.startsWith(folder + sep) ? file.slice(folder.length + 1) : undefined;
  const inHome = below(homedir());
  return below(project.checkout.root) ?? (inHome ? `~${sep}${inHome}` : file);
}

/** Lists file changes, one line for each file. All the files in one of the `copies` folders share a line. */
export function changeList(changes: readonly FileChange[], project: Project, copies: readonly string[]): string[] {
  const rows = new Map<string, { verb: string; count: number }>();
  for (const change of changes) {
    const copy = copies.find((folder) => (dirname(change.file) + sep).startsWith(folder + sep));
    const name = shortPath(copy ? copy + sep : change.file, project);
    const row = rows.get(name);
    rows.set(name, {
      verb: row && row.verb !== verbOf(change) ? 'update' : verbOf(change),
      count: (row?.count ?? 0) + 1,
    });
  }
  return [...rows].map(
    ([name, { verb, count }]) => `  ${verb}  ${name}${name.endsWith(sep) ? ` (${plural(count, 'file')})` : ''}`,
  );
}

export function nextLine(step: string): string {
  return `${styled('bold', 'Next:')} ${step}`;
}

export function diffLines(diff: string): string[] {
  const colourOf = (line: string) =>
    /^(?:---|\+\+\+|@@) /.test(line) ? 'dim' : line.startsWith('+') ? 'green' : 'red';
  return withoutEscapes(diff)
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .split('\n')
    .flatMap((line) => (line === '' ? [] : /^[-+@]/.test(line) ? styled(colourOf(line), line) : line));
}
