import type { Finding } from '../../observe/event.ts';
import type { Detection, Moment, Timeline } from '../window.ts';

export function failedChecks(timeline: Timeline): Detection[] {
  // A run's one call is shared among its rules, and is free where another pain already pays for it.
  const share = (moment: Moment): number => (timeline.taken.has(moment) ? 0 : 1 / (moment.call.findings?.length ?? 1));
  // Editing and running the linter again is the same episode, so only a prompt ends it.
  return timeline
    .runs(timeline.moments, ({ call }) => call.findings?.map(({ rule }) => rule) ?? [], 'task')
    .map(({ key, moments }) => {
      const findings = moments.flatMap(({ call }) => call.findings ?? []);
      const { linter, message } = findings.find(({ rule }) => rule === key) as Finding;
      return {
        kind: 'failed-check',
        key,
        subject: { name: key, scope: linter, note: message },
        family: linter,
        level: 1,
        moments,
        wasted: moments.reduce((sum, moment) => sum + share(moment), 0),
      };
    });
}
