// Reads the calls of tools that no host owns, such as an MCP server's.
import { type Fields, parseJson, stringOf } from '../util/json.ts';
import type { ToolAction, ToolResult } from './activity.ts';

const SHELL_WORD = /shell|bash|zsh|pwsh|terminal|exec|cmd|command|process/i;
const MCP_SEARCH_WORD = /(?:^|[_-])(?:search|find|grep|lookup)(?:$|[_-])|(?:query|get)[_-]\w*[_-]?docs$/;
const MCP_WRITE_WORD = /replace|create|update|delete|write/;
const MCP_QUERY_FIELDS = ['query', 'q', 'pattern', 'search', 'search_query', 'searchQuery', 'term', 'keywords', 'text'];
const NO_RESULTS =
  /^(?:no (?:\w+ ){0,2}(?:results?|matches|hits|files|items|documents)\b|(?:found )?0 (?:results|matches|hits)\b|nothing (?:was )?found\b)/i;

const ok = (text: string, count?: number): ToolResult => ({ status: 'ok', text, count });

/** Whether a tool is given a command line. A `command` of one word may only choose what the tool does, as `view` would. */
export function seemsShell(tool: string, { command, cmd, script }: Fields): boolean {
  const line = command ?? cmd;
  if (Array.isArray(line) || stringOf(line)?.includes(' ')) return true;
  return typeof (line ?? script) === 'string' && SHELL_WORD.test(tool.replace(/^mcp__.*__/, ''));
}

/** Treats an MCP call as a remote search, if the tool's name says that it searches. */
export function mcpSearch(tool: string, input: Fields): ToolAction | undefined {
  const split = tool.lastIndexOf('__');
  const name = tool
    .slice(split + 2)
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase();
  if (!MCP_SEARCH_WORD.test(name) || MCP_WRITE_WORD.test(name)) return undefined;
  const field = [...MCP_QUERY_FIELDS, ...Object.keys(input)].find((key) => typeof input[key] === 'string');
  return field ? remoteSearch(`mcp:${tool.slice('mcp__'.length, split)}`, input, field) : undefined;
}

export function remoteSearch(channel: string, input: Fields, queryField: string): ToolAction {
  const { [queryField]: query, ...rest } = input;
  if (typeof query !== 'string') return { type: 'other' };
  return { type: 'search', channel, query, over: 'remote', narrowing: [channel, JSON.stringify(rest)] };
}

/** Counts the results in an MCP server's prose or JSON. Only an explicit "no results" or an empty list counts as 0. */
export function remoteText(text: string): ToolResult {
  const trimmed = text.trim();
  if (trimmed === '') return ok('');
  if (trimmed.length < 300 && NO_RESULTS.test(trimmed)) return ok('', 0);
  const value = /^[[{]/.test(trimmed) ? parseJson(trimmed) : undefined;
  if (value === undefined) return ok('', 1);
  const lists = Array.isArray(value)
    ? [value]
    : Object.entries(value as Fields)
        .filter(([name]) => /hits|results|matches|items|data|documents|files|nodes|entries|issues/i.test(name))
        .map(([, list]) => list)
        .filter(Array.isArray);
  return ok('', lists.length > 0 ? lists.flat().length : undefined);
}
