// Turns what the agent or the user did into an event. Live hooks and transcript replay share everything from here on.

import type { Activity, FileEdit, ToolAction, ToolCall, ToolResult, TypedPrompt } from '../hosts/activity.ts';
import { toPortable } from '../util/portable-path.ts';
import { redact, toStorableText } from '../util/redact.ts';
import { isCorrectingReason, isCorrection } from './corrections.ts';
import {
  type AgentEvent,
  type CallEvent,
  type CallSignals,
  mayBeEvidence,
  type PromptEvent,
  type SearchOutcome,
} from './event.ts';
import { instructionsIn } from './instructions.ts';
import { withoutPastes } from './own-words.ts';
import { toSearch } from './search.ts';
import { hostCauseOf } from './shell/host-causes.ts';
import { observeShell } from './shell/observe-shell.ts';
import { isMap, staleTitlesIn } from './stale-sections.ts';
import { removedTerms } from './terms.ts';
import { toolFailureSignals } from './tool-failure.ts';
import { Workdir } from './workdir.ts';

export const CORRECTION_LIMIT = 300;
const MAX_EDITED_PATHS = 20;

/** `root` is the session's checkout, as a portable path. */
export function observe(activity: Activity, root: string): AgentEvent {
  const event = eventOf(activity, root);
  if (activity.host) event.host = activity.host;
  return event;
}

function eventOf(activity: Activity, root: string): AgentEvent {
  const { id, session, agent, at } = activity;
  if (activity.type === 'prompt') return { type: 'prompt', id, session, agent, at, ...sayingsIn(activity) };
  if (activity.type === 'skill')
    return { type: 'skill', id, session, agent, at, name: toStorableText(activity.name, 80) };
  const { action, result, tool, batch } = activity;
  if (action.type === 'skill' && result.status === 'ok')
    return { type: 'skill', id, session, agent, at, name: toStorableText(action.name, 80) };

  const workdir = new Workdir(root, activity.cwd ? toPortable(activity.cwd) : root);
  const status = statusOf(result);
  const { stoppedBy } = result;
  const wasDenied = stoppedBy === 'hook' || stoppedBy === 'host';
  const signals: CallSignals = status === 'cancelled' && !wasDenied ? {} : signalsOf(activity, workdir);
  if (result.status === 'unknown') signals.unread = 'result';
  else if (action.type === 'other' && action.seemsShell && status !== 'cancelled') signals.unread = 'tool';
  const summary = signals.summary ?? (mayBeEvidence(signals) ? summaryOf(activity, workdir) : undefined);
  return { type: 'call', id, session, agent, at, tool, batch, status, stoppedBy, ...signals, summary };
}

function sayingsIn({ text, midTurn }: TypedPrompt): Pick<PromptEvent, 'correction' | 'instructions'> {
  if (midTurn === 'rejection' ? isCorrectingReason(text) : isCorrection(text))
    return { correction: toStorableText(text, CORRECTION_LIMIT) };
  if (instructionsIn(text).length === 0) return {};
  // The sentences are cut from the redacted prompt, since what marks a secret may be in the sentence before.
  const instructions = instructionsIn(redact(withoutPastes(text))).map((sentence) =>
    toStorableText(sentence, CORRECTION_LIMIT),
  );
  return instructions.length > 0 ? { instructions } : {};
}

function statusOf({ status }: ToolResult): CallEvent['status'] {
  if (status === 'timeout') return 'failed';
  if (status === 'unfinished') return 'cancelled';
  return status === 'background' ? 'unknown' : status;
}

function signalsOf(call: ToolCall, workdir: Workdir): CallSignals {
  const { action, result } = call;
  if (action.type === 'shell' && !result.failure) {
    const signals = observeShell(action, call, workdir);
    const hostCause = hostCauseOf(action, result, signals);
    return hostCause ? { ...signals, hostCause } : signals;
  }
  const own = result.stoppedBy ? {} : toolSignals(call, workdir);
  return { ...own, ...toolFailureSignals(call, workdir) };
}

function toolSignals({ action, result }: ToolCall, workdir: Workdir): CallSignals {
  switch (action.type) {
    case 'search':
      return searchSignals(action, result, workdir);
    case 'read':
    case 'edit': {
      if (result.failure === 'missing-path') return { deadPath: workdir.deadPath(action.path) };
      if (action.type === 'edit') return editSignals([action, ...(action.others ?? [])], result, workdir);
      if (result.status !== 'ok') return {};
      const staleSections = isMap(action.path) ? staleTitlesIn(result.text) : undefined;
      return { opened: [workdir.storedPath(action.path)], staleSections };
    }
    case 'other':
      return action.mayEdit ? { effect: 'possible' } : {};
    default:
      return {};
  }
}

/** An edit whose result is unknown proves no path, but what follows it may have met other code. */
function editSignals(edits: readonly FileEdit[], { status }: ToolResult, workdir: Workdir): CallSignals {
  if (status !== 'ok' && status !== 'unknown') return {};
  const pathsOf = (some: readonly FileEdit[]): string[] | undefined =>
    some.length > 0 ? some.slice(0, MAX_EDITED_PATHS).map(({ path }) => workdir.storedPath(path)) : undefined;
  const textOf = (side: 'before' | 'after'): string => edits.map((edit) => edit[side]).join('\n');
  return {
    opened: status === 'ok' ? pathsOf(edits) : undefined,
    created: pathsOf(edits.filter(({ before }) => before === '')),
    effect: 'edit',
    changesCode: edits.every(({ path }) => workdir.isTransient(path)) ? undefined : true,
    removed: removedTerms(textOf('before'), textOf('after')),
  };
}

function searchSignals(
  action: Extract<ToolAction, { type: 'search' }>,
  result: ToolResult,
  workdir: Workdir,
): CallSignals {
  const { channel, query, narrowing, path = '.' } = action;
  const paths = action.over === 'remote' ? [] : [path];
  const lines = result.text.split('\n', 201);
  return {
    searches: [toSearch({ channel, query, paths, narrowing, outcome: outcomeOf(result), lines }, workdir)],
    deadPath: result.failure === 'missing-path' && paths.length > 0 ? workdir.deadPath(path) : undefined,
    staleSections: isMap(path) ? staleTitlesIn(result.text) : undefined,
  };
}

function outcomeOf({ status, count, failure }: ToolResult): SearchOutcome {
  if (status === 'timeout') return 'timeout';
  if (status === 'failed') return failure === 'crash' ? 'crash' : 'error';
  return status !== 'ok' || count === undefined ? 'unknown' : count === 0 ? 'empty' : 'hit';
}

function summaryOf({ action, tool, target = '' }: ToolCall, workdir: Workdir): string {
  const path = 'path' in action && action.path ? workdir.storedPath(action.path) : target;
  if (action.type !== 'search') return workdir.storedText(`${tool} ${path}`);
  return workdir.storedText(`${tool} ${action.query}${path && ` in ${path}`}`);
}
