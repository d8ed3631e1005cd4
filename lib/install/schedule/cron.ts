// Schedules the job as one line of the user's crontab. The table is handled as Latin-1, so all other bytes are kept.
import { shellQuote } from '../../util/text.ts';
import { callScheduler, type ScheduledJob, type Scheduler, type SchedulerChange } from './scheduler.ts';

const markOf = ({ id }: ScheduledJob): string => `# spiral-atlas ${id}`;

/** Quotes a word for a crontab. A bare `%` ends the command, and some crons halve `\\`, so each `\` ends a quote. */
function cronWord(text: string): string {
  const quote = (part: string): string =>
    part
      .split(/(?<=\\)/)
      .map(shellQuote)
      .join('');
  return text.split('%').map(quote).join('\\%');
}

function readTable(): string {
  const { stdout, complaint, refusal } = callScheduler('crontab', ['-l']);
  if (!refusal) return stdout.toString('latin1');
  // Only a missing crontab counts as empty. Taking another failure for one would wipe the user's entries.
  if (/no crontab for|can't open .*no such file/i.test(complaint)) return '';
  throw refusal;
}

function withLine(table: string, job: ScheduledJob, line: string | undefined): string {
  const lines = table === '' ? [] : table.replace(/\n$/, '').split('\n');
  const isOurs = (one: string): boolean => one.trimEnd().endsWith(markOf(job));
  const wanted = line === undefined ? [] : [Buffer.from(line).toString('latin1')];
  if (lines.filter(isOurs).join('\n') === wanted.join('\n')) return table;
  return [...lines.filter((one) => !isOurs(one)), ...wanted].map((one) => `${one}\n`).join('');
}

function plan(job: ScheduledJob, line: string | undefined, summary: string): SchedulerChange[] {
  const table = readTable();
  if (withLine(table, job, line) === table) return [];
  const apply = (): void => {
    // Reads the crontab again, since the user may have edited it while we waited for confirmation.
    const { refusal } = callScheduler('crontab', ['-'], Buffer.from(withLine(readTable(), job, line), 'latin1'));
    if (refusal) throw refusal;
  };
  return [{ summary, apply }];
}

export const cron: Scheduler = {
  name: 'cron',
  add(job) {
    const line = `0 * * * * /bin/sh ${cronWord(job.launcher)} >/dev/null 2>&1 ${markOf(job)}`;
    return plan(job, line, `  add     to your crontab: ${line}`);
  },
  remove: (job) => plan(job, undefined, "  remove  this project's daily job from your crontab"),
};
