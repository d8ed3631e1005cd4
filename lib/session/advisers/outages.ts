// Records outages, and tells the user of each once, in the next hook that the host waits for.

import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { Episode } from '../../pain/episode.ts';
import { readOutages, recordOutage } from '../../remedies/outages/outage.ts';
import { quoted } from '../../util/quoted.ts';
import type { HookContext } from '../hook-context.ts';

/** A marker file, so that a hook can see that there is nothing to announce without reading the outages. */
const MARKER = 'unannounced-outage';

export function recordOutages({ project }: HookContext, episodes: readonly Episode[]): void {
  for (const episode of episodes.filter(({ level }) => level === 4)) {
    recordOutage(project, episode);
    writeFileSync(project.local(MARKER), '');
  }
}

export function announceOutages({ host, project, claims, input, now }: HookContext): string | undefined {
  if (!existsSync(project.local(MARKER))) return undefined;
  rmSync(project.local(MARKER), { force: true });
  const channels = readOutages(project)
    .filter(({ isOver, pain, since }) => !isOver && claims.take(`outage ${pain} ${since}`, input.session, now))
    .map(({ channel }) => quoted(channel));
  if (channels.length === 0) return undefined;
  const command = host.words.hasOurCommands ? '`/atlas diagnose`' : '`atlas diagnose`, in a terminal,';
  return `Searches through ${channels.join(' and ')} keep failing. ${command} shows the evidence and your options.`;
}
