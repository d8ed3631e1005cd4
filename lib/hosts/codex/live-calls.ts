// Finds out what a hook is not told about a call: how it ended, and which calls ran beside it. The transcript has both.
import { statOf } from '../../storage/files.ts';
import { tailLines } from '../../storage/read-lines.ts';
import type { Fields } from '../../util/json.ts';
import { toPortable } from '../../util/portable-path.ts';
import { type Activity, type ActivityOrigin, isUnfinished, type ToolCall } from '../activity.ts';
import { plainPath } from './environment.ts';
import { requestOf } from './tool-input.ts';
import { commandOutputIn, resultOfExit, resultOfOutput } from './tool-result.ts';
import { activityId, readCall, readTranscript } from './transcript.ts';

/** How long a hook waits for a call's record, which the host writes as the hook starts. */
const TRANSCRIPT_LAG_MS = 100;
const POLL_MS = 20;
const RECENT_BYTES = 256 * 1024;
/** Hooks know every kind of shell tool by this name. */
const SHELL_TOOL = 'Bash';

/** A call as its hook's payload has it. */
export interface ReportedCall {
  id: string;
  /** The script or the shell command that made this call. */
  parentId?: string;
  turn: string;
  tool: string;
  input: Fields;
  output?: string;
  cwd: string;
}

/** Undefined where the result is not known yet. The catch-up then records the call. */
export async function readReportedCall(
  call: ReportedCall,
  origin: ActivityOrigin,
  transcript: string | undefined,
): Promise<ToolCall | undefined> {
  const file = transcript && statOf(transcript)?.isFile() ? transcript : undefined;
  if (call.tool === SHELL_TOOL || call.tool.startsWith('mcp__'))
    return file ? recordedCall(call, origin, file) : undefined;
  if (call.output === undefined) return undefined;
  // The output of the host's own tools says how they ended, and reaches the transcript only after the hook.
  const request = requestOf(call.tool, call.input, { cwd: toPortable(plainPath(call.cwd)) });
  const { exitCode, text = '' } = commandOutputIn(call.output) ?? {};
  const result =
    exitCode === undefined
      ? resultOfOutput(call.tool, request.action, call.output)
      : resultOfExit(request.action, exitCode, text);
  if (result.status === 'unknown') return undefined;
  return { type: 'call', id: activityId(call.turn, idInTranscript(call, file)), ...origin, ...request, result };
}

/** A patch that was typed as a shell command is kept under that command's id. One that a script made has its own. */
function idInTranscript({ id, parentId }: ReportedCall, file: string | undefined): string {
  if (!parentId || !file) return id;
  const isScript = (line: string): boolean =>
    line.includes('"custom_tool_call"') && line.includes(JSON.stringify(parentId));
  const lines = tailLines(file, RECENT_BYTES);
  return lines.some((line) => line.includes(JSON.stringify(id)) || isScript(line)) ? id : parentId;
}

async function recordedCall(
  { id: callId, turn }: ReportedCall,
  { session, agent }: ActivityOrigin,
  file: string,
): Promise<ToolCall | undefined> {
  const deadline = performance.now() + TRANSCRIPT_LAG_MS;
  let readSize: number | undefined;
  do {
    const size = statOf(file)?.size;
    const call = size === readSize ? undefined : readCall(file, { session, agent, turn, callId });
    if (call && !isUnfinished(call)) return call;
    readSize = size;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  } while (performance.now() < deadline);
  return undefined;
}

/** Maps an agent's latest calls to the response that made them. A subagent's hooks name its own transcript. */
export async function recentBatches(transcript: string, agent: string): Promise<Map<string, string>> {
  const batches = new Map<string, string>();
  const activity = (call: Activity): void => {
    if (call.type === 'call' && call.batch) batches.set(call.id, call.batch);
  };
  const stats = statOf(transcript);
  const visitor = { activity, wantsText: () => false, damaged() {} };
  if (stats?.isFile()) readTranscript(transcript, '', agent, visitor, Math.max(0, stats.size - RECENT_BYTES));
  return batches;
}
