// The run config of an agent's task: its goal, check and limits. Only the user can change its budget later.
import * as z from 'zod/mini';
import { parseSettings } from '../../project/config/parse.ts';
import { integer } from '../../project/config/schema.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { DEFAULT_UNSAFE, unsafeMatch, wordsOf } from './unsafe-actions.ts';
import { loggedText } from './work-log.ts';

export const MAX_CONFIG_BYTES = 64 * 1024;
const usd = z.number().check(z.gte(0.01), z.lte(100_000));

export const runConfigSchema = z.strictObject({
  goal: z._default(z.string(), ''),
  check: z._default(z.string(), ''),
  maxSteps: integer(30),
  maxMinutes: integer(120, 1, 10_000),
  contextTokens: integer(150_000, 1000, 10_000_000),
  unsafe: z._default(z.array(z.string()), DEFAULT_UNSAFE),
  maxUsd: z.optional(usd),
});
/** `parseSettings` needs a default for every setting, so no limit in money is an infinite one here. */
const typedSchema = z.extend(runConfigSchema, { maxUsd: z._default(usd, Number.POSITIVE_INFINITY) });

export type RunConfig = z.output<typeof runConfigSchema>;

export function checkedConfig(values: Partial<RunConfig>): RunConfig {
  const { data, error } = runConfigSchema.safeParse(values);
  if (data) return data;
  throw new UserError(
    `${String(error.issues[0]?.path[0])} is out of range. Give up to 1,000 steps and 10,000 minutes, 1,000 to 10,000,000 tokens, and $0.01 to $100,000.`,
  );
}

/** Merges the YAML text with the flags, which win. Undefined when there is neither. */
export function readRunConfig(text: string | undefined, flags: Partial<RunConfig>): RunConfig | undefined {
  if (text === undefined && Object.keys(flags).length === 0) return undefined;
  const { maxUsd, ...typed } = parseSettings(text ?? '', 'the run config', typedSchema);
  const data = checkedConfig({ ...typed, ...(Number.isFinite(maxUsd) && { maxUsd }), ...flags });
  const config = {
    ...data,
    goal: loggedText(data.goal),
    check: loggedText(data.check),
    unsafe: data.unsafe.map(loggedText),
  };
  if (!config.goal) throw new UserError('The run config has no goal. Add `goal:` or --goal.');
  if (!config.check) throw new UserError('The run config has no check that proves it done. Add `check:` or --check.');
  const wordless = config.unsafe.find((phrase) => wordsOf(phrase).length === 0);
  if (wordless !== undefined)
    throw new UserError(`unsafe holds ${quoted(wordless)}, which has no word in it. Write words, as in "git push".`);
  return config;
}

/** What makes an action unsafe under this config, if anything does. */
export function unsafeIn(action: string, { unsafe }: RunConfig): string | undefined {
  return unsafeMatch(action, unsafe);
}
