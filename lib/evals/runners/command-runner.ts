// Runs the command given with --agent-command as the agent, with no sandbox.
import { join } from 'node:path';
import { refusalIn } from '../../hosts/claude-code/api-errors.ts';
import { MIRRORS } from '../../library/mirrors/sync.ts';
import type { Config } from '../../project/config/schema.ts';
import { writeAtomic } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { type ProcessResult, runProcess } from '../../util/process.ts';
import { toStorableText } from '../../util/redact.ts';
import { environmentForCopy, pathInside, tryRemove } from '../checkout-copy.ts';
import { temporaryVariables } from '../scratch-folder.ts';
import { reportIn } from './command-report.ts';
import { offerSkills } from './offer-skills.ts';
import { type AgentRun, type AgentRunner, type AgentTask, crashedRun, type RunContext, whyItFailed } from './runner.ts';

/** The shell's exit codes for a program that is not executable or not found. */
const CANNOT_START = [126, 127];

export class CommandRunner implements AgentRunner {
  readonly id: string;
  readonly isConfined = false;

  constructor(
    private readonly command: string,
    private readonly limits: Config['agent'],
  ) {
    this.id = JSON.stringify(['command', command, limits.model, limits.maxTurns, limits.runUsd]);
  }

  async terms(): Promise<{ model: string; payer: string }> {
    return {
      model: `whichever \`${toStorableText(this.command, 200)}\` uses`,
      payer: 'its own account, and only the costs that it reports count toward a cap',
    };
  }

  async run(task: AgentTask, { folder, scratch, temporary, signal }: RunContext): Promise<AgentRun> {
    const { skills = [], schema } = task;
    const offered = skills.map(({ name }) => pathInside(folder, `${MIRRORS.agents}/${name}`));
    offerSkills(join(folder, MIRRORS.agents), skills);
    const finished = await runProcess(this.command, [], {
      cwd: folder,
      env: { ...this.#environment(task, scratch), ...temporaryVariables(temporary) },
      shell: true,
      input: stdinText(task),
      timeoutMs: 1000 * this.limits.runSeconds,
      signal,
    });
    // Removes the offered skills, or they would be listed among the files that the agent changed.
    for (const skill of offered) tryRemove(skill);
    const run = this.#runOf(finished, folder);
    return schema ? { ...run, structured: jsonIn(run.text) } : run;
  }

  #environment({ tools, brief, schema }: AgentTask, scratch: string): NodeJS.ProcessEnv {
    const file = (name: string, text: string | undefined): string | undefined => {
      if (!text) return undefined;
      writeAtomic(join(scratch, name), text);
      return join(scratch, name);
    };
    const { model, maxTurns, runUsd } = this.limits;
    return {
      ...environmentForCopy(),
      ATLAS_TOOLS: tools.join(','),
      ATLAS_MODEL: model || undefined,
      ATLAS_MAX_TURNS: String(maxTurns),
      ATLAS_MAX_USD: String(runUsd),
      ATLAS_BRIEF_FILE: file('brief.md', brief),
      ATLAS_SCHEMA_FILE: file('schema.json', schema && JSON.stringify(schema)),
    };
  }

  #runOf(finished: ProcessResult, folder: string): AgentRun {
    const { status, stdout, stderr, cut } = finished;
    const failure = whyItFailed(finished, this.limits.runSeconds);
    if (cut) return crashedRun(failure);
    const report = reportIn(stdout, folder);
    if (report) return { ...report, ending: report.ending ?? (status === 0 ? 'finished' : 'crashed') };
    if (status === 0) return { ending: 'finished', text: stdout.trim(), costUsd: 0, tokens: 0, contextTokens: 0 };
    if (CANNOT_START.includes(status ?? 0))
      throw new UserError(
        `--agent-command could not start (${toStorableText(failure, 200)}). Name a program on the PATH, or give its absolute path.`,
      );
    const outputTail = [stderr, stdout].map((text) => text.trim().slice(-300)).join(' ');
    const refusal = refusalIn(outputTail);
    return refusal ? { ...crashedRun(outputTail.trim()), ending: refusal } : crashedRun(failure);
  }
}

/** Joins the task into one text for stdin, so any agent works unwrapped. The prompt is first, as `/skill` must be. */
function stdinText({ prompt, brief, schema }: AgentTask): string {
  const shape = schema && `Answer with JSON alone, fitting this JSON Schema:\n${JSON.stringify(schema)}`;
  return [prompt, brief, shape].filter(Boolean).join('\n\n');
}

function jsonIn(answer: string): unknown {
  return parseJson(answer) ?? parseJson(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1));
}
