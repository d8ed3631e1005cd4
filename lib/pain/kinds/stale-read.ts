import type { Detection, Timeline } from '../window.ts';

export function staleReads(timeline: Timeline): Detection[] {
  return timeline
    .runs(timeline.moments, ({ call }) => call.staleSections ?? [], 'task')
    .map(({ key, moments }) => ({ kind: 'stale-read', key, subject: { name: key }, level: 2, moments, wasted: 0 }));
}
