import { clip, includesAny, oneLine } from './text.ts';

export const REDACTED = '[redacted]';

const SECRET_NAME =
  '(?:passw(?:or)?d|passphrase|pass(?![a-z])|pwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|[_-]key(?![a-z])|credentials?|auth(?![a-z])|authorization|cookie|signature|dsn)';
const VALUE = String.raw`(?:\\?"[^"]*"?|'[^']*'?|[^\s"'&;|,)]+)`;
const VENDOR_PREFIXES =
  'sk- sk_ pk- pk_ rk- rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ npm_ hf_ whsec_ dop_v1_ shpat_ shpss_ glpat- xox xapp- pypi- akia asia aiza ya29. sg. eyj'.split(
    ' ',
  );
const SHORTEST_RANDOM_RUN = 20;

interface Rule {
  /** Lowered text can match only if it holds a part from each list. Most does not, and is spared the compiling. */
  needs: string[][];
  /** Its first group is kept, and the rest of the match is hidden. */
  pattern(): RegExp;
}

const RULES: Rule[] = [
  { needs: [['-----begin']], pattern: () => /()-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END[A-Z -]*|$)/g },
  { needs: [['://'], ['@']], pattern: () => /(:\/\/[^\s/:@]*:)[^\s]+(?=@)/g },
  { needs: [['://'], ['@']], pattern: () => /(:\/\/)[^\s/:@]{16,}(?=@)/g },
  {
    needs: [['hooks.slack.com/', '/api/webhooks/']],
    pattern: () => /(hooks\.slack\.com\/\w+\/|\/api\/webhooks\/)[\w/-]+/g,
  },
  { needs: [['bearer', 'authorization']], pattern: () => /(\bbearer\s+|authorization["']?:\s*\w+\s+)[\w.~+/=-]{6,}/gi },
  {
    needs: [
      ['=', ':', '--', ' is ', ' was '],
      ['pass', 'pwd', 'secret', 'token', 'key', 'credential', 'auth', 'cookie', 'signature', 'dsn'],
    ],
    pattern: () =>
      new RegExp(
        String.raw`(${SECRET_NAME}[\w-]{0,24}\\?["']?(?:\s*(?::=|=>|=)\s*|:\s*(?!:|\d+\b))|--[\w-]{0,24}${SECRET_NAME}\s+(?!-)|\b(?:password|passphrase|secret|token|key) (?:is|was) (?=\S*[\d_!@#$%-]))(?![=$]|["']\$|\[redacted|(?:bearer|basic|token) )${VALUE}`,
        'gi',
      ),
  },
  {
    needs: [['secret', 'passw', 'token']],
    pattern: () =>
      /((?:\b|_)(?:passw(?:or)?d|secret(?:_access_key)?|_?authtoken|token)\s+)(?=[^\s/]*\d)[^\s"';|&]{6,}/gi,
  },
  { needs: [['-u'], [':']], pattern: () => /(\s(?:-u|--user)[\s=]*["']?[^\s:"']+:)[^\s"']+/g },
  {
    needs: [
      ['-p', '-a'],
      ['mysql', 'mariadb', 'sshpass', 'mongo', 'login', 'redis-cli'],
    ],
    pattern: () =>
      new RegExp(
        String.raw`(\b(?:mysql\w*|mariadb|sshpass|mongo\w*|login)\b[^|;&\n]{0,200}?\s-p\s*|\bredis-cli\b[^|;&\n]{0,200}?\s-a\s*)${VALUE}`,
        'g',
      ),
  },
  {
    needs: [VENDOR_PREFIXES],
    pattern: () =>
      /()(?<![A-Za-z0-9])(?:(?:sk|pk|rk)[-_](?:ant|proj|live|test|or)[-_][\w-]{6,}|sk-[\w-]{16,}|(?:gh[pousr]|github_pat|npm|hf|whsec|dop_v1|shp(?:at|ss))_(?=\w*[A-Z\d]|[a-z]{20})\w{12,}|(?:glpat|ctx7sk|xox[a-z]|xapp|pypi)-[\w-]{8,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}|ya29\.[\w-]{16,}|SG\.[\w-]{12,}\.[\w-]+|eyJ[\w-]{6,}\.[\w-]{4,}(?:\.[\w-]*)?)/g,
  },
];
const compiled: RegExp[] = [];

/** Whether letters, digits and plus signs follow each other for long enough to be a key. */
function hasLongRun(lowered: string): boolean {
  let run = 0;
  for (let at = 0; at < lowered.length && run < SHORTEST_RANDOM_RUN; at++) {
    const char = lowered[at] as string;
    run = (char >= 'a' && char <= 'z') || (char >= '0' && char <= '9') || char === '+' ? run + 1 : 0;
  }
  return run === SHORTEST_RANDOM_RUN;
}

/** Long hex, or a run that switches between letter cases and digits more often than any name does. */
function looksRandom(run: string): boolean {
  if (/[0-9a-f]{32}/i.test(run) && /\d/.test(run)) return true;
  if (!/\d/.test(run) || !/[a-z]/.test(run) || !/[A-Z]/.test(run)) return false;
  const pieces = run.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return run.length / pieces.length < 2.9;
}

/** Hides what looks like a credential. It errs on the side of hiding. */
export function redact(text: string): string {
  const lowered = text.toLowerCase();
  let result = text;
  RULES.forEach(({ needs, pattern }, index) => {
    if (!needs.every((parts) => includesAny(lowered, parts))) return;
    compiled[index] ??= pattern();
    result = result.replace(compiled[index], `$1${REDACTED}`);
  });
  if (!hasLongRun(lowered)) return result;
  return result.replace(/[A-Za-z0-9+]{20,}={0,2}/g, (run) => (looksRandom(run) ? REDACTED : run));
}

/** The one way in which outside text becomes storable: redacted, on one line, and short. */
export function capture(text: string, limit: number): string {
  // Redaction sees well past the limit, so that a secret that straddles it is still recognised.
  return clip(oneLine(redact(text.slice(0, limit + 1000))), limit);
}
