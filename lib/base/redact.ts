import { clip, oneLine } from './text.ts';

export const REDACTED = '[redacted]';

const SECRET_NAME =
  '(?:passw(?:or)?d|passphrase|pass(?![a-z])|pwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|[_-]key(?![a-z])|credentials?|auth(?![a-z])|authorization|cookie|signature|dsn)';
const VALUE = String.raw`(?:\\?"[^"]*"?|'[^']*'?|[^\s"'&;|,)]+)`;

/** Each keeps its first group and hides the rest of the match. The hint is a cheap test that most text fails. */
const RULES: { hint: RegExp; pattern: () => RegExp }[] = [
  { hint: /-----BEGIN/, pattern: () => /()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END[A-Z -]*|$)/g },
  { hint: /:\/\/[^\s]*@/, pattern: () => /(:\/\/[^\s/:@]*:)[^\s]+(?=@)/g },
  { hint: /:\/\/[^\s]*@/, pattern: () => /(:\/\/)[^\s/:@]{16,}(?=@)/g },
  { hint: /hooks/, pattern: () => /(hooks\.slack\.com\/\w+\/|\/api\/webhooks\/)[\w/-]+/g },
  { hint: /bearer|authorization/i, pattern: () => /(\bbearer\s+|authorization["']?:\s*\w+\s+)[\w.~+/=-]{6,}/gi },
  {
    hint: /pass|pwd|secret|token|key|credential|auth|cookie|signature|dsn/i,
    pattern: () =>
      new RegExp(
        String.raw`(${SECRET_NAME}[\w-]{0,24}\\?["']?(?:\s*(?::=|=>|=)\s*|:\s*(?!:|\d+\b))|--[\w-]{0,24}${SECRET_NAME}\s+(?!-)|\b(?:password|passphrase|secret|token|key) (?:is|was) (?=\S*[\d_!@#$%-]))(?![=$]|["']\$|\[redacted|(?:bearer|basic|token) )${VALUE}`,
        'gi',
      ),
  },
  {
    hint: /secret|passw|token/i,
    pattern: () =>
      /((?:\b|_)(?:passw(?:or)?d|secret(?:_access_key)?|_?authtoken|token)\s+)(?=[^\s/]*\d)[^\s"';|&]{6,}/gi,
  },
  { hint: /\s(?:-u|--user)/, pattern: () => /(\s(?:-u|--user)[\s=]*["']?[^\s:"']+:)[^\s"']+/g },
  {
    hint: /\s-[paw]/,
    pattern: () =>
      new RegExp(
        String.raw`(\b(?:mysql\w*|mariadb|sshpass|mongo\w*|login)\b[^|;&\n]{0,200}?\s-p\s*|\bredis-cli\b[^|;&\n]{0,200}?\s-a\s*)${VALUE}`,
        'g',
      ),
  },
  {
    hint: /[\w+]{16}|[_-](?:ant|proj|live|test|or)[_-]|(?:sk|pat|xox.|xapp|pypi|ya29|SG|hf)[_.-]|gh[pousr]_|AIza|eyJ/,
    pattern: () =>
      /()(?<![A-Za-z0-9])(?:(?:sk|pk|rk)[-_](?:ant|proj|live|test|or)[-_][\w-]{6,}|sk-[\w-]{16,}|(?:gh[pousr]|github_pat|npm|hf|whsec|dop_v1|shp(?:at|ss))_(?=\w*[A-Z\d]|[a-z]{20})\w{12,}|(?:glpat|ctx7sk|xox[a-z]|xapp|pypi)-[\w-]{8,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}|ya29\.[\w-]{16,}|SG\.[\w-]{12,}\.[\w-]+|eyJ[\w-]{6,}\.[\w-]{4,}(?:\.[\w-]*)?)/g,
  },
];
const compiled: RegExp[] = [];
/**
 * Most paths and commands fail this one test, which is for lowered text: the `i` flag is slow to compile. No hint may
 * therefore hold an upper-case escape. The last rule's hint also covers random runs.
 */
const ANY_HINT = new RegExp(RULES.map(({ hint }) => hint.source.toLowerCase()).join('|'));

/** Long hex, or a run that switches between letter cases and digits more often than any name does. */
function looksRandom(run: string): boolean {
  if (/[0-9a-f]{32}/i.test(run) && /\d/.test(run)) return true;
  if (!/\d/.test(run) || !/[a-z]/.test(run) || !/[A-Z]/.test(run)) return false;
  const pieces = run.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return run.length / pieces.length < 2.9;
}

/** Hides what looks like a credential. It errs on the side of hiding. */
export function redact(text: string): string {
  if (!ANY_HINT.test(text.toLowerCase())) return text;
  let result = text;
  RULES.forEach(({ hint, pattern }, index) => {
    if (!hint.test(result)) return;
    compiled[index] ??= pattern();
    result = result.replace(compiled[index], `$1${REDACTED}`);
  });
  return result.replace(/[A-Za-z0-9+]{20,}={0,2}/g, (run) => (looksRandom(run) ? REDACTED : run));
}

/** The one way in which outside text becomes storable: redacted, on one line, and short. */
export function capture(text: string, limit: number): string {
  // Redaction sees well past the limit, so that a secret that straddles it is still recognised.
  return clip(oneLine(redact(text.slice(0, limit + 1000))), limit);
}
