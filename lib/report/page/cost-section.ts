import { dollars } from '../../evals/budget.ts';
import { CHARACTERS_PER_TOKEN } from '../../remedies/lessons/choose-brief.ts';
import { TOKENS_PER_WASTED_CALL } from '../../remedies/lessons/lesson-status.ts';
import { plural } from '../../util/text.ts';
import type { ProjectOverview } from '../overview.ts';
import { type Estimate, scaled } from '../savings.ts';
import { TRIAL_VERDICT_TEXT } from '../wording.ts';
import { type Content, html, type Markup, noData, note, section } from './markup.ts';

export function costSection(overview: ProjectOverview): Markup {
  return section(
    'What it cost, and what it avoided',
    html`<div class="pair"><div><h3>Cost</h3>${cost(overview)}</div><div><h3>Avoided</h3>${savings(overview)}</div></div>`,
  );
}

const figure = (text: string): Markup => html`<p class="figure">${text}</p>`;
const rough = (value: number): string =>
  (Math.round(value) || 0).toLocaleString('en-US', { maximumSignificantDigits: 2 });
const range = ({ interval }: Estimate): string => interval.map(rough).join(' to ');

function cost({ injected, spent }: ProjectOverview): Content {
  if (injected.characters === 0 && spent.runs === 0)
    return noData('Nothing has been told to the agent, and no run of a model is on record.');
  return [
    figure(plural(injected.characters, 'character')),
    note(
      `Added to the agent's context in ${plural(injected.sessions, 'session')}: about ${rough(injected.characters / CHARACTERS_PER_TOKEN)} tokens, each counted once.`,
    ),
    figure(dollars(spent.usd)),
    note(
      spent.runs === 0
        ? 'No run of a model is on record. Hooks and lessons use none.'
        : `Spent on ${plural(spent.runs, 'finished run')} of a model. Runs are kept for 30 days, and one that crashed is not counted.`,
    ),
  ];
}

function savings({ avoided, trials }: ProjectOverview): Content {
  if (!avoided) return noData('This takes sessions with a lesson and sessions without it.');
  const { isShown, repeats, calls } = avoided;
  const basis = `${plural(trials.shown.n, 'case')} with a lesson and ${trials.withheld.n} without`;
  if (!isShown)
    return [
      figure('No saving shown'),
      note(
        `The verdict is "${TRIAL_VERDICT_TEXT[trials.verdict]}", from ${basis}. The 95% interval for wasted calls avoided is ${range(calls)}, where less than zero means calls added.`,
      ),
    ];
  const tokens = scaled(calls, TOKENS_PER_WASTED_CALL);
  return [
    figure(`About ${rough(calls.estimate)} wasted calls`),
    note(`95% interval: ${range(calls)}. From ${basis}, which puts the repeats avoided at ${range(repeats)}.`),
    note(
      `If a wasted call costs ${plural(TOKENS_PER_WASTED_CALL, 'token')}, which is an assumption, it comes to ${range(tokens)} tokens.`,
    ),
  ];
}
