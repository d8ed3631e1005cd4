// Runs one hook: reads its input, finds the project, does the job and sends the reply. An error is logged as a fault
// and never thrown, and a project that has not opted in is left alone.

import { existsSync } from 'node:fs';
import { BadInput, type HookInput, type Host, type Payload, type Reply } from '../hosts/host.ts';
import { bestEffort } from '../project/best-effort.ts';
import { cachedConfig } from '../project/config/read.ts';
import { recordFault } from '../project/faults.ts';
import { projectAround, seenFrom } from '../project/find-project.ts';
import { beat } from '../project/heartbeat.ts';
import { finishInterruptedWrite } from '../project/journal.ts';
import { preparePrivateFiles } from '../project/private-files.ts';
import type { Project } from '../project/project.ts';
import { trialLog } from '../remedies/trials/trial-log.ts';
import { errorMessage } from '../util/errors.ts';
import { isoTime } from '../util/time.ts';
import { signed } from './advisers/adviser.ts';
import { untoldMistakes } from './advisers/settings-mistakes.ts';
import { HookContext } from './hook-context.ts';
import { JOBS } from './jobs.ts';

export interface HookOptions {
  /** The argument that the hook was registered with. */
  argument?: string;
  now: Date;
  /** Called at most once, with the text for the host and the reply that it holds. */
  send(output: string, reply: Reply): void;
}

export async function runHook(
  host: Host,
  { fields, problem }: Payload,
  { argument, now, send }: HookOptions,
): Promise<void> {
  let input: HookInput | undefined;
  let project: Project | undefined;
  const launchProject = (): Project => projectAround(host.launchFolder() ?? input?.cwd ?? process.cwd());
  try {
    try {
      if (problem) throw new BadInput(problem);
      input = host.parseHookInput(fields, now, argument);
    } finally {
      // Bad input needs the project too, so that its fault is logged out of git's sight.
      project = prepareProject(launchProject(), input, now);
    }
    if (!project) return;
    beat(project);
    const reply = await replyTo(host, input, project, now);
    const output = host.formatReply(input, reply);
    if (output) send(output, reply);
    if (reply.toModel) {
      const { session, event } = input;
      trialLog(project).append([
        { type: 'injected', session, at: isoTime(now), event, characters: reply.toModel.length },
      ]);
    }
  } catch (error) {
    project ??= launchProject();
    if (project.participation() === 'on')
      recordFault(project, error instanceof BadInput ? 'bad-input' : 'hook-error', errorMessage(error), now);
  }
}

async function replyTo(host: Host, input: HookInput, project: Project, now: Date): Promise<Reply> {
  bestEffort({ project, now }, () => finishInterruptedWrite(project));
  const { config, mistake } = await cachedConfig(project, now);
  const context = new HookContext({ host, project, config, input, now });
  const reply = await JOBS[input.job](context);
  // An async hook's message goes to the model, and a subagent's start is no place to address the user.
  if (input.isAsync || input.job === 'subagent-start') return reply;
  const warning = signed(untoldMistakes(context, [...(mistake ? [mistake] : []), ...context.rules().mistakes]));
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
  return input ? seenFrom(launched, input.cwd) : launched;
}
