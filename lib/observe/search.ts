import { shortHash } from '../base/hash.ts';
import type { Search, SearchOutcome } from './event.ts';
import type { Place } from './place.ts';

const MAX_FILES = 12;
const MAX_LINES_LOOKED_AT = 200;
const NOISE =
  /(?:^|\/)(?:node_modules|vendor|dist|\.git|\.venv|__pycache__|coverage|\.atlas\/local)\/|(?:\.lock|-lock\.\w+|\.min\.js|\.map|\.search_history[.\d]*)$/;
const WATCHED = /\.(?:log|out|output)$|(?:^|\/)logs?(?:\/|$)/;
/** `file:12:text`, `file-12-text`, `file:text` or a bare name. */
const FILE_IN_LINE = /^((?:[A-Za-z]:)?[^\s:]*?[^\s:\d][^\s:]*?)(?:-\d+-|:|$)/;

export interface RawSearch {
  channel: string;
  query: string;
  paths: readonly string[];
  narrowing: readonly string[];
  outcome: SearchOutcome;
  /** What it printed. */
  lines: readonly string[];
  waits?: boolean;
}

/** Gives the same signal whether a search came through a tool or through the shell. */
export function toSearch(raw: RawSearch, place: Place): Search {
  const query = place.describe(raw.query);
  const scope = raw.paths.slice(0, 4).map((path) => place.locate(path));
  const signature = shortHash([query.replaceAll('\\|', '|'), ...scope, ...[...raw.narrowing].sort()].join('\n'));
  const search: Search = { channel: raw.channel, query, signature, scope, outcome: raw.outcome };
  if (raw.waits || raw.paths.some((path, at) => WATCHED.test(scope[at] ?? '') || place.isTransient(path)))
    search.polling = true;
  if (raw.outcome !== 'hit' || scope.length === 0) return search;

  const named = new Set<string>();
  for (const line of raw.lines.slice(0, MAX_LINES_LOOKED_AT)) {
    const name = FILE_IN_LINE.exec(line.slice(0, 300))?.[1];
    if (name && /[./]/.test(name)) named.add(name);
    if (named.size === MAX_FILES) break;
  }
  search.files = [...named].map((name) => place.locate(name));
  const soughtThere = scope.some((path) => NOISE.test(`${path}/`) || NOISE.test(path)) || NOISE.test(query);
  const sawAll = named.size > 0 && named.size < MAX_FILES && raw.lines.length <= MAX_LINES_LOOKED_AT;
  if (sawAll && !soughtThere && search.files.every((file) => NOISE.test(file))) search.outcome = 'noise';
  return search;
}
