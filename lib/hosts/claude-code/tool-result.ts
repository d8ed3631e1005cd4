// Makes a `ToolResult` from a call's structured response, its error, or the text that the model saw.

import { type Fields, fieldsOf, numberOf, stringOf, textBlocks } from '../../util/json.ts';
import type { ToolAction, ToolFailure, ToolResult } from '../activity.ts';
import { remoteText } from '../outside-tools.ts';

const UNKNOWN: ToolResult = { status: 'unknown', text: '' };
const ok = (text: string, count?: number): ToolResult => ({ status: 'ok', text, count });

const ERROR_TAGS = /^<tool_use_error>|<\/tool_use_error>$/g;
const HOOK_DENIAL =
  /^(?:Error: )?(?:Hook Pre\w+:\S+ denied this tool|Pre\w+:\S+ hook[\w ]*:?|Blocked by (?:a )?hook:?)\s*/;
const SIBLING_FAILED = /^(?:Sibling tool call errored|Cancelled: parallel tool call)/;
const NEVER_RAN =
  /^(?:The user (?:doesn't|does not) want|User rejected|Permission (?:for this|to use)|Claude requested permission|Cancelled|Interrupted|\[Request interrupted|This (?:Bash |PowerShell )?command (?:requires|contains)|.{0,200}(?:has been denied|was blocked|requires? (?:manual )?approval|can't be checked before it runs|auto mode cannot determine))/;
const KNOWN_FAILURES: readonly [ToolFailure, RegExp][] = [
  ['missing-path', /^(?:File|Path|Directory) does not exist/],
  ['too-large', /^File content \(.{1,30}\) exceeds maximum/],
  ['folder', /^EISDIR/],
  ['unknown-skill', /^Unknown skill/],
  ['unknown-agent', /^Agent type '.*' not found/],
  ['unknown-tool', /^(?:Error: )?No such tool/],
  [
    'slip',
    /^(?:String to replace not found|Found \d+ matches of the string|No changes to make|File has (?:not been read|been (?:unexpectedly )?modified)|No task found|InputValidationError: \w+ was called with input that could not be parsed)/,
  ],
  ['refused-input', /^InputValidationError/],
];

export function resultOfResponse(action: ToolAction, response: unknown): ToolResult {
  const fields = fieldsOf(response);
  if (action.type === 'shell') return fields ? shellResponse(fields) : UNKNOWN;
  if (action.type === 'read') return ok(stringOf(fieldsOf(fields?.file)?.content) ?? '');
  if (action.type !== 'search') return ok('');
  if (action.over !== 'remote') return fields ? fileSearchResponse(fields) : UNKNOWN;
  if (action.channel === 'web-search') return Array.isArray(fields?.results) ? webResponse(fields.results) : UNKNOWN;
  if (Array.isArray(response) && response.length === 0) return ok('', 0);
  const texts = textBlocks(fields?.content ?? response);
  return texts.length > 0 ? remoteText(texts.join('\n')) : UNKNOWN;
}

export function resultOfError(action: ToolAction, message: string, interrupted = false): ToolResult {
  const text = message.replace(ERROR_TAGS, '');
  const exit = action.type === 'shell' ? /^(?:Error: )?Exit code (\d+)\n?/.exec(text) : null;
  const stopped = exit ? undefined : stoppedResult(text);
  if (stopped || interrupted) return stopped ?? { status: 'cancelled', text: '' };
  const failure = exit ? undefined : KNOWN_FAILURES.find(([, wording]) => wording.test(text))?.[0];
  if (failure) return { status: 'failed', text, failure };
  if (action.type === 'shell') {
    const output = text.slice(exit?.[0].length ?? 0);
    const firstLines = `\n${output.slice(0, 200).replaceAll('\r', '\n')}`;
    if (firstLines.includes('\n[Request interrupted by user')) return { status: 'cancelled', text: '' };
    if (firstLines.includes('\nCommand timed out after')) return { status: 'timeout', text: output };
    return { status: 'failed', text: output, exitCode: exit ? Number(exit[1]) : undefined };
  }
  if (action.type !== 'search') return { status: 'failed', text };
  if (/timed out|timeout/i.test(text.slice(0, 300))) return { status: 'timeout', text };
  const crashed =
    action.over === 'remote'
      ? !/invalid (?:argument|param|input|query)|validation (?:error|failed)|-32602/i.test(text)
      : /spawn|SIG[A-Z]{3,4}|panicked|killed|EAGAIN|EMFILE|ENOMEM|not (?:found|available|installed)/.test(text);
  return { status: 'failed', text, failure: crashed ? 'crash' : 'refused-input' };
}

/** The result of a call that never ran, or undefined if the text does not say so. */
function stoppedResult(text: string): ToolResult | undefined {
  if (HOOK_DENIAL.test(text)) return deniedByHook(text);
  if (SIBLING_FAILED.test(text)) return { status: 'cancelled', text: '', stoppedBy: 'sibling' };
  if (text.startsWith('Blocked')) return { status: 'cancelled', text, stoppedBy: 'host' };
  return NEVER_RAN.test(text) ? { status: 'cancelled', text: '' } : undefined;
}

/** Keeps only the hook's reason. A hook that denies by its exit code has its own command line in front of that. */
export function deniedByHook(text: string): ToolResult {
  const reason = text.replace(HOOK_DENIAL, '').replace(/^\[.*?\]: /, '');
  return { status: 'cancelled', text: reason, stoppedBy: 'hook' };
}

/** Reads a result from the text that the model saw, which is all that a subagent's transcript keeps. */
export function resultOfModelText(action: ToolAction, text: string): ToolResult {
  if (action.type === 'shell') {
    if (/^Command did not complete within/.test(text)) return { status: 'timeout', text: '' };
    if (/^Command (?:running in|was manually) background/.test(text)) return { status: 'background', text: '' };
    return ok(/^\(\w+ completed with no output\)$/.test(text) ? '' : withoutHostNotes(text));
  }
  if (action.type === 'read') return ok(text.replace(/^ *\d+[\t→]/gm, ''));
  if (action.type !== 'search') return ok('');
  if (text.trim() === '') return UNKNOWN;
  if (action.channel === 'web-search')
    return ok('', /^Links: \[\{/m.test(text) ? 1 : /^Links: \[\]|^No links found/m.test(text) ? 0 : undefined);
  if (action.over === 'remote') return /^\(\S+ completed with no output\)$/.test(text) ? ok('', 0) : remoteText(text);
  if (/^No (?:files|matches) found/.test(text)) return ok('', 0);
  const listing = text.replace(/^Found \d+ files?.*\n?/, '');
  return ok(listing, Number(/^Found (\d+) file/.exec(text)?.[1] ?? listing.split('\n').length));
}

function withoutHostNotes(text: string): string {
  return text.replace(/\n?^Shell cwd was reset to .*/m, '');
}

function shellResponse(response: Fields): ToolResult {
  const stdout = stringOf(response.stdout);
  if (stdout === undefined) return UNKNOWN;
  if (response.timedOutAfterMs !== undefined) return { status: 'timeout', text: stdout };
  if (response.interrupted === true) return { status: 'cancelled', text: '' };
  if (response.backgroundTaskId !== undefined) return { status: 'background', text: '' };
  const stderr = withoutHostNotes(stringOf(response.stderr) ?? '');
  const noMatch = response.exitMeaning === 'no_match' || response.returnCodeInterpretation === 'No matches found';
  return { status: 'ok', text: stderr ? `${stdout}\n${stderr}` : stdout, exitCode: noMatch ? 1 : undefined };
}

function fileSearchResponse(response: Fields): ToolResult {
  // In content mode, numFiles is 0 even with hits.
  const countField = response.mode === 'content' ? 'numLines' : response.mode === 'count' ? 'numMatches' : 'numFiles';
  const count = numberOf(response[countField]);
  const knownMode = countField !== 'numFiles' || (response.mode ?? 'files_with_matches') === 'files_with_matches';
  if (count === undefined || !knownMode) return UNKNOWN;
  const names = Array.isArray(response.filenames) ? response.filenames.join('\n') : '';
  return ok(stringOf(response.content) || names, count);
}

function webResponse(results: unknown[]): ToolResult {
  const lists = results.map((entry) => fieldsOf(entry)?.content).filter(Array.isArray);
  if (lists.length > 0 || results.length === 0) return ok('', lists.flat().length);
  const error = results.find((entry) => typeof entry === 'string' && /^Web search error/i.test(entry));
  return error ? { status: 'failed', text: String(error), failure: 'crash' } : ok('');
}
