// Runs one hook: reads its input, finds the project, does the job and sends the reply. An error is logged as a fault
// and never thrown, and a project that has not opted in is left alone.

import { existsSync } from 'node:fs';
import { BadInputError, type HookInput, type HookPayload, type HookReply, type Host } from '../hosts/host.ts';
import { DEFAULT_HOST } from '../hosts/host-names.ts';
import { cachedConfig } from '../project/config/read.ts';
import { bestEffort, recordFault } from '../project/diagnostics/faults.ts';
import { recordHeartbeat } from '../project/diagnostics/heartbeat.ts';
import { projectAround, projectInWorktreeOf } from '../project/find-project.ts';
import { preparePrivateFiles } from '../project/private-files/keep-out-of-git.ts';
import type { Project } from '../project/project.ts';
import { trialLog } from '../remedies/trials/trial-log.ts';
import { finishInterruptedWrite } from '../storage/journal.ts';
import { errorMessage } from '../util/errors.ts';
import { signedMessage } from './advisers/adviser.ts';
import { untoldMistakes } from './advisers/settings-mistakes.ts';
import { HookContext } from './hook-context.ts';
import { HOOK_JOBS } from './hook-jobs.ts';
import { skillListingFor } from './list-skills.ts';

interface HookOptions {
  /** The argument that the hook was registered with. */
  argument?: string;
  now: Date;
  /** Called at most once, with the text for the host and the reply that it holds. */
  send(output: string, reply: HookReply): void;
}

export async function runHook(host: Host, payload: HookPayload, { argument, now, send }: HookOptions): Promise<void> {
  let input: HookInput | undefined;
  let project: Project | undefined;
  const launchProject = (): Project => projectAround(host.launchFolder() ?? input?.cwd ?? process.cwd());
  try {
    try {
      if (payload.problem) throw new BadInputError(payload.problem);
      input = host.parseHookInput(payload.fields, now, argument);
    } finally {
      // Bad input needs the project too, so that its fault is logged out of git's sight.
      project = prepareProject(launchProject(), input, now);
    }
    if (!project) return;
    recordHeartbeat(project);
    if (host.name !== DEFAULT_HOST) recordHeartbeat(project, host.name);
    const reply = await replyTo(host, input, project, now);
    const toModel = [skillListingFor(host, project, input), reply.toModel].filter(Boolean).join('\n');
    const output = host.formatReply(input, { ...reply, toModel });
    if (output) send(output, reply);
    const { session, event } = input;
    const characters = reply.toModel?.length;
    if (characters) trialLog(project).append([{ type: 'injected', session, at: now.toISOString(), event, characters }]);
  } catch (error) {
    project ??= launchProject();
    if (project.participation() === 'on')
      recordFault(project, error instanceof BadInputError ? 'bad-input' : 'hook-error', errorMessage(error), now);
  }
}

async function replyTo(host: Host, input: HookInput, project: Project, now: Date): Promise<HookReply> {
  bestEffort({ project, now }, () => finishInterruptedWrite(project.local()));
  const { config, mistake } = await cachedConfig(project, now);
  const context = new HookContext(host, project, config, input, now);
  const reply = await HOOK_JOBS[input.job](context);
  // Mistakes in the settings are for the user, whom an async hook cannot reach. A subagent's start skips them too.
  if (input.isAsync || input.job === 'subagent-start') return reply;
  const warning = signedMessage(untoldMistakes(context, [...(mistake ? [mistake] : []), ...context.rules().mistakes]));
  return warning ? { ...reply, toUser: [reply.toUser, warning].filter(Boolean).join('\n') } : reply;
}

/** Hides the private files from git, and returns the project as seen from the agent's folder. Undefined if it takes no part. */
function prepareProject(launched: Project, input: HookInput | undefined, now: Date): Project | undefined {
  if (launched.participation() !== 'on') return undefined;
  const isSessionStart = input?.job === 'session-start' || input?.job === 'catch-up';
  if (isSessionStart || !existsSync(launched.local())) {
    // If hiding fails, a start still gives its brief. Any other hook stops, since it would record in files that git sees.
    if (isSessionStart || input?.job === 'subagent-start')
      bestEffort({ project: launched, now }, () => preparePrivateFiles(launched));
    else preparePrivateFiles(launched);
  }
  return input ? projectInWorktreeOf(launched, input.cwd) : launched;
}
