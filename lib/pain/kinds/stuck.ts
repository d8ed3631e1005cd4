import { stuckKey } from '../episode.ts';
import { type Detection, lastOf, type Moment, type Timeline } from '../window.ts';

export function stuckCommands(timeline: Timeline): Detection[] {
  // Any other call that may have changed something starts the count afresh.
  const keys = new Map<Moment, string[]>();
  let changes = 0;
  let lastChange: string | undefined;
  for (const moment of timeline.moments) {
    const { effect, failure, searches } = moment.call;
    if (effect && (failure === undefined || failure !== lastChange)) [changes, lastChange] = [changes + 1, failure];
    const foundNothing = searches?.every(({ outcome }) => outcome === 'empty');
    if (failure && !foundNothing) keys.set(moment, [`${changes} ${failure}`]);
  }
  return timeline
    .runs(timeline.free(), (moment) => keys.get(moment) ?? [])
    .filter(({ moments }) => timeline.reaches(moments, timeline.thresholds.stuckFailures))
    .map(({ moments }) => {
      const { stuckId, summary = '' } = lastOf(moments).call;
      const key = stuckKey(summary, stuckId);
      return { kind: 'stuck', key, subject: { name: summary }, level: 2, moments, wasted: moments.length - 1 };
    });
}
