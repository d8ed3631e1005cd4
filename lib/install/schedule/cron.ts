// One line of the user's crontab. Every other byte of it stays, in whatever encoding it has.
import { shellWord } from '../../util/text.ts';
import { callScheduler, type Job, type Scheduler, type SchedulerChange } from './scheduler.ts';

const markOf = ({ id }: Job): string => `# spiral-atlas ${id}`;

/** Cron ends the command at a bare `%`, and some crons halve `\\`. So each backslash ends a quoted piece. */
function cronWord(text: string): string {
  const quote = (part: string): string =>
    part
      .split(/(?<=\\)/)
      .map(shellWord)
      .join('');
  return text.split('%').map(quote).join('\\%');
}

function readTable(): string {
  const { stdout, complaint, refusal } = callScheduler('crontab', ['-l']);
  if (!refusal) return stdout.toString('latin1');
  // Any other failure, taken for an empty table, would wipe the user's.
  if (/no crontab for|can't open .*no such file/i.test(complaint)) return '';
  throw refusal;
}

function withLine(table: string, job: Job, line: string | undefined): string {
  const lines = table === '' ? [] : table.replace(/\n$/, '').split('\n');
  const isOurs = (one: string): boolean => one.trimEnd().endsWith(markOf(job));
  const wanted = line === undefined ? [] : [Buffer.from(line).toString('latin1')];
  if (lines.filter(isOurs).join('\n') === wanted.join('\n')) return table;
  return [...lines.filter((one) => !isOurs(one)), ...wanted].map((one) => `${one}\n`).join('');
}

function plan(job: Job, line: string | undefined, summary: string): SchedulerChange[] {
  const table = readTable();
  if (withLine(table, job, line) === table) return [];
  const apply = (): void => {
    // Read again, since the user may have edited it while we asked.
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
