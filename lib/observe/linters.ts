// How linters name a rule. To add one, add a row here and a sample of its output to the tests.
import { toStorableText } from '../util/redact.ts';
import type { LinterViolation } from './event.ts';

interface Linter {
  name: string;
  /** Matches any output that holds a finding. Only such output is read line by line. */
  hint: RegExp;
  /** Patterns for one line of output, with the groups `rule` and `message`. A line with no rule is about formatting. */
  lines: RegExp[];
  /** Gives one name to a rule that the linter spells in several ways. */
  ruleName?(printed: string): string;
}

/** An oxlint rule, as in `eslint(no-debugger)`. The plugins are named, since a test's title can have the same shape. */
const OXLINT_RULE = String.raw`(?<rule>(?:eslint(?:-plugin-[\w-]+)?|typescript(?:-eslint)?|oxc|unicorn|react(?:[-_]\w+)?|jsx[-_]a11y|next(?:js)?|import|jsdoc|jest|vitest|promise|node|vue)\([a-z][a-z\d/-]+\))`;
const STYLELINT_RULE = String.raw`(?<rule>@?[a-z][\w/]*(?:-[\w/]+)+)`;

// Formats are recognised by shape, since the linter is usually hidden behind a script or a task runner.
const LINTERS: readonly Linter[] = [
  {
    name: 'golangci-lint',
    hint: /\.go:\d|^\d+ issues:/m,
    lines: [
      /\.go:\d+(?::\d+: |: (?=.*\((?:dupl|gofmt|gofumpt|goimports|gci|lll|funlen|nolintlint)\)$))(?<message>.+) \((?<rule>[a-z][a-z0-9_]{2,})\)$/,
      /^\* (?<rule>[a-z][a-z0-9_]{2,}): \d+$/,
    ],
  },
  {
    name: 'biome',
    hint: /(?:lint|assist)\/\w+\/|Formatter would have/,
    lines: [
      /(?:^|:\d+:\d+:? |title=)(?<rule>(?:lint|assist)\/[a-zA-Z0-9]+\/[a-z][a-zA-Z0-9]+)(?:: (?<message>.+)|[ ,:]|$)/,
      /Formatter would have printed/,
    ],
  },
  {
    name: 'eslint',
    hint: /\d +(?:error|warning|Error:|Warning:) |(?:Error|Warning)(?: - |\/)/,
    lines: [
      /(?:^|\s)\d+:\d+ +(?:error|warning|Error:|Warning:) +(?<message>\S.*?) {2,}(?<rule>@?[a-z][\w/@-]*)$/,
      /: line \d+, col \d+, (?:Error|Warning) - (?<message>.+) \((?<rule>@?[a-z][\w/@-]*)\)$/,
      /:\d+:\d+: (?<message>.+) \[(?:Error|Warning)\/(?<rule>@?[a-z][\w/@-]*)\]$/,
    ],
  },
  {
    name: 'oxlint',
    hint: /\w\([a-z][a-z\d/-]+\)(?:[:\]]|\s*$)/m,
    ruleName: (printed) =>
      printed
        .replace(/^eslint-plugin-|-eslint(?=\()|\)$/g, '')
        .replace('(', '/')
        .replace(/^eslint\//, ''),
    lines: [
      String.raw`(?:(?:^|\s)[x×!⚠]|:\d+:\d+: (?:error|warning)) ${OXLINT_RULE}: (?<message>.+?)(?: help: .*)?$`,
      String.raw`:\d+:\d+: (?<message>.+) \[(?:Error|Warning)/${OXLINT_RULE}\]$`,
      String.raw`(?:^|\s)\d+:\d+ +(?:error|warning) +(?<message>\S.*?) {2,}${OXLINT_RULE}$`,
      `,title=${OXLINT_RULE}::`,
    ].map((source) => new RegExp(source)),
  },
  {
    name: 'stylelint',
    hint: /\d +[✖×⚠‼] |\) \[(?:error|warning)\]|, (?:error|warning) - /,
    lines: [
      String.raw`(?:^|\s)\d+:\d+ +[✖×⚠‼] +(?<message>\S.*?) {2,}${STYLELINT_RULE}$`,
      String.raw`:\d+:\d+: (?<message>.+) \(${STYLELINT_RULE}\) \[(?:error|warning)\]$`,
      String.raw`: line \d+, col \d+, (?:error|warning) - (?<message>.+) \(${STYLELINT_RULE}\)$`,
    ].map((source) => new RegExp(source)),
  },
  {
    name: 'pylint',
    hint: /\.py:\d+:\d+: [CRWEF]\d{4}:/,
    lines: [/\.py:\d+:\d+: [CRWEF]\d{4}: (?<message>.+) \((?<rule>[a-z-]+)\)$/],
  },
  {
    // Flake8 prints the same codes in the same form.
    name: 'ruff',
    hint: /\.(?:pyi?|ipynb)(?::cell \d+)?:\d+:\d+/,
    lines: [
      /(?:\.(?:pyi?|ipynb)(?::cell \d+)?:\d+:\d+: |^)(?!SC\d|TS\d|MD\d)(?<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?<message>\S.*)$/,
    ],
  },
  {
    name: 'mypy',
    hint: /\.pyi?:\d+(?::\d+)?: error: /,
    lines: [/\.pyi?:\d+(?::\d+)?: error: (?<message>.+) {2}\[(?<rule>[a-z-]+)\]$/],
  },
  {
    name: 'clippy',
    hint: /clippy/,
    ruleName: (printed) => `clippy::${printed.replaceAll('-', '_')}`,
    lines: [
      /rust-clippy\/[\w.-]+\/index\.html#(?<rule>[a-z0-9_]+)/,
      /= note: `(?:#\[(?:warn|deny)\(|-[DW] )clippy::(?<rule>[a-z0-9_-]+)/,
    ],
  },
  {
    name: 'shellcheck',
    hint: /SC\d{4}/,
    lines: [
      /\^[-^]* (?<rule>SC\d{4})(?: \(\w+\))?: (?<message>.+)$/,
      /:\d+:\d+: (?:note|warning|error): (?<message>.+) \[(?<rule>SC\d{4})\]$/,
      /shellcheck\.net\/wiki\/(?<rule>SC\d{4}) -- (?<message>.+)$/,
    ],
  },
  {
    name: 'markdownlint',
    hint: /MD\d{3}\//,
    lines: [/:\d+(?::\d+)? (?:error |warning )?(?<rule>MD\d{3})\/[\w/-]+ (?<message>[^[]+)/],
  },
  { name: 'prettier', hint: /Code style issues/, lines: [/Code style issues (?:were )?found/] },
  {
    name: 'rubocop',
    hint: /\.rb:\d+:\d+: [CWEFR]: /,
    lines: [/\.rb:\d+:\d+: [CWEFR]: (?:\[\w+\] )?(?<rule>[A-Z]\w+(?:\/\w+)+): (?<message>.+)$/],
  },
];

export const FORMATTING = 'formatting';
/** A line that reports a warning, by a word or by a sign. */
const WARNING =
  /(?:^|\s)\d+:\d+ +(?:[Ww]arning|[⚠‼])|[[ ]Warning[ /]|(?:^|\s)[!⚠iℹ] (?:\S+:\d+:\d+: |[\w-]+\()|: warning [\w-]+\(|^::warning |\[warning\]$|, warning - |\d \(\d+ warnings?\)$/;
/** A sign that a run with warnings has failed all the same. */
const FAILED =
  /(?<!\b0 |-|no )\berrors?\b(?!-)|were emitted|too many warnings|\bfailed\b|\d+ issues:|Code style issues/i;
const MAX_RULES = 20;
const MAX_LINE_LENGTH = 600;

/**
 * Finds the rules that failed a run, and the first line that names one. Warnings count only in a run that has failed,
 * and for nothing else. `hasFailed` is false where the exit status is hidden.
 */
export function linterViolationsIn(
  output: string,
  hasFailed: boolean,
): { findings: LinterViolation[]; line: string } | undefined {
  const candidates = LINTERS.filter(({ hint }) => hint.test(output));
  if (candidates.length === 0) return undefined;
  if (!hasFailed && /\bwarnings?\b(?!$)|warnings?\)?$/im.test(output.replace(/^\$ .*/gm, '')) && !FAILED.test(output))
    return undefined;
  const lines = output.split('\n').map((line) => shortened(line.trim()));
  return (
    violationsAmong(
      lines.filter((line) => !WARNING.test(line)),
      candidates,
    ) ?? (hasFailed || /too many warnings/i.test(output) ? violationsAmong(lines, candidates) : undefined)
  );
}

function violationsAmong(output: readonly string[], linters: readonly Linter[]) {
  const findings = new Map<string, LinterViolation>();
  let first: string | undefined;
  for (const line of output) {
    for (const { name, lines, ruleName } of linters) {
      const match = lines.map((pattern) => pattern.exec(line)).find(Boolean);
      if (!match) continue;
      const { rule: printed = FORMATTING, message } = match.groups ?? {};
      const rule = toStorableText(ruleName?.(printed) ?? printed, 80);
      first ??= line;
      if (!findings.has(rule)) findings.set(rule, { linter: name, rule, message: message && withoutCode(message) });
    }
    if (findings.size >= MAX_RULES) break;
  }
  return first === undefined ? undefined : { findings: [...findings.values()], line: withoutCode(first) };
}

/** Cuts the middle out of a long line, since the file's name is at its start and the rule at its end. */
function shortened(line: string): string {
  return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH - 100)} ${line.slice(-100)}` : line;
}

/** Takes quotations out of a message. They are the user's code, which we do not store. */
function withoutCode(message: string): string {
  return toStorableText(message.replace(/`[^`]*`|"[^"]*"|(?<!\w)'[^']*'/g, '…'), 100);
}
