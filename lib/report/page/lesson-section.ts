import type { LessonReport, TrialReport } from '../lessons.ts';
import type { ProjectOverview } from '../overview.ts';
import { armText, differenceText, TRIAL_VERDICT_TEXT } from '../wording.ts';
import { trialChart } from './charts.ts';
import { type Content, cappedList, html, type Markup, noData, note, section, sentence, tag } from './markup.ts';

const SHOWN = 12;

const isTried = ({ shown, withheld }: TrialReport): boolean => shown.n + withheld.n > 0;

export function lessonSection({ lessons, trials }: ProjectOverview): Markup {
  const title = 'Do the lessons help?';
  if (lessons.length === 0 && !isTried(trials))
    return section(title, noData('A mistake becomes a lesson once two sessions have made it.'));
  const remembered = lessons.filter(({ file }) => file !== null);
  const triedFirst = lessons
    .filter(({ file }) => file === null)
    .toSorted((a, b) => Number(isTried(b.trial)) - Number(isTried(a.trial)));
  return section(
    title,
    note(
      'A lesson is one line that the agent is told as it starts. Each is withheld from some sessions at random. A dot is how often the mistake came back, and its line is the 95% interval. A verdict takes more certainty than that, since the question is asked again after every session.',
    ),
    isTried(trials) &&
      html`<div class="pooled">${trialRow(html`<strong>All lessons together</strong>`, trials, 'A session counts once for each lesson.')}</div>`,
    cappedList(triedFirst, SHOWN, 'atlas lessons', (lesson) =>
      trialRow(sentence(lesson.text), lesson.trial, stateOf(lesson)),
    ),
    remembered.length > 0 && [
      html`<h3>Your own rules, from <code>atlas remember</code></h3>`,
      cappedList(
        remembered,
        SHOWN,
        'atlas lessons',
        ({ text, file }) => html`<div><p>${sentence(text)}</p>${note(`In ${file}, and never withheld.`)}</div>`,
      ),
    ],
  );
}

function stateOf({ state, retirement, rule }: LessonReport): string {
  if (retirement) return `${retirement.cause === 'fixed' ? 'No longer needed' : 'Retired'}: ${retirement.detail}.`;
  if (state === 'waiting') return 'Not told at present: it would not save enough.';
  return rule === null ? '' : 'A rule, which is never withheld.';
}

function trialRow(name: Markup, trial: TrialReport, remark: string): Content {
  const figures = isTried(trial)
    ? [`With: ${armText(trial.shown)}`, `Without: ${armText(trial.withheld)}`]
    : ['No data: it has not been on trial.'];
  const lines = [...figures, trial.difference && `Difference: ${differenceText(trial.difference)}`, remark];
  return [
    html`<div><p>${name} ${isTried(trial) && tag(TRIAL_VERDICT_TEXT[trial.verdict])}</p>${lines.map((line) => line && note(line))}</div>`,
    isTried(trial) && trialChart(trial),
  ];
}
