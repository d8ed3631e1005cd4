import { quoted } from '../../util/quoted.ts';
import type { KindDefinition } from './definition.ts';

export const staleReadKind: KindDefinition = {
  detect: (timeline) =>
    timeline
      .runs(timeline.calls, (call) => call.staleSections ?? [], 'task')
      .map(({ key, calls }) => ({ key, subject: { name: key }, level: 2, calls, wasted: 0 })),
  sharesCalls: true,
  keyType: 'section',
  problem: ({ name }) => `Read the map section ${quoted(name)} after its sources had changed`,
  lesson: null,
  artifact: () => 'Index update',
  rubric: null,
  isUnseenInRuns: true,
  isAboutOneMachine: () => false,
  // Where the stale tags are kept out of the map's file, the transcript does not show them.
  isOnlySeenLive: true,
};
