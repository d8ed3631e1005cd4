// Picks the line of a failure's output that says why it failed, in any wording, and reduces it to a signature.
import { clip } from '../util/text.ts';

export interface ErrorLine {
  text: string;
  /** Whether the line is about the code being worked on, or says only that something failed. */
  cause?: 'code' | 'vague';
}

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 300;
const MAX_SIGNATURE_WORDS = 10;

/** What task runners and reporters put in front of each line, as in `web:test: `, `[lint] ` or `# `. */
const MARGIN =
  /^(?:@?[\w./-]+(?::[a-z][\w-]*)+: +|@[\w./-]+ [\w:-]+: |\[(?!error\]|fatal\])[a-z][\w:.-]*\] +)?(?:[#×✖✘⨯│]+ +)?/;
/** A line of a diff, a numbered match or a comment. Words of an error in it are somebody's source code. */
const SOURCE_LINE = /^(?:[+-][\s\w]|(?:[^\s:]*\.\w+[:-])?\d+[:-]|\d+ +\||\/\/|>)/;
/** Warnings, hints, passing tests, stack frames, echoed commands, and what the user's shell prints as it starts. */
const ASIDE =
  /^(?:\W*(?:hint|note|help|info|debug|pass|ok)\b|[✓✔$]|at |File "|\S+:\d+: command not found: _|\S*(?:shrc|profile|zshenv)\b)|\bwarn(?:ing)?s?\b|Warning:/i;
const FAILED_TEST =
  /^(?:\(fail\)|--- FAIL|FAIL(?:ED)? +\S*(?:test|spec)|not ok |[✗✕●] |\d+\) \w|test \S+ \.\.\. FAILED|Failed \w+\S* \[)/;
const CODE_ERROR =
  /\bassert|\bexpect(?:ed)?\b.*\b(?:to|got|but|received)\b|\bexpect\(|^(?:E +)?(?:Type|Reference|Syntax|Name|Key|Index|Attribute|Value|Range|Indentation)Error\b|^panic: |panicked at|^error\[E\d|\berror (?:TS|CS)\d|^\S+\.\w+(?::\d+:\d+|:\d+: error|\(\d+,\d+\))|^CONFLICT |could not apply [\da-f]{7}/i;
/** A runner's or a reporter's own line, which says that something failed and not why. */
const SUMMARY =
  /exit(?:ed)? (?:with )?(?:code|status|\()|ELIFECYCLE|\(code \d|\*\*\* .*Error \d|(?:task|script|build|run|command|tests?) failed|^\W*(?:FAIL|FAILED|FAILURE|BUILD FAILED|Failed:|Traceback|Unhandled error|Error:?$|Usage:)|^npm (?:error|ERR!) (?:code|path|command|errno|workspace|location|A complete|$)|^\w+ aborted!|errors were emitted|For more information/i;
const FAILURE_COUNT = /\b[1-9]\d* (?:\w+ )?(?:fail(?:ed|ing|ures?)?|errors?)\b|\bfail(?:ed|ures?)?:? [1-9]/i;
const LABEL =
  /^(?:[\w./()-]+(?::\d+)?: |npm |\w+ )?\[?(?:error|fatal|ERR!|ERR_\w+|[\w.]+(?:Error|Exception))(?:\[\w+\])?(?:\]|:| {1,2}(?=[A-Z]))/i;
/** Labels of other shapes: `** (Mix)`, `error MSB1003:`, `Error from server (NotFound):`, or a class at the line's end. */
const OTHER_LABEL =
  /^\*\* \([\w.]+\)|^(?:\S+ ?: )?error [A-Z]+\d+:|^(?:\w+ )?(?:Fatal error|Error (?:response )?from [\w ()]+):|^Exception in thread |^An error occurred|^\S+:\d+:in .*\([\w:]+Error\)$/;
const FOREIGN_LABEL = /^(?:\S+: )?(?:fehler|erreur|errore|erro|fout|błąd|ошибка|エラー|错误|錯誤|오류) ?[:：]/i;
const TROUBLE =
  /\b(?:error|fatal|fail(?:ed|s|ure)?|cannot|\w+n't|unable|not|no|unknown|invalid|illegal|unexpected|unrecogni[sz]ed|missing|requires?d?|denied|refused|rejected|forbidden|unauthori[sz]ed|must|expired|timed out|timeout|exceeds?|already|is a directory)\b/i;

/** The commonest words of trouble in other languages. */
const FOREIGN_TROUBLE =
  /\b(?:fehler|fehlgeschlagen|nicht|keine?|verweigert|erreur|aucune?|impossible|introuvable|errore?|erro|não|fall[óo])\b|échec|refusé|ошибка|не (?:удалось|найден)|エラー|失敗|ません|错误|失败|无法|找不到|오류|실패/i;

/** The output's lines without their margins. An API's JSON error is reduced to its message. */
export function outputLines(output: string): string[] {
  const all = output.split('\n');
  const lines = all.length > MAX_LINES ? [...all.slice(0, MAX_LINES / 2), ...all.slice(-MAX_LINES / 2)] : all;
  return lines.flatMap((line) => {
    const message = line.startsWith('{"') && /"errors?":.*?"message":"([^"]+)"/.exec(line.slice(0, 2000))?.[1];
    const text = message ? `error: ${message}` : line.trim().slice(0, MAX_LINE_LENGTH).replace(MARGIN, '');
    return /\w\W*\w/.test(text) ? text : [];
  });
}

export function isSourceLine(line: string): boolean {
  return SOURCE_LINE.test(line);
}

export function countsFailures(line: string): boolean {
  return FAILURE_COUNT.test(line) && !ASIDE.test(line.replace(/\d+ warnings?/, ''));
}

/** Whether a line is marked as an error, by a label such as `error:` or by its shape. */
export function isMarkedError(line: string): boolean {
  const isLabelled = ((LABEL.test(line) || FOREIGN_LABEL.test(line)) && !isSourceLine(line)) || OTHER_LABEL.test(line);
  return (isAboutCode(line) || isLabelled) && !ASIDE.test(line);
}

export function soundsLikeTrouble(line: string): boolean {
  const said = line.replace(/\b0 \w+/g, '');
  return (TROUBLE.test(said) || FOREIGN_TROUBLE.test(said)) && !ASIDE.test(line) && !isSourceLine(line);
}

function isAboutCode(line: string): boolean {
  return FAILED_TEST.test(line) || (CODE_ERROR.test(line) && !/^(?:[+-] |\d+ +\|)/.test(line));
}

export function errorLineIn(output: string): ErrorLine | undefined {
  return errorLineAmong(outputLines(output));
}

/**
 * Prefers a marked error, then any line that sounds like trouble, then a summary. Of several marked errors it takes the
 * most repeated, since tests also log errors that they provoke on purpose.
 */
export function errorLineAmong(lines: readonly string[]): ErrorLine | undefined {
  const isSummary = (line: string): boolean => !isAboutCode(line) && (SUMMARY.test(line) || countsFailures(line));
  const telling = lines.filter((line) => !isSummary(line));
  const marked = mostRepeated(telling.filter(isMarkedError));
  if (marked) return { text: marked, cause: isAboutCode(marked) ? 'code' : undefined };
  const count = lines.find(countsFailures);
  if (count) return { text: count, cause: 'code' };
  const trouble = telling.find(soundsLikeTrouble);
  if (trouble) return { text: trouble };
  const text = lines.find(isSummary) ?? lines.findLast((line) => !ASIDE.test(line));
  return text === undefined ? undefined : { text, cause: 'vague' };
}

/** Failed tests count together, and win a tie, since they are what fails a run. */
function mostRepeated(lines: readonly string[]): string | undefined {
  const groups = new Map<string, string[]>();
  for (const line of lines.slice(0, 100)) {
    const key = isAboutCode(line) ? '' : signatureOf(line);
    groups.set(key, [...(groups.get(key) ?? []), line]);
  }
  const code = groups.get('') ?? [];
  const [most = []] = [code, ...groups.values()].sort((a, b) => b.length - a.length);
  return most === code ? (code.find((line) => FAILED_TEST.test(line)) ?? code[0]) : most[0];
}

/** Takes out the label, and what varies between two failures of one cause: quotations, paths, numbers and ids. */
export function signatureOf(line: string): string {
  if (countsFailures(line) && !LABEL.test(line)) return 'failed';
  const words = line
    .replace(LABEL, '')
    .replace(/^\s*[\w./-]+: (?=\S+ \S)/, '')
    .replace(/(?<!\w)(?:'[^']*'?|"[^"]*"?|`[^`']*[`']?|‘[^’]*’?)/g, '…')
    .split(/\s+/)
    .map((word) => (/[\d/\\]|\w\.\w|\[redacted/.test(word) ? '…' : word))
    .filter((word, at, all) => /[\w…\u00c0-\u2000\u3040-\uffff]/.test(word) && (word !== '…' || all[at - 1] !== '…'));
  return clip(
    words
      .slice(0, MAX_SIGNATURE_WORDS)
      .join(' ')
      .replace(/[.:!]+$/, ''),
    100,
  );
}
