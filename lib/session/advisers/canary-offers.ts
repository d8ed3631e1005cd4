// Builds the lines of the brief that offer canary skills to a session.

import { drawArm, wasOffered } from '../../remedies/canaries/arms.ts';
import { type Canary, canariesOnOffer } from '../../remedies/canaries/store.ts';
import { isOverdue } from '../../remedies/canaries/verdict.ts';
import { unsafeTextReason } from '../../remedies/rules/unsafe-text.ts';
import { toStorableText } from '../../util/redact.ts';
import type { HookContext } from '../hook-context.ts';

const DESCRIPTION_LIMIT = 170;

export interface CanaryOffers {
  lines: Map<Canary, string>;
  /** The characters left for lessons. It is the same whether a line is shown or withheld, to keep the trial fair. */
  room: number;
}

/** Builds a canary's line. A model wrote the description, so it is left out unless it passes the safety check. */
function lineFor({ name, description }: Canary): string {
  const checked = toStorableText(description, DESCRIPTION_LIMIT);
  const when = checked === '' || unsafeTextReason(description) || unsafeTextReason(checked) ? '' : ` (${checked})`;
  return `spiral-atlas: the skill ${name} is on trial${when}. If it fits the task, load it with \`spiral-atlas canary ${name}\`.`;
}

/** Builds the line of each running canary. One whose line does not fit in the brief skips this session. */
export function canaryOffersFor({ project, config, now }: HookContext): CanaryOffers {
  const offers: CanaryOffers = { lines: new Map(), room: config.brief.maxCharacters };
  for (const canary of canariesOnOffer(project)) {
    const line = lineFor(canary);
    if (canary.failedBecause || isOverdue(canary, now.getTime()) || line.length >= offers.room) continue;
    offers.lines.set(canary, line);
    offers.room -= line.length + '\n'.length;
  }
  return offers;
}

/** The lines that this session is shown. Its first start draws by chance; subagents and later starts reuse the draw. */
export function offeredLines(
  { project, input, now }: HookContext,
  { lines }: CanaryOffers,
  isFirst: boolean,
): string[] {
  const isShown = (canary: Canary): boolean =>
    isFirst
      ? drawArm(project, canary, input.session, now) === 'shown'
      : wasOffered(project, canary.name, input.session);
  return [...lines].flatMap(([canary, line]) => (isShown(canary) ? line : []));
}
