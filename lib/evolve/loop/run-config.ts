// The run config of an agent's task: its goal, check and limits. It is fixed when the task starts.
import * as z from 'zod/mini';
import { parseSettings } from '../../project/config/parse.ts';
import { integer } from '../../project/config/schema.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { loggedText } from './work-log.ts';

export const MAX_CONFIG_BYTES = 64 * 1024;
const UNSAFE = ['git push', 'git reset --hard', 'git clean', 'rm -rf', 'sudo', 'npm publish', 'drop table'];

export const runConfigSchema = z.strictObject({
  goal: z._default(z.string(), ''),
  check: z._default(z.string(), ''),
  maxSteps: integer(30),
  maxMinutes: integer(120, 1, 10_000),
  contextTokens: integer(150_000, 1000, 10_000_000),
  unsafe: z._default(z.array(z.string()), UNSAFE),
});

export type RunConfig = z.output<typeof runConfigSchema>;

/** Merges the YAML text with the flags, which win. Undefined when there is neither. */
export function readRunConfig(text: string | undefined, flags: Partial<RunConfig>): RunConfig | undefined {
  if (text === undefined && Object.keys(flags).length === 0) return undefined;
  const typed = parseSettings(text ?? '', 'standard input', runConfigSchema);
  const { data, error } = runConfigSchema.safeParse({ ...typed, ...flags });
  if (!data)
    throw new UserError(
      `${String(error.issues[0]?.path[0])} is out of range. Give up to 1,000 steps and 10,000 minutes, and 1,000 to 10,000,000 tokens.`,
    );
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

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) ?? [];
}

/** The first unsafe phrase whose words the action has in that order, so that `git -C app push` is a `git push`. */
export function unsafeIn(action: string, { unsafe }: RunConfig): string | undefined {
  // Stored phrases are redacted, and a stored action is also cut short, so both the raw and the stored form are tried.
  const forms = [wordsOf(action), wordsOf(loggedText(action))];
  return unsafe.find((phrase) => {
    const wanted = wordsOf(phrase);
    return forms.some((words) => words.reduce((at, word) => (word === wanted[at] ? at + 1 : at), 0) === wanted.length);
  });
}
