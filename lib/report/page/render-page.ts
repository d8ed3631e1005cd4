// Renders the report page. This file is the entry of its own bundle, which is loaded only to write a page.
import { plural } from '../../util/text.ts';
import { headlineOf } from '../headline.ts';
import type { Overview, ScanOverview } from '../overview.ts';
import { BACKTEST_HEADING, backtestLines, shortTime } from '../wording.ts';
import { costSection } from './cost-section.ts';
import { fixSection } from './fix-section.ts';
import { lessonSection } from './lesson-section.ts';
import { type Content, html, note, plain, section, sentence } from './markup.ts';
import { painSection } from './pain-section.ts';
import { funnelSection, skillSection } from './skill-sections.ts';
import { STYLE } from './style.ts';
import { staleSection, ticketSection } from './upkeep-sections.ts';

/** A content security policy, so that the browser runs and fetches nothing even if text gets through as markup. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const PROJECT_SECTIONS = [lessonSection, costSection, staleSection, ticketSection, funnelSection, skillSection];

export function renderPage(overview: Overview): string {
  const name = plain(overview.name, 80);
  const isScan = overview.source === 'scan';
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${overview.madeUp && 'Made up: '}${name} · spiral-atlas report</title>
<style>${STYLE}</style></head>
<body><header>
${overview.madeUp && html`<p class="made-up"><strong>This is made up.</strong> No real agent did any of it, and the figures say nothing of how well lessons work.</p>`}
<p class="note">${name} · spiral-atlas ${isScan ? 'scan' : 'report'} · ${shortTime(overview.at)}</p>
<h1>${headlineOf(overview)}</h1>
${!isScan && html`<p><strong>Next:</strong> ${sentence(overview.next)}</p>`}
${overview.skippedLines > 0 && note(`${plural(overview.skippedLines, 'line')} of evidence could not be read, so the figures may be too low.`)}
</header><main>
${painSection(overview)}${fixSection(overview)}${isScan ? scanSection(overview) : PROJECT_SECTIONS.map((render) => render(overview))}</main>
<footer>${note("Mistakes are counted from the agent's tool calls, with no model's judgement. This page quotes commands, paths and corrections. Known forms of secret are redacted, but read it before you forward it.")}</footer>
</body></html>
`.source;
}

function scanSection({ backtest }: ScanOverview): Content {
  return section(
    'What a scan can tell',
    backtest &&
      html`<p>${BACKTEST_HEADING}</p><ul class="rows">${backtestLines(backtest).map((line) => html`<li>${line}</li>`)}</ul>`,
    note(
      'A scan only reads past sessions, so it shows no saving. After `atlas init`, `atlas report` adds each lesson with and without, the cost, stale sections, tickets and skills.',
    ),
  );
}
