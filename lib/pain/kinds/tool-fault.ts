import type { ObservedSearch } from '../../observe/event.ts';
import { quoted } from '../../util/quoted.ts';
import { type IndexedCall, type Timeline, turnsOf } from '../timeline.ts';
import type { Detection, KindDefinition } from './definition.ts';

export const toolFaultKind: KindDefinition = {
  detect: detectToolFaults,
  sharesCalls: false,
  keyType: 'other',
  problem: ({ name, cause }) => `Searches through ${quoted(name)} ${cause === 'timeout' ? 'timed out' : 'broke down'}`,
  lesson: null,
  artifact: () => 'Tool',
  rubric: null,
  isAboutOneMachine: () => true,
};

function faultOf({ searches }: IndexedCall): ObservedSearch | undefined {
  return searches?.find(({ outcome }) => outcome === 'timeout' || outcome === 'crash');
}

function detectToolFaults(timeline: Timeline): Detection[] {
  const channelOf = (call: IndexedCall): string[] => [faultOf(call)?.channel ?? []].flat();
  return timeline.runs(timeline.unclaimed(), channelOf, 'task').flatMap(({ key, calls }) => {
    const crashes = calls.filter((call) => faultOf(call)?.outcome === 'crash');
    // Timeouts show that a channel is down only if it is remote. A local timeout says that a search was too wide.
    const isDown = isChannelDown(timeline, key, /^(?:mcp|web)/.test(key) ? calls : crashes);
    // A program that is not installed is left to `bad-command`, which has a lesson, until the channel counts as down.
    if (!isDown && calls.every((call) => call.refusal)) return [];
    const level = isDown ? 4 : turnsOf(calls).length > 1 ? 2 : 1;
    return { key, subject: { name: key, cause: crashes.length > 0 ? 'crash' : 'timeout' }, level, calls };
  });
}

/** Whether the channel failed in several turns running, with no answer in between. */
function isChannelDown(timeline: Timeline, channel: string, faults: readonly IndexedCall[]): boolean {
  const answers = ({ searches = [] }: IndexedCall): boolean =>
    searches.some((search) => search.channel === channel && (search.outcome === 'hit' || search.outcome === 'empty'));
  let streak: IndexedCall[] = [];
  return faults.some((fault) => {
    const since = streak.at(-1)?.index ?? fault.index;
    streak = timeline.calls.slice(since, fault.index).some(answers) ? [fault] : [...streak, fault];
    return turnsOf(streak).length >= timeline.thresholds.channelDownFaults;
  });
}
