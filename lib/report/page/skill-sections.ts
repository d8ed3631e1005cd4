// The page's sections on skill discovery and on each skill's history.
import type { Decision } from '../../library/decisions.ts';
import type { ProjectOverview } from '../overview.ts';
import type { SkillTrail } from '../skill-trails.ts';
import { funnelChart } from './charts.ts';
import { cappedList, figuresTable, html, type Markup, noData, note, plain, section, sentence, tag } from './markup.ts';

const [CANDIDATES_SHOWN, SKILLS_SHOWN, DECISIONS_SHOWN] = [5, 12, 6];

export function funnelSection({ funnel, candidates }: ProjectOverview): Markup {
  if (candidates.length === 0)
    return section('Skill discovery', noData('`atlas skill-discovery-loop` has proposed no skill here.'));
  const rows = funnel.map(({ stage, count }) => [stage, count]);
  return section(
    'Skill discovery',
    html`<figure><figcaption>Candidate skills that reached each stage</figcaption>
${funnelChart(funnel)}${figuresTable(['Stage', 'Candidates'], rows)}</figure><h3>Latest candidates</h3>`,
    cappedList(
      candidates.toReversed(),
      CANDIDATES_SHOWN,
      'atlas skill-discovery-loop --status',
      ({ name, topic, result, detail }) =>
        html`<div><p><strong>${plain(name)}</strong> ${tag(result)}</p>${note(`For: ${topic}`)}${detail && note(detail)}</div>`,
    ),
  );
}

export function skillSection({ skills }: ProjectOverview): Markup {
  return section(
    "Each skill's trail",
    skills.length === 0
      ? noData('The skill store is empty.')
      : cappedList(skills, SKILLS_SHOWN, 'atlas skills log', trail),
  );
}

function trail({ name, status, decisions }: SkillTrail): Markup {
  return html`<div><p><strong>${plain(name)}</strong> ${tag(status ?? 'not in the store')}</p>${
    decisions.length === 0
      ? note('No decision is on record.')
      : cappedList(decisions.toReversed(), DECISIONS_SHOWN, 'atlas skills log', decisionText)
  }</div>`;
}

function decisionText({ at, action, from, to, reason, score }: Decision): Markup {
  const move = from && to && from !== to ? `, ${from} to ${to}` : '';
  return html`<div><p><span class="note">${plain(at.slice(0, 10))}</span> ${plain(action + move)}: ${sentence(reason)}</p>${score && note(score)}</div>`;
}
