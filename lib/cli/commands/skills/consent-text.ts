import { outboundRequestText, type Permits } from '../../../sources/permits.ts';
import { withoutEscapes } from '../../../util/text.ts';

/** Lists the requests that were not sent for lack of approval, and says how to approve them. */
export function refusalLines({ refused, allId }: Pick<Permits, 'refused' | 'allId'>): string[] {
  if (refused.length === 0) return [];
  return [
    'Nothing was sent to these, since you have not approved it:',
    ...refused.map(({ outbound, id }) => `  ${id}  ${withoutEscapes(outboundRequestText(outbound))}`),
    `Run \`atlas approve <id>\` at a terminal, or type /atlas approve <id> in Claude Code${allId ? `; ${allId} approves them all` : ''}. Then run this again.`,
  ];
}

export function unapprovedLines(
  { id, summary }: { id: string; summary: string },
  deed: 'installed' | 'sent',
): string[] {
  return [
    `Nothing was ${deed}, since you have not approved it:`,
    `  ${id}  ${summary}`,
    `Run \`atlas approve ${id}\` at a terminal, or type /atlas approve ${id} in Claude Code. Then run this again.`,
  ];
}
