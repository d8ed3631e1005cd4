// Reads the failure of any tool but the shell, and what is needed to recognise its repair.
import type { ToolCall } from '../hosts/activity.ts';
import { errorLineIn, signatureOf } from './error-line.ts';
import type { CallSignals, Complaint } from './event.ts';
import type { Workdir } from './workdir.ts';

const MAX_INPUTS = 12;
const INPUT_NAME = /^[\w-]{1,40}$/;

export function toolFailureSignals(call: ToolCall, workdir: Workdir): CallSignals {
  const { action, result, tool } = call;
  const inputs = call.inputs?.filter((name) => INPUT_NAME.test(name)).slice(0, MAX_INPUTS);
  const named = call.target && workdir.storedText(call.target, 100);
  if (result.status !== 'failed' && result.status !== 'timeout' && !result.stoppedBy) return { inputs, target: named };

  const path = action.type === 'read' || action.type === 'edit' ? action.path : undefined;
  const line = errorLineIn(result.text)?.text ?? (result.stoppedBy ? 'A hook denied the call.' : 'It failed.');
  const error = workdir.storedText(line);
  // A missing path is a `deadPath`, or else a temporary file.
  if (result.failure === 'missing-path') return { error };
  const isAboutTemporaryFile = path !== undefined && workdir.isTransient(path);
  const complaint: Complaint = {
    speaker: workdir.storedText(tool, 100),
    signature: signatureOf(error),
    cause: result.stoppedBy ? 'denied' : isAboutTemporaryFile ? 'slip' : result.failure,
  };
  return { inputs, target: path === undefined ? named : workdir.storedPath(path), error, complaint };
}
