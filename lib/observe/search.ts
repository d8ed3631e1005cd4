import { shortHash } from '../util/hash.ts';
import type { ObservedSearch, SearchOutcome } from './event.ts';
import type { Workdir } from './workdir.ts';

const MAX_FILES = 12;
const MAX_LINES_LOOKED_AT = 200;
const NOISE_FOLDER = /(?:^|\/)(?:node_modules|vendor|dist|\.git|\.venv|__pycache__|coverage|\.atlas\/local)\//;
const NOISE_FILE = /(?:\.lock|\.min\.js|\.map|-lock\.\w+|\.search_history[.\d]*)$/;
const LOG_PATH = /\.(?:log|out|output)$|(?:^|\/)logs?(?:\/|$)/;
/** Captures the file in a line of results: `file:12:text`, `file-12-text`, `file:text` or a bare name. */
const FILE_IN_LINE = /^((?:[A-Za-z]:)?[^\s:]*?[^\s:\d][^\s:]*?)(?:-\d+-|:|$)/;

interface RawSearch {
  channel: string;
  query: string;
  paths: readonly string[];
  narrowing: readonly string[];
  outcome: SearchOutcome;
  /** The lines that the search printed. */
  lines: readonly string[];
  waits?: boolean;
}

function isNoise(path: string): boolean {
  return NOISE_FOLDER.test(path) || NOISE_FILE.test(path);
}

/** Gives the same signal whether a search came through a tool or through the shell. */
export function toSearch(raw: RawSearch, workdir: Workdir): ObservedSearch {
  const query = workdir.storedText(raw.query);
  const scope = raw.paths.slice(0, 4).map((path) => workdir.storedPath(path));
  const signature = shortHash([query.replaceAll('\\|', '|'), ...scope, ...[...raw.narrowing].sort()].join('\n'));
  const search: ObservedSearch = { channel: raw.channel, query, signature, scope, outcome: raw.outcome };
  if (raw.waits || raw.paths.some((path, at) => LOG_PATH.test(scope[at] ?? '') || workdir.isTransient(path)))
    search.polling = true;
  if (raw.outcome !== 'hit' || scope.length === 0) return search;

  const named = new Set<string>();
  for (const line of raw.lines.slice(0, MAX_LINES_LOOKED_AT)) {
    const name = FILE_IN_LINE.exec(line.slice(0, 300))?.[1];
    // Names with `=` or `"` are skipped. They may be lines of a file such as `.env`, whose content we do not store.
    if (name && /[./]/.test(name) && !/[="]/.test(name)) named.add(name);
    if (named.size === MAX_FILES) break;
  }
  search.files = [...named].map((name) => workdir.storedPath(name));
  const soughtThere = scope.some((path) => isNoise(`${path}/`) || isNoise(path)) || isNoise(query);
  const sawAll = named.size > 0 && named.size < MAX_FILES && raw.lines.length <= MAX_LINES_LOOKED_AT;
  if (sawAll && !soughtThere && search.files.every(isNoise)) search.outcome = 'noise';
  return search;
}
