// Tries, with no model, whether the job that some checks ask for can be done in a throwaway copy at all.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isCheck } from '../observe/shell/command-words.ts';
import { quoted } from '../util/quoted.ts';
import type { CaseCheck } from './cases/case.ts';
import { printedWords } from './cases/job-done.ts';
import { missingIn, missingText } from './missing-in-copy.ts';
import type { RunPool } from './run-pool.ts';
import { runCheckCommand } from './sandbox.ts';

/** A captured command is tried only if it is plain words, with at most a `cd` or another such command before it. */
const PLAIN_COMMAND = /^[\w@%+=:,./ -]+(?:&& [\w@%+=:,./ -]+)*$/;
/** The sandbox does not hide a daemon's socket, so what might act through one is not tried. */
const MAY_REACH_OUT =
  /\b(?:sudo|docker|podman|kubectl|systemctl|tmux|psql|mysql|redis-cli|p?kill|deploy|publish|release|migrate|drop|reset|prune|destroy|down|stop)\b/i;

export interface CopyProbe {
  /** What the copy lacks, and how to supply it. Undefined where nothing was found missing. */
  problem?: string;
  /** Whether a command that the checks name was seen to succeed. */
  isProven: boolean;
  /** For each such command, the words that it printed. */
  prints: Record<string, string>;
}

/** The commands that `probeCopy` runs for these checks. */
export function probedCommands(checks: readonly CaseCheck[]): string[] {
  const commands = checks.flatMap((check) => {
    if ('does' in check) return check.does;
    if ('command' in check) return check.command;
    return 'uses' in check && check.with?.includes(' ') && isCheck(check.with) ? check.with : [];
  });
  return [...new Set(commands)].filter((command) => PLAIN_COMMAND.test(command) && !MAY_REACH_OUT.test(command));
}

/** Runs the checks' commands in a copy, in the sandbox, and looks for their paths. Throws if `agent.setup` fails. */
export function probeCopy(pool: RunPool, checks: readonly CaseCheck[]): Promise<CopyProbe> {
  return pool.withCopy(async ({ folder }) => {
    const probe: CopyProbe = { isProven: false, prints: {} };
    for (const check of checks) {
      if (!('names' in check) || check.names.includes('..') || existsSync(join(folder, check.names))) continue;
      return { ...probe, problem: `The copy lacks ${quoted(check.names)}: it is gone, or git ignores it.` };
    }
    for (const command of pool.runner.isConfined ? probedCommands(checks) : []) {
      const { status, stdout, stderr } = await runCheckCommand(pool, command, folder);
      pool.signal.throwIfAborted();
      const output = `${stdout}\n${stderr}`.replaceAll(folder, '.');
      const missing = status === 0 ? undefined : missingIn(output);
      if (missing) {
        const place = /^cd (\w[\w/-]*) &&/.exec(command)?.[1];
        const advice = missingText(pool.project, pool.config.agent.setup, missing, place);
        return { ...probe, problem: `${quoted(command)} cannot run. ${advice}` };
      }
      if (status !== 0) continue;
      probe.isProven = true;
      probe.prints[command] = printedWords(output);
    }
    return probe;
  });
}

/** Adds to each `does` check what its command printed, by which another route to the same result is recognised. */
export function withPrints(checks: readonly CaseCheck[], { prints }: Pick<CopyProbe, 'prints'>): CaseCheck[] {
  return checks.map((check) =>
    'does' in check && Object.hasOwn(prints, check.does) && prints[check.does]
      ? { ...check, prints: prints[check.does] }
      : check,
  );
}
