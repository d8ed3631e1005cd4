import { hasHooks } from '../../install/package-copies.ts';
import { statusOf } from '../../report/status.ts';
import type { ProjectStatus } from '../../report/status-json.ts';
import { differenceText, shortTime, trialText } from '../../report/wording.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine, plural } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject } from '../current-project.ts';
import { stopLines } from '../loop-text.ts';
import { print, printJson, styled } from '../terminal.ts';
import { painList } from '../views.ts';

const SHOWN = 5;
const ACTIVE_RESULTS = ['in-canary', 'awaiting-signoff', 'blocked', 'unfinished'];
const STATES: Record<ProjectStatus['participation'], string> = {
  on: 'On',
  paused: 'Paused',
  uninstalled: 'Uninstalled',
  'not-initialised': 'Not set up',
};

export function addStatus(program: AtlasCommand): void {
  program
    .define('status', 'Show what has been recorded, and what to do next')
    .examples('atlas status')
    .option('--all', 'list every pain')
    .option('--json', 'print as JSON')
    .action(async (options: JsonOption & { all?: boolean }) => {
      const { project, config } = await anyProject();
      const status = await statusOf(project, config, new Date(), hasHooks(project.checkout.root));
      if (options.json) return printJson(status);
      const { participation, lastHook, searches, episodes, pains, tickets, staleSections, faults } = status;
      const shown = options.all ? pains : pains.filter((pain) => pain.status === 'open' && !pain.minor).slice(0, SHOWN);
      const [pending, begun] = ['PENDING', 'IN_PROGRESS'].map(
        (word) => tickets.filter((ticket) => ticket.status === word).length,
      );
      const candidates = status.candidates.filter(({ result }) => ACTIVE_RESULTS.includes(result));
      print(
        `${STATES[participation]}. ${lastHook ? `A hook last ran at ${shortTime(lastHook)}.` : 'No hook has fired yet.'}`,
        `Recorded: ${plural(searches, 'search', 'searches')}, and ${plural(episodes, 'episode')} of ${plural(pains.length, 'pain')}.`,
        tickets.length > 0 &&
          `Tickets: ${pending} pending${begun ? ` and ${begun} in progress` : ''}, of ${tickets.length}.`,
        candidates.length > 0 &&
          `Skill candidates: ${candidates.map(({ name, result }) => `${name} (${result})`).join(', ')}.`,
        staleSections.length > 0 && `Stale map sections: ${staleSections.map((title) => quoted(title)).join(', ')}.`,
        faults > 0 && `Hook faults in the last week: ${faults}.`,
      );
      printWaiting(status);
      if (shown.length > 0) print('', ...painList(shown));
      if (pains.length > shown.length) print('', `Add --all for ${plural(pains.length - shown.length, 'other pain')}.`);
      printTrials(status, options.all ?? false);
      print('', `${styled('bold', 'Next:')} ${status.next}`);
    });
}

function printWaiting({ waiting }: ProjectStatus): void {
  if (waiting.length === 0) return;
  const rows = waiting.flatMap((work) => [
    `  ${styled('bold', work.name)}: ${quoted(work.goal)}`,
    // `unsafe` is the log's word for a step that needs approval. Here it would read as a verdict on the work.
    ...(work.reason === 'unsafe' && !work.escalation
      ? [oneLine(`Needs your approval. ${work.detail}`)]
      : stopLines(work)
    ).map((line) => `    ${line}`),
  ]);
  print('', 'Waiting for you:', ...rows);
}

function printTrials({ lessons, trials, injected }: ProjectStatus, all: boolean): void {
  const tried = lessons.filter(({ trial }) => trial.shown.n + trial.withheld.n > 0);
  if (lessons.length === 0 && injected.characters === 0) return;
  print(
    '',
    `Lessons and rules: ${lessons.filter(({ state }) => state === 'active').length} in the brief, of ${lessons.length}. \`atlas lessons\` lists them.`,
    `Injected: ${plural(injected.characters, 'character')} in ${plural(injected.sessions, 'session')}.`,
  );
  if (tried.length === 0) return;
  print(
    'Sessions in which the pain came back, with its lesson and without (95% intervals):',
    `  Pooled: ${trialText(trials)}.`,
    trials.difference !== null && `    Difference: ${differenceText(trials.difference)}.`,
    ...tried.slice(0, all ? undefined : SHOWN).map(({ id, trial }) => `  ${id}: ${trialText(trial)}.`),
  );
}
