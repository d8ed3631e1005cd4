// Runs a task's check for `atlas verify`. Nothing under `atlas loop` may call this, since the agent runs that unasked.

import { parseScript } from '../../observe/shell/parse-script.ts';
import { runProcess } from '../../util/process.ts';
import { withoutEscapes } from '../../util/text.ts';
import { showsFailure } from './check-figures.ts';
import { loggedText } from './work-log.ts';

const SUMMARY_LINES = 6;
const SUMMARY_CHARACTERS = 400;

export interface CheckOutcome {
  passed: boolean;
  /** The end of what it printed, where a summary stands, and how it ended. */
  output: string;
}

function endOf(text: string): string {
  const lines = withoutEscapes(text).trim().split(/\s*\n/);
  // A secret may span lines, and only the whole text shows it, so a key's last lines are never quoted.
  const last = lines.slice(
    Math.max(lines.length - SUMMARY_LINES, lines.findLastIndex((line) => line.includes('-----END')) + 1),
  );
  return last.map(loggedText).join('\n').slice(-SUMMARY_CHARACTERS);
}

export async function runCheck(check: string, cwd: string, timeoutMs: number): Promise<CheckOutcome> {
  const { status, stdout, stderr, cut } = await runProcess(check, [], {
    cwd,
    env: process.env,
    shell: true,
    timeoutMs,
  });
  const printed = [endOf(stdout), endOf(stderr)].filter(Boolean).join('\n');
  // Behind a pipe, `;` or `||`, the exit status is that of another command.
  const mayHideStatus = parseScript(check).pipelines.some(
    ({ steps, joinedBy }, at) => steps.length > 1 || (at > 0 && joinedBy !== '&&'),
  );
  const passed = status === 0 && !cut && !(mayHideStatus && showsFailure(printed));
  return { passed, output: `${printed} (${cut ?? `exit ${status}`})`.trim() };
}
