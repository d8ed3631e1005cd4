// Draws the report's SVG charts with Observable Plot. They get numbers, dates and our labels, never captured text.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import type { FunnelStage } from '../funnel.ts';
import type { TrialReport } from '../lessons.ts';
import type { Period, Trend } from '../trend.ts';
import { percent } from '../wording.ts';
import { html, Markup } from './markup.ts';

const [WIDE, NARROW] = [760, 320];
/** CSS variables of the page, so that a chart follows its colour scheme. */
const [ACCENT, NEUTRAL] = ['var(--accent)', 'var(--neutral)'];
const { document } = parseHTML('<!doctype html><html></html>');

function draw(label: string, options: Plot.PlotOptions): Markup {
  const svg = Plot.plot({ ...options, document, className: 'chart', ariaLabel: label });
  // Removes the style element that Plot repeats in every chart. The page's stylesheet has the rules.
  svg.querySelector('style')?.remove();
  svg.setAttribute('role', 'img');
  return new Markup(svg.outerHTML);
}

/** Draws a wide and a narrow version for CSS to choose from. A wide chart scaled to a phone would be unreadable. */
function atBothWidths(label: string, options: (width: number) => Plot.PlotOptions): Markup {
  const at = (width: number): Markup => draw(label, { width, ...options(width) });
  return html`<div class="wide">${at(WIDE)}</div><div class="narrow">${at(NARROW)}</div>`;
}

function shortDay(day: string): string {
  return new Date(day).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });
}

export function trendChart({ periods }: Trend): Markup {
  const active = periods.filter(({ sessions }) => sessions > 0);
  const starts = periods.map(({ start }) => start);
  const recurring = (period: Period): number => period.recurring / period.sessions;
  const all = (period: Period): number => (period.recurring + period.once) / period.sessions;
  return atBothWidths('Wasted calls per session, over time. A table follows.', (width) => {
    const every = Math.ceil(starts.length / Math.floor(width / 75));
    return {
      height: 200,
      marginLeft: 34,
      marginTop: 12,
      x: {
        type: 'band',
        domain: starts,
        ticks: starts.filter((_, at) => at % every === 0),
        tickFormat: shortDay,
        label: null,
        // More padding when there are few periods, or their bars would be very wide.
        padding: starts.length < 5 ? 0.6 : 0.25,
      },
      y: { domain: [0, Math.max(0.1, ...active.map(all))], nice: true, grid: true, ticks: 4, tickSize: 0, label: null },
      marks: [
        Plot.barY(active, { x: 'start', y1: recurring, y2: all, fill: NEUTRAL, insetBottom: 1 }),
        Plot.barY(active, { x: 'start', y1: 0, y2: recurring, fill: ACCENT }),
        Plot.ruleY([0], { stroke: NEUTRAL }),
      ],
    };
  });
}

/** Draws the share of each period's sessions that had this pain. `peak` is the share that fills a bar. */
export function painSparkline({ periods }: Trend, pain: string, peak: number): Markup {
  const active = periods.filter(({ sessions }) => sessions > 0);
  const struck = (period: Period): number => period.struck[pain] ?? 0;
  const figures = active.map((period) => `${shortDay(period.start)}, ${struck(period)} of ${period.sessions}`);
  return draw(`Sessions that it struck: ${figures.join('; ')}.`, {
    ...{ width: 130, height: 34, margin: 1, axis: null },
    x: { type: 'band', domain: periods.map(({ start }) => start), padding: 0.2 },
    y: { domain: [0, peak] },
    marks: [
      Plot.barY(active, { x: 'start', y: peak, fill: 'var(--panel)' }),
      Plot.barY(active, { x: 'start', y: (period: Period) => struck(period) / period.sessions, fill: ACCENT }),
    ],
  });
}

/** Draws a pain's rate with and without its lesson. An arm with no sessions has no rate, and gets no mark. */
export function trialChart({ shown, withheld }: TrialReport): Markup {
  const arms = [
    { name: 'With', colour: ACCENT, ...shown },
    { name: 'Without', colour: NEUTRAL, ...withheld },
  ];
  const known = arms.filter(({ n }) => n > 0).map((arm) => ({ ...arm, low: arm.interval[0], high: arm.interval[1] }));
  return draw('How often the mistake came back, with and without. The figures stand beside it.', {
    ...{ width: NARROW, height: 68, marginLeft: 60, marginRight: 20, marginTop: 0, marginBottom: 22 },
    x: { domain: [0, 1], ticks: [0, 0.5, 1], tickFormat: percent, tickSize: 0, grid: true, label: null },
    y: { domain: arms.map(({ name }) => name), tickSize: 0, tickPadding: 8, label: null },
    color: { type: 'identity' },
    marks: [
      Plot.ruleY(known, { y: 'name', x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 2 }),
      Plot.dot(known, { y: 'name', x: 'rate', fill: 'colour', r: 4.5 }),
    ],
  });
}

export function funnelChart(stages: readonly FunnelStage[]): Markup {
  return atBothWidths('Candidates that reached each stage. A table follows.', () => ({
    ...{ height: 28 * stages.length, marginLeft: 124, marginRight: 44, marginTop: 0, marginBottom: 0 },
    x: { axis: null },
    y: { domain: stages.map(({ stage }) => stage), tickSize: 0, label: null, padding: 0.3 },
    marks: [
      Plot.barX(stages, { y: 'stage', x: 'count', fill: ACCENT }),
      Plot.text(stages, { y: 'stage', x: 'count', text: 'count', textAnchor: 'start', dx: 6 }),
    ],
  }));
}
