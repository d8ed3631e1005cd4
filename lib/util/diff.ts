import { structuredPatch } from 'diff';

/** Makes a unified diff of one file. Undefined stands for no file, and equal texts give an empty string. */
export function diffOf(path: string, before: string | undefined, after: string | undefined): string {
  const unix = (text = ''): string => text.replaceAll('\r\n', '\n');
  const { hunks } = structuredPatch(path, path, unix(before), unix(after));
  if (hunks.length === 0) return '';
  const lines = hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return [
    `--- ${before === undefined ? '/dev/null' : path}`,
    `+++ ${after === undefined ? '/dev/null' : path}`,
    ...lines,
  ].join('\n');
}
