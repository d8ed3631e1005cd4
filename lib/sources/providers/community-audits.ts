// Marks skills from any publisher as needing review, and adds the results of their security audits.
import * as z from 'zod/mini';
import { optionalIfValid } from '../../util/lenient-schemas.ts';
import { plural } from '../../util/text.ts';
import { isRepository } from '../github-location.ts';
import type { SourceOffer } from '../source.ts';
import type { SourceClient } from '../source-client.ts';

const rating = optionalIfValid(z.object({ risk: z.enum(['safe', 'low', 'medium', 'high', 'critical']) }));
const auditsSchema = z.record(
  z.string(),
  optionalIfValid(z.object({ ath: rating, snyk: rating, socket: optionalIfValid(z.object({ alerts: z.int() })) })),
);

/** The address of the audit service. skills.sh serves audits from www.skills.sh, and any other index serves its own. */
export function auditAddress(index: string): string {
  return index.replace(/^https:\/\/skills\.sh(?=\/|$)/, 'https://www.skills.sh');
}

async function auditOf(client: SourceClient, { name, publisher, url }: SourceOffer): Promise<string> {
  if (!isRepository(publisher)) return 'no audit';
  const slug = url?.split('/').at(-1) || name;
  const address = client.url('tele/audit', { source: publisher, skills: slug }, auditAddress(client.address));
  const audits = await client.attempt(
    () => client.json(address, auditsSchema),
    (why) => client.notes.add(`audits could not be checked: ${why}`),
  );
  if (!audits) return 'its audit could not be checked';
  const { ath, snyk, socket } = audits[slug] ?? {};
  const verdicts = [
    ath && `ath ${ath.risk}`,
    snyk && `snyk ${snyk.risk}`,
    socket && `socket ${plural(socket.alerts, 'alert')}`,
  ].filter(Boolean);
  return verdicts.length > 0 ? `audit: ${verdicts.join(', ')}` : 'no audit';
}

export function asCommunitySkills(client: SourceClient, offers: readonly SourceOffer[]): Promise<SourceOffer[]> {
  return Promise.all(
    offers.map(async (offer): Promise<SourceOffer> => {
      const notes = [...(offer.notes ?? []), await auditOf(client, offer)];
      return { ...offer, source: 'community', trust: 'unreviewed', notes };
    }),
  );
}
