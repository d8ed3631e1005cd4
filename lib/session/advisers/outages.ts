// Telling the user of an outage, once. Only a hook that the host waits for can reach them.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { quoted } from '../../pain/describe.ts';
import type { Episode } from '../../pain/episode.ts';
import type { HookContext } from '../hook-context.ts';

/** Lets a hook see that there is nothing to announce without loading the rest. */
const MARKER = 'unannounced-outage';

export async function diagnoseOutages({ project }: HookContext, episodes: readonly Episode[]): Promise<void> {
  for (const episode of episodes) {
    if (episode.level !== 4) continue;
    const { recordOutage } = await import('../../remedies/outages/outage.ts');
    recordOutage(project, episode);
    writeFileSync(project.local(MARKER), '');
  }
}

export async function announceOutages({ project, claims, input, now }: HookContext): Promise<string | undefined> {
  if (!existsSync(project.local(MARKER))) return undefined;
  rmSync(project.local(MARKER), { force: true });
  const { readOutages } = await import('../../remedies/outages/outage.ts');
  const channels = readOutages(project)
    .filter(({ isOver, pain, since }) => !isOver && claims.take(`outage ${pain} ${since}`, input.session, now))
    .map(({ channel }) => quoted(channel));
  if (channels.length === 0) return undefined;
  return `Searches through ${channels.join(' and ')} keep failing. \`/atlas diagnose\` shows the evidence and your options.`;
}
