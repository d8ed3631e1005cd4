// What every hook shares: it always exits 0, prints one reply or nothing, and leaves alone a project that has not opted in.
import { existsSync, writeSync } from 'node:fs';
import { cachedConfig } from '../lib/base/config-file.ts';
import { errorMessage } from '../lib/base/errors.ts';
import { recordFault } from '../lib/base/faults.ts';
import { beat } from '../lib/base/heartbeat.ts';
import { PATIENT_MS } from '../lib/base/lock.ts';
import { preparePrivateFiles } from '../lib/base/private-files.ts';
import { type Project, projectAround, seenFrom } from '../lib/base/project.ts';
import { HookContext } from '../lib/heal/hook-context.ts';
import { launchFolder } from '../lib/host/environment.ts';
import { BadInput, type HookEvent, type HookInput, parseHookInput, readPayload } from '../lib/host/hook-input.ts';
import { formatReply, type Reply } from '../lib/host/hook-reply.ts';
import { onActivity } from './activity.ts';
import { onSessionEnd } from './session-end.ts';
import { onSessionStart, onSessionStartInBackground } from './session-start.ts';
import { onSubagentStart } from './subagent-start.ts';

/** How long a hook that the host waits for may itself wait. What it gives up on, the catch-up records. */
const BRIEFLY_MS = 3000;

interface Entry {
  handle(context: HookContext): Promise<Reply>;
  /** As hooks.json has it: the host does not wait. */
  isAsync?: boolean;
}

const ENTRIES: Record<HookEvent, Entry> = {
  PostToolUse: { handle: onActivity, isAsync: true },
  PostToolUseFailure: { handle: onActivity },
  UserPromptSubmit: { handle: onActivity, isAsync: true },
  UserPromptExpansion: { handle: onActivity },
  SessionStart: { handle: onSessionStart },
  SubagentStart: { handle: onSubagentStart },
  SessionEnd: { handle: onSessionEnd, isAsync: true },
};
const BACKGROUND_START: Entry = { handle: onSessionStartInBackground, isAsync: true };

/** `job` is the name that hooks.json gives the hook. The payload says what happened. */
export async function main(job: string): Promise<void> {
  const now = new Date();
  let input: HookInput | undefined;
  let project: Project | undefined;
  try {
    try {
      input = parseHookInput(readPayload(0), now);
    } finally {
      project = projectTakingPart(input);
    }
    if (!project) return;
    beat(project);
    const { handle, isAsync } = job === 'catch-up' ? BACKGROUND_START : ENTRIES[input.event];
    const waitMs = isAsync ? PATIENT_MS : BRIEFLY_MS;
    const reply = await handle(new HookContext(project, await cachedConfig(project, now), input, now, waitMs));
    const output = formatReply(input.event, reply);
    if (output) writeSync(1, output);
  } catch (error) {
    project ??= projectAround(launchFolder() ?? input?.cwd ?? process.cwd());
    if (project.participation() === 'on') {
      recordFault(project, error instanceof BadInput ? 'bad-input' : 'hook-error', errorMessage(error), now);
    }
  }
}

function projectTakingPart(input: HookInput | undefined): Project | undefined {
  const launched = projectAround(launchFolder() ?? input?.cwd ?? process.cwd());
  if (launched.participation() !== 'on') return undefined;
  if (input?.event === 'SessionStart' || !existsSync(launched.local())) preparePrivateFiles(launched);
  return input ? seenFrom(launched, input.cwd) : launched;
}
