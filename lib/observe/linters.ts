// How linters name a rule. To add one, add a row here and a sample of its output to the tests.
import { toStorableText } from '../util/redact.ts';
import type { LinterViolation } from './event.ts';

interface Linter {
  name: string;
  /** Matches any output that holds a finding. Only such output is read line by line. */
  hint: RegExp;
  /** Patterns for one line of output. The group `rule` is required, and `message` is optional. */
  lines: RegExp[];
  /** Gives one name to a rule that the linter spells in several ways. */
  ruleName?(printed: string): string;
}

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
    hint: /(?:lint|assist)\/\w+\//,
    lines: [/(?:^|:\d+:\d+ |title=)(?<rule>(?:lint|assist)\/[a-zA-Z0-9]+\/[a-z][a-zA-Z0-9]+)(?:[ ,:]|$)/],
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
  {
    name: 'rubocop',
    hint: /\.rb:\d+:\d+: [CWEFR]: /,
    lines: [/\.rb:\d+:\d+: [CWEFR]: (?:\[\w+\] )?(?<rule>[A-Z]\w+(?:\/\w+)+): (?<message>.+)$/],
  },
];

const MAX_RULES = 20;
const MAX_LINE_LENGTH = 600;

export function linterViolationsIn(output: string): LinterViolation[] | undefined {
  const candidates = LINTERS.filter(({ hint }) => hint.test(output));
  if (candidates.length === 0) return undefined;
  const findings = new Map<string, LinterViolation>();
  for (const rawLine of output.split('\n')) {
    const line = shortened(rawLine.trim());
    for (const { name, lines, ruleName } of candidates) {
      const groups = lines.map((pattern) => pattern.exec(line)).find(Boolean)?.groups;
      if (!groups?.rule) continue;
      const rule = toStorableText(ruleName?.(groups.rule) ?? groups.rule, 80);
      if (!findings.has(rule))
        findings.set(rule, { linter: name, rule, message: groups.message && withoutCode(groups.message) });
    }
    if (findings.size >= MAX_RULES) break;
  }
  return findings.size > 0 ? [...findings.values()] : undefined;
}

/** Cuts the middle out of a long line, since the file's name is at its start and the rule at its end. */
function shortened(line: string): string {
  return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH - 100)} ${line.slice(-100)}` : line;
}

/** Takes quotations out of a message. They are the user's code, which we do not store. */
function withoutCode(message: string): string {
  return toStorableText(message.replace(/`[^`]*`|"[^"]*"|(?<!\w)'[^']*'/g, '…'), 100);
}
