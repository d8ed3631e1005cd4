import { type DemoResult, runDemo } from '../../demo/demo.ts';
import { WRONG_SCRIPT } from '../../demo/scripted-week.ts';
import { isRecurring } from '../../report/trend.ts';
import { TRIAL_VERDICT_TEXT } from '../../report/wording.ts';
import { quoted } from '../../util/quoted.ts';
import { plural } from '../../util/text.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { print, styled } from '../terminal.ts';

export function addDemo(program: AtlasCommand): void {
  program
    .define('demo', 'Replay a made-up week through the real hooks, with no model or key')
    .examples('atlas demo')
    .option('--keep', 'keep the temporary project, to try other commands in')
    .action(async ({ keep = false }: { keep?: boolean }) => {
      print('A made-up week: a scripted agent, the real hooks, and nothing of yours touched.', '');
      printDemo(await runDemo(keep, new Date()));
    });
}

function printDemo({ overview, brief, changedFile, page, project }: DemoResult): void {
  const { sessions, pains, trials, fixes, lessons, playbooks, staleSections, tickets } = overview;
  const scene = (title: string, first: string, ...more: string[]): void =>
    print(`${styled('bold', title.padEnd(8))}${first}`, ...more.map((line) => `          ${line}`));
  scene(
    'Pain',
    `In ${plural(sessions, 'session')}, the hooks saw these mistakes come back:`,
    ...pains.filter(isRecurring).map(({ problem, count }) => `${problem} ${styled('dim', `(${count}×)`)}`),
  );
  scene('Lesson', 'Seen in two sessions, each became a line that later ones were told:', ...brief.split('\n').slice(1));
  const cameBack = ({ hits, n }: typeof trials.shown): string => `${hits} of ${n}`;
  scene(
    'Trial',
    `Some sessions went without, at random. Verdict: ${TRIAL_VERDICT_TEXT[trials.verdict]}.`,
    `A pain came back ${cameBack(trials.shown)} times with its lesson, and ${cameBack(trials.withheld)} without.`,
  );
  for (const { files, before, since, sessionsSince } of fixes)
    scene(
      'Fix',
      `${files.join(' and ')} itself named ${quoted(WRONG_SCRIPT)}, and \`atlas fix\` corrected that line.`,
      `It struck ${plural(before, 'time')} before, and ${since} in ${plural(sessionsSince, 'session')} since.`,
    );
  for (const { text, file } of lessons) if (file) scene('Rule', `\`atlas remember\` put "${text}" in ${file}.`);
  for (const { skill, before } of playbooks)
    scene('Skill', `One request came ${plural(before.requests, 'time')}, and \`atlas playbook\` made it /${skill}.`);
  scene(
    'Stale',
    `${quoted(changedFile)} changed, so the code map's ${staleSections.map((title) => quoted(title)).join(', ')} is tagged.`,
  );
  const free = tickets.filter(({ status, cure }) => status === 'PENDING' && cure === 'fix').length;
  scene(
    'Ticket',
    `${plural(tickets.length, 'ticket')} asked for a lasting fix. \`atlas fix\` can close ${free} more, at no cost.`,
  );
  scene('Report', page);
  print(
    '',
    project
      ? `The project is kept in ${project}. Try \`atlas status\` there.`
      : 'The project is gone; --keep keeps it.',
    'For your own sessions, run `atlas scan` in a project.',
  );
}
