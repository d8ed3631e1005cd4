/** Something wrong in a file that people edit, which a hook works around and tells the user about. */
export interface FileMistake {
  /** Names the file and the line. */
  message: string;
  /** Identifies the mistake, so that the user is told once. It stays the same when the line moves. */
  identity: string;
}

const LINES_NAMED = 5;

/** Names a file and its first few line numbers, as in `a.md:3, 7, 9`. */
export function fileAndLines(file: string, lines: readonly number[]): string {
  const more = lines.length > LINES_NAMED ? ` and ${lines.length - LINES_NAMED} more` : '';
  return `${file}:${lines.slice(0, LINES_NAMED).join(', ')}${more}`;
}
