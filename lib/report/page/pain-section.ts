import { plural } from '../../util/text.ts';
import type { Overview } from '../overview.ts';
import type { PainReport } from '../pain-report.ts';
import { isRecurring, type Trend } from '../trend.ts';
import { costOf, painDetails, percent } from '../wording.ts';
import { painSparkline, trendChart } from './charts.ts';
import {
  type Content,
  cappedList,
  figuresTable,
  html,
  type Markup,
  noData,
  note,
  plain,
  section,
  sentence,
  tag,
} from './markup.ts';

const SHOWN = 10;
const PERIODS: Record<Trend['days'], string> = { 1: 'day', 7: 'week', 28: 'four weeks' };

export function painSection({ source, sessions, pains, trend }: Overview): Markup {
  const title = 'What keeps going wrong';
  if (pains.length === 0)
    return section(title, sessions === 0 ? noData('No session has been read.') : note('No mistake was found.'));
  const recurring = pains.filter(isRecurring);
  const single = pains.filter(({ sessions }) => sessions < 2);
  const misled = single.filter(({ causes }) => causes.length > 0);
  const once = single.length - misled.length;
  const command = source === 'scan' ? 'atlas scan --all' : 'atlas status --all';
  const hasTrend = trend.periods.length > 1;
  const peak = peakShare(trend, recurring.slice(0, SHOWN));
  return section(
    title,
    hasTrend ? trendFigure(trend) : note('No trend yet: that takes sessions on two or more days.'),
    recurring.length > 0 && [
      html`<h3>Repeated mistakes, costliest first</h3>`,
      hasTrend &&
        note(
          `The small bars show the share of sessions that each one struck, by ${PERIODS[trend.days]}. A full bar is ${percent(peak)}.`,
        ),
      cappedList(recurring, SHOWN, command, (pain) => [
        painText(pain),
        hasTrend && painSparkline(trend, pain.id, peak),
      ]),
    ],
    misled.length > 0 && [
      html`<h3>Seen once, and led to by your instructions</h3>`,
      cappedList(misled, SHOWN, command, painText),
    ],
    once > 0 && note(`${plural(once, 'mistake')} happened in one session only: see \`${command}\`.`),
  );
}

/** Finds the top of the scale that all sparklines share. Up to 100%, real pains would be too small to see. */
function peakShare({ periods }: Trend, pains: readonly PainReport[]): number {
  const shares = periods.flatMap(({ struck, sessions }) => pains.map(({ id }) => (struck[id] ?? 0) / (sessions || 1)));
  return Math.max(0.01, ...shares);
}

function trendFigure(trend: Trend): Content {
  const active = trend.periods.filter(({ sessions }) => sessions > 0);
  const sessions = active.reduce((sum, period) => sum + period.sessions, 0);
  const rows = active.map((period) => [
    period.start,
    period.sessions,
    ...[period.recurring, period.once].map((calls) => (calls / period.sessions).toFixed(2)),
  ]);
  return html`<figure><figcaption>Wasted calls per session, by ${PERIODS[trend.days]} (${plural(sessions, 'session')})
<span class="keys"><span class="key accent">repeated mistakes</span> <span class="key">one-off</span></span></figcaption>
${trendChart(trend)}${figuresTable(['From', 'Sessions', 'Repeated', 'One-off'], rows)}</figure>`;
}

function painText(pain: PainReport): Markup {
  return html`<div><p>${sentence(pain.problem)} ${pain.status !== 'open' && tag(pain.status)}</p>
${painDetails(pain).map((line) => note(line))}
<p class="note">${costOf(pain)} · <span class="whole">last on ${plain(pain.lastSeen.slice(0, 10))}</span> · ${plain(pain.id)}</p></div>`;
}
