import type { Search } from '../../observe/event.ts';
import { type Detection, type Moment, type Timeline, turnsOf } from '../window.ts';

function faultsOf({ call }: Moment): Search[] {
  return call.searches?.filter(({ outcome }) => outcome === 'timeout' || outcome === 'crash') ?? [];
}

export function toolFaults(timeline: Timeline): Detection[] {
  const channelOf = (moment: Moment): string[] =>
    faultsOf(moment)
      .slice(0, 1)
      .map(({ channel }) => channel);
  return timeline.runs(timeline.free(), channelOf, 'task').flatMap(({ key, moments }): Detection[] => {
    const crashes = moments.filter((moment) => faultsOf(moment)[0]?.outcome === 'crash');
    // A local timeout only says that a search was too wide.
    const level = isDown(timeline, key, /^(?:mcp|web)/.test(key) ? moments : crashes)
      ? 4
      : turnsOf(moments).length > 1
        ? 2
        : 1;
    // A program that is not installed is a bad command, with a lesson, until the agent keeps depending on it.
    if (level < 4 && moments.every(({ call }) => call.refusal)) return [];
    return [
      {
        kind: 'tool-fault',
        key,
        subject: { name: key, cause: crashes.length > 0 ? 'crash' : 'timeout' },
        level,
        moments,
      },
    ];
  });
}

/** It broke several times running, with no answer in between. */
function isDown(timeline: Timeline, channel: string, crashes: readonly Moment[]): boolean {
  const answers = ({ call }: Moment): boolean =>
    call.searches?.some(
      (search) => search.channel === channel && (search.outcome === 'hit' || search.outcome === 'empty'),
    ) ?? false;
  let streak: Moment[] = [];
  return crashes.some((crash) => {
    const since = streak.at(-1)?.index ?? crash.index;
    streak = timeline.moments.slice(since, crash.index).some(answers) ? [crash] : [...streak, crash];
    return turnsOf(streak).length >= timeline.thresholds.channelDownFaults;
  });
}
