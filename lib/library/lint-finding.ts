/** `critical` means dangerous and `error` means broken; both block a promotion. A `warning` blocks nothing. */
export type Severity = 'critical' | 'error' | 'warning';

export interface LintFinding {
  rule: string;
  severity: Severity;
  /** Relative to the skill's folder. */
  file: string;
  line: number;
  problem: string;
  fix: string;
}

export const SKILL_FILE = 'SKILL.md';

export function finding(
  severity: Severity,
  rule: string,
  line: number,
  problem: string,
  fix: string,
  file = SKILL_FILE,
): LintFinding {
  return { rule, severity, file, line, problem, fix };
}

export function isBlocking({ severity }: LintFinding): boolean {
  return severity !== 'warning';
}

export function findingText({ file, line, severity, problem, fix, rule }: LintFinding, folder: string): string {
  return `${folder}/${file}:${line}: ${severity}: ${problem} ${fix} [${rule}]`;
}
