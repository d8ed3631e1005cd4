import { quoted } from '../../util/quoted.ts';
import { endingOf } from '../repairs/find-repair.ts';
import { type IndexedCall, lastOf, type Timeline } from '../timeline.ts';
import type { Detection, KindDefinition } from './definition.ts';

export const stuckKind: KindDefinition = {
  detect: detectStuckCommands,
  sharesCalls: false,
  keyType: 'other',
  idInKey: (key) => / \[pain ([\da-f]{10})\]$/.exec(key)?.[1],
  problem: ({ name }) => `Reran ${quoted(name)} with nothing changed, and it failed the same way`,
  lesson: null,
  artifact: () => 'Tool',
  rubric: null,
  mayComeFromSandbox: true,
  isAboutOneMachine: () => false,
};

function detectStuckCommands(timeline: Timeline): Detection[] {
  // Equal failures are counted together until some other call may have changed a file.
  const keys = new Map<IndexedCall, string[]>();
  let changes = 0;
  let lastChange: string | undefined;
  for (const call of timeline.calls) {
    const { effect, failure, searches } = call;
    if (effect && (failure === undefined || failure !== lastChange)) [changes, lastChange] = [changes + 1, failure];
    const foundNothing = searches?.every(({ outcome }) => outcome === 'empty');
    if (failure && !foundNothing) keys.set(call, [`${changes} ${failure}`]);
  }
  return (
    timeline
      .runs(timeline.unclaimed(), (call) => keys.get(call) ?? [])
      .filter(({ calls }) => timeline.recursInWindow(calls, timeline.thresholds.stuckFailures))
      // A failure that was repaired in the end has a lesson to give, which a later kind keeps.
      .filter(({ calls }) => !endingOf(calls, timeline).fix)
      .map(({ calls }) => {
        const { stuckId, summary = '' } = lastOf(calls);
        // Where the summary leaves values out, the key ends in the id of the whole command.
        const key = stuckId ? `${summary} [pain ${stuckId}]` : summary;
        return { key, subject: { name: summary }, level: 2, calls, wasted: calls.length - 1 };
      })
  );
}
