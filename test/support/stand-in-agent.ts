// Plays a scripted model inside the test process, in place of Claude Code and its sandbox. The scripts are those that
// `withModel` takes. Their commands run for real in the throwaway copy, with no sandbox around them.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { vi } from 'vitest';
import { runAtlas } from '../../lib/cli/run.ts';
import { ClaudeRunner } from '../../lib/evals/runners/claude-runner.ts';
import { offerSkills } from '../../lib/evals/runners/offer-skills.ts';
import * as confinement from '../../lib/evals/sandbox.ts';
import { MAIN_AGENT } from '../../lib/hosts/activity.ts';
import { refusalIn } from '../../lib/hosts/claude-code/api-errors.ts';
import { actionOf } from '../../lib/hosts/claude-code/tool-input.ts';
import { resultOfError, resultOfModelText } from '../../lib/hosts/claude-code/tool-result.ts';
import * as processes from '../../lib/util/process.ts';
import { inProcess } from './in-process.ts';
import { commandsOver } from './real-agent.ts';
import { requestOf, USAGE } from './scripted-model.ts';
import { SH, slashed } from './system.ts';

const MAX_TURNS = 25;
const TURN_TOKENS = USAGE.input_tokens + USAGE.output_tokens;
const TURN_USD = 0.005;

/** An offered skill as the model meets it: a line in the list of skills, and its text once it is loaded. */
function shownSkill({ name, tree }, skillsFolder) {
  const [, frontmatter, body] = /---\r?\n(.*?)\n---\r?\n(.*)/s.exec(String(tree.get('SKILL.md').content));
  const description = /^description: (.*(?:\r?\n .*)*)/m.exec(frontmatter)?.[1];
  return {
    name,
    listing: /^disable-model-invocation: true/m.test(frontmatter) ? '' : `- project:${name}: ${description}`,
    text: `Base directory for this skill: ${skillsFolder}/${name}\n\n${body}`,
  };
}

/** Each tool gives the text that the model is sent, as `output` or as `error`. */
const TOOLS = {
  Bash({ command }, { folder }) {
    const { status, stdout } = spawnSync(SH, ['-c', `exec 2>&1\n${command}`], { cwd: folder, encoding: 'utf8' });
    return status === 0 ? { output: stdout.trim() } : { error: `Exit code ${status}\n${stdout.trim()}` };
  },
  Read({ file_path }, { folder }) {
    const file = resolve(folder, file_path);
    return existsSync(file) ? { output: readFileSync(file, 'utf8') } : { error: 'File does not exist.' };
  },
  Write({ file_path, content }, { folder }) {
    const file = resolve(folder, file_path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return { output: 'The file was written.' };
  },
  Skill({ skill }, { skills }) {
    const found = skills.find(({ name }) => name === skill.replace('project:', ''));
    return found ? { output: found.text } : { error: `Unknown skill: ${skill}` };
  },
  StructuredOutput: () => ({ output: 'The answer was received.' }),
};

/** A finished call, as the graders get it from the host's stream. */
function recordOf({ name, input }, { output, error }, index, cwd) {
  const action = actionOf(name, input);
  const result = error === undefined ? resultOfModelText(action, output) : resultOfError(action, error);
  const origin = { session: 'run', agent: MAIN_AGENT, at: new Date(index).toISOString(), cwd };
  return { type: 'call', id: `call-${index}`, ...origin, tool: name, action, result };
}

/** One run: asks `decide` for turns and carries out their calls, until one is an answer or an error. */
async function play(decide, task, { folder, scratch, onAnswering }) {
  const { prompt, brief = '', skills: offered = [], schema } = task;
  const skillsFolder = slashed(join(scratch, 'plugin/skills'));
  const skills = offered.map((skill) => shownSkill(skill, skillsFolder));
  const typed = skills.find(({ name }) => prompt.startsWith(`/${name} `));
  const tools = [...task.tools, ...(schema ? ['StructuredOutput'] : [])];
  const system = [`Working directory: ${folder}`, brief, ...skills.map(({ listing }) => listing), ''].join('\n');
  const messages = [{ role: 'user', content: typed ? `${typed.text}\n${prompt}` : prompt }];
  const run = { text: '', calls: [], costUsd: 0, tokens: 0, contextTokens: TURN_TOKENS };

  for (let turns = 0; turns < MAX_TURNS; turns++) {
    const turn = await decide(requestOf({ system, messages: [...messages], tools: tools.map((name) => ({ name })) }));
    if (turn.status)
      return {
        ...run,
        ending: refusalIn(turn.message ?? '', turn.status) ?? 'crashed',
        text: `API Error: ${turn.status}`,
      };
    onAnswering();
    run.costUsd += TURN_USD;
    run.tokens += TURN_TOKENS;
    if (typeof turn === 'string') return { ...run, ending: 'finished', text: turn };

    const calls = [turn].flat();
    // Few scripts look at a skill's files, so those are written only for a call that names their folder.
    if (JSON.stringify(calls).includes(skillsFolder)) offerSkills(skillsFolder, offered);
    const results = calls.map((call) => {
      const { name, input } = call;
      const result = tools.includes(name) ? TOOLS[name](input, { folder, skills }) : { error: `No such tool: ${name}` };
      if (name === 'StructuredOutput') run.structured = input;
      run.calls.push(recordOf(call, result, run.calls.length, folder));
      return { type: 'tool_result', content: result.output ?? result.error };
    });
    messages.push({ role: 'assistant', content: calls }, { role: 'user', content: results });
  }
  return { ...run, ending: 'capped' };
}

/** Runs a check's command, the last argument, in a plain shell. */
function withoutSandbox(runProcess) {
  return async (program, args, options) => {
    if (!['bwrap', 'sandbox-exec'].includes(program)) return runProcess(program, args, options);
    return spawnSync(SH, ['-c', args.at(-1)], { cwd: options.cwd, env: options.env, encoding: 'utf8' });
  };
}

/** Gives what `withModel` gives, but `atlas(args)` runs in this process. `during(work)` stands in for any other code. */
export function withStandIn(box, decide) {
  const requests = [];
  const recording = (request) => {
    requests.push(request);
    return decide(request);
  };
  const env = { TMPDIR: box.folder('../tmp') };

  async function standingIn(work) {
    const unconfined = withoutSandbox(processes.runProcess);
    const spies = [
      vi.spyOn(processes, 'runProcess').mockImplementation(unconfined),
      vi.spyOn(confinement, 'sandboxProblem').mockResolvedValue(undefined),
      vi.spyOn(ClaudeRunner.prototype, 'terms').mockResolvedValue({ model: 'a script', payer: 'nobody' }),
      vi.spyOn(ClaudeRunner.prototype, 'run').mockImplementation((task, place) => play(recording, task, place)),
    ];
    try {
      await work();
    } finally {
      for (const spy of spies) spy.mockRestore();
    }
  }

  const during = (work, { cwd = box.root, ...options } = {}) =>
    inProcess(() => standingIn(work), { ...options, cwd, env: { ...box.env, ...env, ...options.env } });
  const atlas = (args, options = {}) => during(() => runAtlas(args), options);
  return { ...commandsOver(atlas, { requests }), env, during };
}
