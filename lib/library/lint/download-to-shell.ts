// Tells a command that runs a download as a script from prose that only names the tools.

const SHELL = String.raw`(?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S*\s+)*(?:\S*/)?(?:(?:ba|z|da|k|fi)?sh|psub|pwsh|powershell|iex|invoke-expression)\b`;
const INTERPRETER = String.raw`(?:sudo\s+)?(?:python[\d.]*|node|perl|ruby|php)(?:\s+-)?\s*(?:$|[\x60;&)])`;
const PIPE_TO_RUNNER = String.raw`(?<!\|)\|&?\s*(?:${SHELL}|${INTERPRETER})`;
const TOOL = String.raw`\b(?:curl|wget|iwr|irm|invoke-(?:webrequest|restmethod))\b`;
const ADDRESS = String.raw`(?:://|\w\.[a-z]{2}|\d\.\d+\.\d+\.\d|\$)`;
/** The tool as a command: it has something to fetch. A name that closes a code span or a phrase has nothing. */
const DOWNLOAD = String.raw`(?:\bxargs\s[^|\n]{0,40}?${TOOL}|${TOOL}(?![,:)*]|\s*(?:\\?\||$)|\x60(?!\s+(?:-\w|https?:))))`;

const RUNNER = String.raw`(?:\b(?:(?:ba|z|da|k)?sh|eval|source|iex)|(?:^|[\s\x60])\.)`;
/** What a command line, and no sentence, has between a shell and its script. */
const OPTIONS = String.raw`(?:(?:[-+][\w-]*|pipefail|/dev/stdin)\s+|<{1,3}\s*){0,8}`;
const IN_QUOTES = String.raw`(?:\\?["'][^\n|\x60]{0,20}?)?`;

const COMMAND = new RegExp(
  [
    String.raw`(?:${DOWNLOAD}|\bbase64\s+(?:-d|--decode))[^\n]{0,400}?${PIPE_TO_RUNNER}`,
    String.raw`${RUNNER}\s+${OPTIONS}${IN_QUOTES}[$<]\(\s*${DOWNLOAD}`,
    // A backtick also opens a code span, so it counts only where a shell would run what it prints.
    String.raw`(?:\beval\s+|${RUNNER}\s+${OPTIONS}(?:-\w*c\s+|<<<\s*))${IN_QUOTES}\x60\s*${DOWNLOAD}`,
    String.raw`\b(?:iex|invoke-expression)\s*(?:-command\s+)?["'&{$\s]{0,8}\([(\s]{0,8}${DOWNLOAD}`,
    String.raw`\biex\b.{0,60}downloadstring`,
  ].join('|'),
  'i',
);
const ACROSS_CELLS = new RegExp(String.raw`${TOOL}\s[^\x60|]{0,200}?${ADDRESS}[^\x60|]{0,200}${PIPE_TO_RUNNER}`, 'i');
const IN_WORDS = new RegExp(
  String.raw`(?<!(?:never|not|n't) )\bpipe (?:it|that|this|the \w+) (?:straight |directly )?(?:in)?to \x60?${SHELL}`,
  'i',
);

const TABLE_ROW = /^\s*\|/;
/** A cell runs to the next `|` that is neither escaped nor in a code span. */
const CELL = /(?:`[^`]*`|\\\||[^|])+/g;

export function runsDownload(line: string, isMarkdown: boolean): boolean {
  if (/https?:\/\//.test(line) && IN_WORDS.test(line)) return true;
  if (!COMMAND.test(line)) return false;
  if (!isMarkdown || !TABLE_ROW.test(line) || /\bbase64\s+-/.test(line)) return true;
  // The `|` between two cells is no pipe, unless a bare command with an address runs into it.
  return ACROSS_CELLS.test(line) || (line.match(CELL) ?? []).some((cell) => COMMAND.test(cell));
}
