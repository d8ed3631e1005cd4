import type { ObservedSearch } from '../../observe/event.ts';
import { quoted } from '../../util/quoted.ts';
import { type IndexedCall, lastOf, type Timeline, turnsOf } from '../timeline.ts';
import type { Detection, KindDefinition } from './definition.ts';

export const toolFaultKind: KindDefinition = {
  detect: detectToolFaults,
  sharesCalls: false,
  keyType: 'other',
  problem: ({ name, cause }) => `Searches through ${quoted(name)} ${cause === 'timeout' ? 'timed out' : 'broke down'}`,
  lesson: null,
  artifact: () => 'Tool',
  rubric: null,
  hostPart: ({ name }) => (/^(?:mcp|web)/.test(name) ? 'tools' : undefined),
  isAboutOneMachine: () => true,
};

function faultOf({ searches }: IndexedCall): ObservedSearch | undefined {
  return searches?.find(({ outcome }) => outcome === 'timeout' || outcome === 'crash');
}

function detectToolFaults(timeline: Timeline): Detection[] {
  return faultRuns(timeline).flatMap(({ key, calls }) => {
    const crashes = calls.filter((call) => faultOf(call)?.outcome === 'crash');
    // Timeouts show that a channel is down only if it is remote. A local timeout says that a search was too wide.
    const isDown = isChannelDown(timeline, key, /^(?:mcp|web)/.test(key) ? calls : crashes);
    // A program that is not installed is left to `bad-command`, which has a lesson, until the channel counts as down.
    if (!isDown && calls.every((call) => call.refusal)) return [];
    const level = isDown ? 4 : turnsOf(calls).length > 1 ? 2 : 1;
    return { key, subject: { name: key, cause: crashes.length > 0 ? 'crash' : 'timeout' }, level, calls };
  });
}

/** Groups each channel's faults. A prompt does not end a run, and nor does any gap in which the channel gave no answer. */
function faultRuns(timeline: Timeline): { key: string; calls: IndexedCall[] }[] {
  const runs: { key: string; calls: IndexedCall[] }[] = [];
  for (const call of timeline.unclaimed()) {
    const key = faultOf(call)?.channel;
    if (key === undefined) continue;
    const open = runs.findLast((run) => run.key === key);
    const last = open && lastOf(open.calls);
    const goesOn =
      last && (call.turn - last.turn < timeline.thresholds.window || !answeredBetween(timeline, key, last, call));
    if (goesOn) open.calls.push(call);
    else runs.push({ key, calls: [call] });
  }
  return runs;
}

function answeredBetween(timeline: Timeline, channel: string, from: IndexedCall, to: IndexedCall): boolean {
  const answers = ({ searches = [] }: IndexedCall): boolean =>
    searches.some((search) => search.channel === channel && (search.outcome === 'hit' || search.outcome === 'empty'));
  return timeline.calls.slice(from.index, to.index).some(answers);
}

/** Whether the channel failed in several turns running, with no answer in between. */
function isChannelDown(timeline: Timeline, channel: string, faults: readonly IndexedCall[]): boolean {
  let streak: IndexedCall[] = [];
  return faults.some((fault) => {
    streak = answeredBetween(timeline, channel, streak.at(-1) ?? fault, fault) ? [fault] : [...streak, fault];
    return turnsOf(streak).length >= timeline.thresholds.channelDownFaults;
  });
}
