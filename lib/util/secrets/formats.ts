// Secrets that are known by their own shape, or by their place in an address or a header.
import type { Span } from '../spans.ts';
import { BLANK, type Finder, patternFinder } from './finder.ts';

const raw = String.raw;

/** What follows a colon and only looks like a password: `web:3000/@vite`, or `http://localhost:3000/users/a@b`. */
const PORT_AND_PATH = raw`\d{2,5}/(?:(?:[^\s@]{0,200}/)?@|(?<=(?:http|ws)s?://(?:localhost|[\w-]{1,63}\.[\w.-]{1,200}):\d{2,5}/))`;

function prefixed(prefixes: string, rest: string): Finder {
  return patternFinder(prefixes.split(' '), (prefix) => `(?<![A-Za-z0-9])(${prefix}${rest})`, 'g');
}

export const FORMAT_FINDERS: readonly Finder[] = [
  patternFinder(['-----BEGIN '], (begin) => `(${begin}[A-Z0-9 ]{0,30}PRIVATE KEY[^]*?(?:-----END[A-Z0-9 -]*|$))`, 'g'),
  prefixed('sk- sk_ pk- pk_ rk- rk_', raw`(?:(?:ant|proj|live|test|or)[-_][\w-]{6,}|(?<=sk-)[\w-]{16,})`),
  prefixed(
    'ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ npm_ hf_ whsec_ dop_v1_ shpat_ shpss_ gsk_ sbp_ lin_api_ sntrys_',
    raw`(?=\w{0,100}[A-Z\d]|[a-z]{20})\w{12,}`,
  ),
  prefixed('glpat- glrt- ctx7sk- xapp- pypi- tskey- GOCSPX- AGE-SECRET-KEY-', raw`[\w-]{8,}`),
  prefixed('xox', raw`[a-z]-[\w-]{8,}`),
  prefixed('AKIA ASIA', '[A-Z0-9]{12,}'),
  prefixed('AIza ya29. hvs.', raw`[\w-]{16,}`),
  prefixed('SG.', raw`[\w-]{12,}\.[\w-]+`),
  prefixed('eyJ', raw`(?:(?![_-]eyJ)[\w-]){6,}\.[\w-]{4,}(?:\.[\w-]*)?`),
  patternFinder(
    ['hooks.slack.com/', '/api/webhooks/', 'webhook.office.com/', 'api.telegram.org/bot'],
    (site) => raw`${site}(?:(?:services|workflows|triggers)/)?([\w/:@-]+)`,
  ),
  // The password or token in a URL. A password may hold `@` and `/`.
  patternFinder(
    ['://'],
    (scheme) => raw`${scheme}(?:[^\s/:"']*:(?!${PORT_AND_PATH})((?:(?!://)[^\s"])+)|([^\s/:@]{16,}))(?=@)`,
    'g',
  ),
  // A password in an address with no scheme: `user:x@tcp(db)`, `user:x@db:5432` and Oracle's `thin:user/x@db`.
  patternFinder(
    ['@'],
    (at) =>
      raw`(?<![\w./-])(?!mailto:)[\w.-]{1,64}:(?!//)([^\s:"']{1,200})(?=${at}(?:(?:tcp6?|unix)?\(|/|(?!sha\d)[\w.-]{1,100}:\d{2,5}\b|(?:localhost|[a-z][\w.-]{0,100}\.[a-z]{2,9})[/:]))|:thin:\w+/([^\s@]{1,200})(?=${at})`,
    'g',
  ),
  patternFinder(['redis://', 'rediss://'], (scheme) => raw`${scheme}([^\s/:@]+)(?=@)`),
  // The OAuth code in a login's callback URL.
  patternFinder(['?code=', '&code='], (code) => raw`${code}([\w%./~-]{8,})`),
  patternFinder(['bearer'], (bearer) => raw`\b${bearer}(?:${BLANK}|\r?\n)(\$\{?\w+\}?|[\w.~+/=-]{6,})`),
  // The whole of these headers is secret: every cookie, and whatever follows the scheme.
  patternFinder(
    ['cookie', 'authorization'],
    (header) =>
      raw`${header}(?:\\?["']?:|=(?=(?:basic|token) ))[ \t]{0,9}(?:\\?["'](?=\w))?(?:(?<!cookie.{0,12})[a-z][\w-]{1,20} {1,9})?((?:[^\s"'|\\]|(?<==)\\?"[^"\s]{1,200}"|(?<=[;,]) )+)`,
  ),
];

/** Long hex, or a run that switches between letter cases and digits more often than any name does. */
function looksRandom(run: string): boolean {
  if (!/\d/.test(run)) return false;
  if (/[0-9a-fA-F]{32}/.test(run)) return true;
  if (!/[a-z]/.test(run) || !/[A-Z]/.test(run)) return false;
  const pieces = run.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return run.length / pieces.length < 2.9;
}

const LONG_RUN = /(?<![A-Za-z0-9+])[A-Za-z0-9+]{20,}={0,2}/g;

/** Finds long runs of letters and digits that look like a generated key. These have no cue, so every text is searched. */
export function randomRuns(text: string): Span[] {
  const runs = [...text.matchAll(LONG_RUN)].filter(([run]) => looksRandom(run));
  return runs.map(({ 0: run, index }) => ({ start: index, end: index + run.length }));
}
