// Runs Claude Code headless (`claude -p`) as the agent.

import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { MAIN_AGENT, type ToolCall } from '../../hosts/activity.ts';
import {
  endsInRetry,
  HOST_PROGRAM,
  headlessArguments,
  headlessEnvironment,
  headlessResult,
  headlessSettings,
  loginArguments,
  PLUGIN_MANIFEST,
  payerIn,
  scratchVariables,
  showsModelAnswering,
  usualModel,
} from '../../hosts/claude-code/headless.ts';
import { savedOutputOf, savedOutputParent } from '../../hosts/claude-code/saved-output.ts';
import { readTranscript } from '../../hosts/claude-code/transcript.ts';
import { hostVersionProblem, LEAST_HOST_VERSION } from '../../hosts/claude-code/version.ts';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { writeAtomic } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { runProcess } from '../../util/process.ts';
import { versionOf } from '../../util/versions.ts';
import { environmentForCopy, tryRemove } from '../checkout-copy.ts';
import { HaltError } from '../halt.ts';
import { secretVariables, unreadablePaths } from '../hidden-from-runs.ts';
import { isMountFailure } from '../sandbox.ts';
import { temporaryVariables } from '../scratch-folder.ts';
import { isTypable, offerSkills } from './offer-skills.ts';
import {
  type AgentRun,
  type AgentRunner,
  type AgentTask,
  crashedRun,
  type RunContext,
  type RunFolders,
  whyItFailed,
} from './runner.ts';

export class ClaudeRunner implements AgentRunner {
  readonly id: string;
  readonly #model: string | undefined;
  #hasModelAnswered = false;
  #hostVersion: Promise<string | undefined> | undefined;

  constructor(
    private readonly project: Project,
    private readonly limits: Config['agent'],
    readonly isConfined: boolean,
  ) {
    this.#model = limits.model || usualModel();
    this.id = JSON.stringify([HOST_PROGRAM, this.#model, limits.maxTurns, limits.runUsd, isConfined]);
  }

  async terms(): Promise<{ model: string; payer: string }> {
    const options = { cwd: homedir(), env: headlessEnvironment(), timeoutMs: 30_000 };
    const { stdout, cut } = await runProcess(HOST_PROGRAM, loginArguments(), options);
    if (cut === 'not-found')
      throw new UserError('`claude` is not on the PATH. Install Claude Code, or add its folder.');
    await this.#refuseOldHost();
    const payer = payerIn(stdout);
    if (!payer)
      throw new HaltError(
        'login',
        'Claude Code is not logged in. Run `claude` and type /login, or set ANTHROPIC_API_KEY.',
      );
    return { model: this.#model ?? "Claude Code's default", payer };
  }

  /** An old host ignores the setting that hides the key, and says nothing. With no sandbox, no version hides it. */
  async #refuseOldHost(): Promise<void> {
    if (!this.isConfined) return;
    this.#hostVersion ??= versionOf(HOST_PROGRAM, headlessEnvironment());
    const version = await this.#hostVersion;
    const problem = version
      ? hostVersionProblem(version)
      : `\`claude --version\` gives no version, and a run needs ${LEAST_HOST_VERSION} or later to keep your API key from commands. Install Claude Code again.`;
    if (problem) throw new UserError(`Nothing was spent. ${problem}`);
  }

  /** Writes the run's settings and skills into `scratch`, and returns the host's arguments and environment. */
  prepare(task: AgentTask, { folder, scratch, temporary }: RunFolders): { args: string[]; env: NodeJS.ProcessEnv } {
    const { skills = [], brief, schema } = task;
    const { maxTurns, runUsd } = this.limits;
    const plugin = join(scratch, 'plugin');
    const settingsFile = join(scratch, 'settings.json');
    const env = {
      ...environmentForCopy(headlessEnvironment(this.#hasModelAnswered)),
      ...temporaryVariables(temporary),
      ...scratchVariables(temporary),
    };
    const realTemporary = realpathSync(temporary);
    const confinement = {
      unreadable: unreadablePaths(this.project),
      // Hides the other runs' folders: they hold the skill that a baseline must not see, and settings with the login.
      shared: {
        folders: [dirname(scratch), dirname(realTemporary), savedOutputParent()],
        own: [folder, plugin, realTemporary, savedOutputOf(folder)],
      },
      secretVariables: secretVariables(env),
      commands: task.tools.includes('Bash'),
      sandbox: this.isConfined,
    };
    writeAtomic(settingsFile, JSON.stringify(headlessSettings(confinement, plugin)), 0o600);
    writeAtomic(join(plugin, PLUGIN_MANIFEST.path), PLUGIN_MANIFEST.text);
    offerSkills(join(plugin, 'skills'), skills);
    const briefFile = join(scratch, 'brief.md');
    if (brief) writeAtomic(briefFile, brief);

    const args = headlessArguments({
      settingsFile,
      pluginFolder: skills.length > 0 ? plugin : undefined,
      tools: task.tools,
      model: this.#model,
      maxTurns,
      maxUsd: runUsd,
      appendedPromptFile: brief && briefFile,
      schema,
    });
    return { args, env };
  }

  async run(task: AgentTask, context: RunContext): Promise<AgentRun> {
    const { folder, scratch, signal, onAnswering } = context;
    const { prompt, skills = [] } = task;
    const { runUsd, runSeconds } = this.limits;
    await this.#refuseOldHost();
    const { args, env } = this.prepare(task, context);
    const finished = await runProcess(HOST_PROGRAM, args, {
      cwd: folder,
      env,
      input: prompt,
      timeoutMs: 1000 * runSeconds,
      signal,
      onOutput: (text) => {
        if (!showsModelAnswering(text)) return;
        this.#hasModelAnswered = true;
        onAnswering();
      },
    });
    // The next run in this copy could read it.
    tryRemove(savedOutputOf(folder));
    const { stdout } = finished;
    const result = headlessResult(stdout);
    const isUnanswered = !showsModelAnswering(stdout);
    if (!result) {
      // A run that was cut off reports no cost. If the model had begun to answer, the per-run cap is charged.
      const crashed = crashedRun(whyItFailed(finished, runSeconds), isUnanswered ? 0 : runUsd);
      return finished.cut === 'timeout' && endsInRetry(stdout) ? { ...crashed, ending: 'busy', isUnanswered } : crashed;
    }
    const { ending, skillsListed, ...rest } = result;
    if (ending === 'busy') return { ending, ...rest, isUnanswered };
    if (ending === 'error') return crashedRun(result.text, result.costUsd);
    const unlisted = skills.find((skill) => !skill.isOther && !skillsListed.includes(skill.name) && isTypable(skill));
    if (unlisted && ending === 'finished')
      return crashedRun(`Claude Code did not load the skill ${unlisted.name}`, result.costUsd);
    const calls = callsIn(stdout, join(scratch, 'stream.jsonl'));
    const unstarted = calls.find(({ result: { status, text } }) => status === 'failed' && isMountFailure(text));
    if (unstarted && ending !== 'login' && ending !== 'quota')
      return crashedRun(`The sandbox did not start a command (${unstarted.result.text.trim()})`, result.costUsd);
    return { ending, ...rest, calls };
  }
}

/** Extracts the tool calls from the host's output stream, which has the same format as a transcript. */
function callsIn(stream: string, file: string): ToolCall[] {
  const calls: ToolCall[] = [];
  writeAtomic(file, stream);
  readTranscript(file, 'run', MAIN_AGENT, {
    activity: (activity) => activity.type === 'call' && calls.push(activity),
    wantsText: () => false,
    damaged: () => {},
  });
  return calls;
}
