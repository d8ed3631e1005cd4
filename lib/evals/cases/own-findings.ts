// Cuts a linter's output down to the files that a run changed, since old findings elsewhere are not the run's doing.
import { withoutEscapes } from '../../util/text.ts';

/** A line that starts the findings of one file, in any of the linters' layouts. */
const NAMES_FILE =
  /^\s*(?:--> |In |\[warn\] |(?:\[[\w:-]+\]|[\w@/-]+:[\w:-]+:) |::\w+ .*?file=)?((?:[A-Za-z]:)?(?:[/\\][^:]*|[^\s:|'"`]*)\.[A-Za-z]\w{0,7})(?::\d|:cell |: line \d| line \d|,line=| format\b|\s*$)/;
/** The totals by rule at the end, which belong to no file. */
const TOTALS = /^\s*(?:\* \w+: \d+|https:\/\/www\.shellcheck\.net\/.*)$/;
const VERDICT_ON_ALL = /Code style issues/;

/** Undefined where the output names no file, so that nothing can be told apart. */
export function linesAboutFiles(output: string, changed: readonly string[]): string[] | undefined {
  const lines = withoutEscapes(output).split(/\r?\n/);
  // A changed file is also looked for by its name, which may hold blanks.
  const startingWith = (line: string): string | undefined => changed.find((path) => line.startsWith(`${path}:`));
  const named = lines.map(
    (line) =>
      startingWith(line) ?? NAMES_FILE.exec(line.slice(0, 500))?.[1]?.replaceAll('\\', '/').replace(/^\.\//, ''),
  );
  if (!named.some(Boolean)) return undefined;
  const isChanged = (file: string): boolean =>
    changed.some((path) => `/${path}`.endsWith(`/${file}`) || file.endsWith(`/${path}`));
  const namesChanged = named.some((file) => file && isChanged(file));
  let current: string | undefined;
  return lines.filter((line, at) => {
    // ruff and rustc put the file on the line below the message.
    current = (/^\s*--> /.test(lines[at + 1] ?? '') ? named[at + 1] : named[at]) ?? current;
    if (VERDICT_ON_ALL.test(line)) return namesChanged;
    return current !== undefined && isChanged(current) && !TOTALS.test(line);
  });
}
