// Writes the one-sentence summary at the top of the report.
import { plural } from '../util/text.ts';
import type { Overview } from './overview.ts';
import { isRecurring } from './trend.ts';
import { byHost, percent } from './wording.ts';

export function headlineOf(overview: Overview): string {
  if (overview.sessions === 0) return 'There are no sessions to report on yet.';
  const sessions = plural(overview.sessions, 'session') + (overview.source === 'scan' ? byHost(overview) : '');
  const recurring = overview.pains.filter(isRecurring);
  if (recurring.length === 0) return `In ${sessions}, no mistake came back in a second session.`;
  const wasted = Math.round(recurring.reduce((sum, pain) => sum + pain.wasted, 0));
  return `In ${sessions}, the agent repeated ${plural(recurring.length, 'mistake')} and wasted ${plural(wasted, 'tool call')} on ${recurring.length === 1 ? 'it' : 'them'}${trialClause(overview)}.`;
}

function trialClause(overview: Overview): string {
  if (overview.source === 'scan') return '';
  const { shown, withheld, verdict } = overview.trials;
  if (shown.n + withheld.n === 0) return '';
  if (verdict === 'too-early') return '; it is too early to tell whether the lessons help';
  if (verdict === 'does-not-help') return '; the lessons did not help';
  return `; with its lesson a mistake came back ${percent(shown.rate ?? 0)} of the time, and without it ${percent(withheld.rate ?? 0)}`;
}
