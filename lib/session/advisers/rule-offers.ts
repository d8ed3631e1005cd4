// Tells the user, once, that they have said the same thing in two sessions, and how to make it a rule.
import type { PainTally } from '../../pain/ledger/tally.ts';
import { areAlike } from '../../pain/sayings/alike.ts';
import { Instructions } from '../../remedies/instructions/instruction-files.ts';
import { rememberedRules } from '../../remedies/remember.ts';
import { type RuleOffer, ruleOffers } from '../../remedies/rule-offers.ts';
import { readCache, writeCache } from '../../storage/files.ts';
import { codeSpan } from '../../util/markdown.ts';
import type { HookContext } from '../hook-context.ts';

const OFFERED_FILE = 'offered-rules.json';
/** Any others wait for a later start. */
const MAX_OFFERS_AT_ONCE = 2;
const MAX_PAINS_LISTED = 2000;

/** The pains whose rule has been offered. */
interface Offered {
  v: 1;
  pains: string[];
}

/** The sentences for the user at a start. Empty where nobody would see them, so that the offer is not used up. */
export function offerRules(context: HookContext): string {
  const { host, project, input, ledger, claims, now } = context;
  if (host.isHeadless(input) || input.continues === 'compacted') return '';
  const found = ledger.tryReadTotals((tally) => {
    const repeated = tally.repeatedSayings();
    const stored = repeated.length > 0 ? readCache<Offered>(project.local(OFFERED_FILE))?.pains : undefined;
    const offered = new Set(Array.isArray(stored) ? stored : []);
    const unoffered = repeated.filter((id) => !offered.has(id));
    return { offered, offers: offersAround(tally, unoffered) };
  });
  if (!found || found.offers.length === 0) return '';

  const rules = rememberedRules(new Instructions(project, { reader: host.instructions }).atStart());
  const isNew = ({ pains, text }: RuleOffer): boolean =>
    !pains.some((id) => found.offered.has(id)) && !rules.some((rule) => areAlike(rule.text, text));
  const due = found.offers.filter(isNew).slice(0, MAX_OFFERS_AT_ONCE);
  const settled = found.offers.filter((offer) => due.includes(offer) || !isNew(offer)).flatMap(({ pains }) => pains);
  const pains = [...new Set([...found.offered, ...settled])].slice(-MAX_PAINS_LISTED);
  writeCache(project.local(OFFERED_FILE), { v: 1, pains } satisfies Offered);
  // Of two sessions that start at once, only one gets the claim.
  return due
    .filter(({ id }) => claims.take(`rule offer ${id}`, input.session, now))
    .map((offer) => sentencesFor(offer, host.words.hasOurCommands))
    .join(' ');
}

/** The offers that these pains are part of. */
function offersAround(tally: PainTally, ids: readonly string[]): RuleOffer[] {
  const sayings = ids.flatMap((id) => tally.tables.pains.get(id)?.sayings ?? []);
  const texts = new Set(sayings.map(({ text }) => text));
  return ruleOffers(new Set([...texts].flatMap((text) => tally.painsAlike(text))));
}

function sentencesFor({ id, text, sessions }: RuleOffer, hasOurCommands: boolean): string {
  if (!hasOurCommands)
    return `You have said this in ${sessions} sessions: ${codeSpan(text)}. \`atlas fix ${id}\`, in a terminal, makes it a rule.`;
  const command = codeSpan(`/atlas remember ${text}`);
  return `You have said the same thing in ${sessions} sessions. ${command} makes it a rule, as does \`atlas fix ${id}\` in a terminal.`;
}
