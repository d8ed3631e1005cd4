// Tells the user, once, that the agent keeps getting round a guard. No agent is told, since that would teach the way.
import { type Episode, problemOf } from '../../pain/episode.ts';
import type { PainTally } from '../../pain/ledger/tally.ts';
import { bypassSentence } from '../../pain/repairs/bypass.ts';
import { postNotice } from '../../remedies/inbox.ts';
import type { HookContext } from '../hook-context.ts';

/** Leaves the notice for the next start. */
export function reportBypasses(
  { project, claims, input, now }: HookContext,
  tally: PainTally,
  episodes: readonly Episode[],
): void {
  for (const episode of episodes.filter(({ bypass }) => bypass)) {
    const pain = tally.tables.pains.get(episode.pain);
    if (!pain?.bypass || pain.bypass.sessions < 2 || pain.status === 'dismissed') continue;
    if (claims.take(`bypass ${pain.id}`, input.session, now))
      postNotice(
        project,
        `${problemOf(pain)}. ${bypassSentence(pain.bypass)}. \`atlas why ${pain.id}\` shows how.`,
        now,
      );
  }
}
