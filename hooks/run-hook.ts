// What every hook shares: it always exits 0, prints one reply or nothing, and leaves alone a project that has not opted in.

import { existsSync, writeSync } from 'node:fs';
import { launchFolder } from '../lib/hosts/claude-code/environment.ts';
import type { Staged } from '../lib/hosts/claude-code/hook-bundle.ts';
import { BadInput, type HookEvent, type HookInput, parseHookInput } from '../lib/hosts/claude-code/hook-input.ts';
import { formatReply, type Reply } from '../lib/hosts/claude-code/hook-reply.ts';
import type { Payload } from '../lib/hosts/claude-code/payload.ts';
import { bestEffort } from '../lib/project/best-effort.ts';
import { cachedConfig } from '../lib/project/config/read.ts';
import { recordFault } from '../lib/project/faults.ts';
import { projectAround, seenFrom } from '../lib/project/find-project.ts';
import { beat } from '../lib/project/heartbeat.ts';
import { finishInterruptedWrite } from '../lib/project/journal.ts';
import type { Mistake } from '../lib/project/mistake.ts';
import { preparePrivateFiles } from '../lib/project/private-files.ts';
import type { Project } from '../lib/project/project.ts';
import { trialLog } from '../lib/remedies/trials/trial-log.ts';
import { signed } from '../lib/session/advisers/notices.ts';
import { untoldMistakes } from '../lib/session/advisers/settings-mistakes.ts';
import { HookContext } from '../lib/session/hook-context.ts';
import { PATIENT_MS } from '../lib/storage/lock.ts';
import { errorMessage } from '../lib/util/errors.ts';
import { isoTime } from '../lib/util/time.ts';

/** How long a hook that the host waits for may itself wait. What it gives up on, the catch-up records. */
const BRIEFLY_MS = 3000;

export interface Hook {
  handle(context: HookContext): Promise<Reply>;
  /** As hooks.json has it: the host does not wait. */
  isAsync(event: HookEvent): boolean;
}

export async function runHook({ fields, problem }: Payload, hook: Hook, staged?: Staged): Promise<void> {
  const now = staged?.now ?? new Date();
  let input: HookInput | undefined;
  let project: Project | undefined;
  try {
    try {
      if (problem) throw new BadInput(problem);
      input = parseHookInput(fields, now);
    } finally {
      project = projectTakingPart(input, now);
    }
    if (!project) return;
    beat(project);
    const reply = await replyTo(input, project, hook, now);
    const output = formatReply(input.event, reply);
    if (staged) staged.hear(reply);
    else if (output) writeSync(1, output);
    if (reply.toModel) {
      const { session, event } = input;
      trialLog(project).append([
        { type: 'injected', session, at: isoTime(now), event, characters: reply.toModel.length },
      ]);
    }
  } catch (error) {
    project ??= projectAround(launchFolder() ?? input?.cwd ?? process.cwd());
    if (project.participation() === 'on') {
      recordFault(project, error instanceof BadInput ? 'bad-input' : 'hook-error', errorMessage(error), now);
    }
  }
}

async function replyTo(input: HookInput, project: Project, { handle, isAsync }: Hook, now: Date): Promise<Reply> {
  bestEffort({ project, now }, () => finishInterruptedWrite(project));
  const { config, mistake } = await cachedConfig(project, now);
  const context = new HookContext(project, config, input, now, isAsync(input.event) ? PATIENT_MS : BRIEFLY_MS);
  const reply = await handle(context);
  // An async hook's message goes to the model, and a subagent's start is no place to address the user.
  if (isAsync(input.event) || input.event === 'SubagentStart') return reply;
  const mistakes: Mistake[] = [...(mistake ? [mistake] : []), ...context.rules().mistakes];
  const warning = signed(untoldMistakes(context, mistakes));
  return warning ? { ...reply, toUser: [reply.toUser, warning].filter(Boolean).join('\n') } : reply;
}

function projectTakingPart(input: HookInput | undefined, now: Date): Project | undefined {
  const launched = projectAround(launchFolder() ?? input?.cwd ?? process.cwd());
  if (launched.participation() !== 'on') return undefined;
  if (input?.event === 'SessionStart' || !existsSync(launched.local())) {
    // A start has its brief to give. Any other hook would only record, which it must not do in files that git sees.
    const isStart = input?.event === 'SessionStart' || input?.event === 'SubagentStart';
    if (isStart) bestEffort({ project: launched, now }, () => preparePrivateFiles(launched));
    else preparePrivateFiles(launched);
  }
  return input ? seenFrom(launched, input.cwd) : launched;
}
