import { type DemoResult, runDemo } from '../../demo/demo.ts';
import { isRecurring } from '../../report/trend.ts';
import { armText, costOf, TRIAL_VERDICT_TEXT } from '../../report/wording.ts';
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
      print(
        'A made-up week: the agent is a script, and the hooks are the real ones.',
        'Nothing of yours is touched.',
        '',
      );
      printDemo(await runDemo(keep, new Date()));
    });
}

function printDemo({ overview, brief, changedFile, page, project }: DemoResult): void {
  const { sessions, pains, trials, staleSections, tickets } = overview;
  const scene = (title: string, first: string, ...more: string[]): void =>
    print(`${styled('bold', title.padEnd(8))}${first}`, ...more.map((line) => `          ${line}`));
  scene(
    'Pain',
    `In ${plural(sessions, 'session')}, the hooks saw these come back:`,
    ...pains.filter(isRecurring).flatMap((pain) => [pain.problem, styled('dim', `  ${costOf(pain)}`)]),
  );
  scene('Lesson', 'Seen in two sessions, each became a line that later ones were told:', ...brief.split('\n').slice(1));
  scene(
    'Trial',
    `Some sessions went without, at random. Verdict: ${TRIAL_VERDICT_TEXT[trials.verdict]}.`,
    `With its lesson, a pain came back in ${armText(trials.shown)},`,
    `and without it in ${armText(trials.withheld)}.`,
  );
  scene(
    'Stale',
    `${quoted(changedFile)} changed, so the map's ${staleSections.map((title) => quoted(title)).join(', ')} got a [STALE] tag.`,
  );
  scene('Ticket', `Pain that kept coming back filed ${plural(tickets.length, 'ticket')} for a lasting fix.`);
  scene('Report', page);
  print(
    '',
    project
      ? `The project is kept in ${project}. Try \`atlas status\` there.`
      : 'The project is gone; --keep keeps it.',
    'For your own sessions, run `atlas scan` in a project.',
  );
}
