// Parses the JSON report that an --agent-command may print in place of a bare answer. docs/reference/evaluation.md gives the format.
import * as z from 'zod/mini';
import { MAIN_AGENT, type ToolCall } from '../../hosts/activity.ts';
import { actionOf } from '../../hosts/claude-code/tool-input.ts';
import { UserError } from '../../util/errors.ts';
import { fieldsOf, parseJson } from '../../util/json.ts';
import { toStorableText } from '../../util/redact.ts';
import type { AgentRun } from './runner.ts';

const amount = z._default(z.number().check(z.gte(0)), 0);
const callSchema = z.strictObject({
  tool: z.string().check(z.minLength(1)),
  input: z._default(z.record(z.string(), z.unknown()), {}),
  output: z._default(z.string(), ''),
  exitCode: z._default(z.int(), 0),
});
const reportSchema = z.strictObject({
  atlas: z.literal(1),
  answer: z.string(),
  ending: z.optional(z.enum(['finished', 'capped', 'crashed', 'busy', 'login', 'quota'])),
  calls: z.optional(z.array(callSchema)),
  tokens: amount,
  contextTokens: amount,
  costUsd: amount,
});

type CommandReport = Omit<AgentRun, 'ending'> & Partial<Pick<AgentRun, 'ending'>>;

/** Finds a report in the whole output or its last line. The key `atlas` tells a report from an answer in JSON. */
export function reportIn(output: string, folder: string): CommandReport | undefined {
  const whole = output.trim();
  const fields = fieldsOf(parseJson(whole) ?? parseJson(whole.slice(whole.lastIndexOf('\n') + 1)));
  if (fields?.atlas === undefined) return undefined;
  const { data, error } = reportSchema.safeParse(fields);
  if (error) {
    const [issue] = error.issues;
    const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
    throw new UserError(
      `The report from --agent-command has a missing, unknown or wrong "${toStorableText(path.join('.'), 80)}". See docs/reference/evaluation.md for its fields.`,
    );
  }
  const { atlas: _, answer, calls, ...rest } = data;
  return { ...rest, text: answer, calls: calls?.map((call, at) => toolCall(call, at, folder)) };
}

function toolCall({ tool, input, output, exitCode }: z.output<typeof callSchema>, at: number, cwd: string): ToolCall {
  return {
    type: 'call',
    id: `call-${at}`,
    session: 'run',
    agent: MAIN_AGENT,
    // A report has no times, so these made-up ones only keep the calls in order.
    at: new Date(at).toISOString(),
    tool,
    action: actionOf(tool, input),
    result: exitCode === 0 ? { status: 'ok', text: output } : { status: 'failed', text: output, exitCode },
    cwd,
  };
}
