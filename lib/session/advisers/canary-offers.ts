// A canary's line in the brief.

import { drawArm, wasOffered } from '../../remedies/canaries/arms.ts';
import { type Canary, canariesOnOffer } from '../../remedies/canaries/store.ts';
import { isOverdue } from '../../remedies/canaries/verdict.ts';
import { objectionTo } from '../../remedies/lessons/tokens.ts';
import { capture } from '../../util/redact.ts';
import type { HookContext } from '../hook-context.ts';

const DESCRIPTION_LIMIT = 170;

export interface Offers {
  lines: Map<Canary, string>;
  /** What the lines leave of the brief. Lessons get the same room in both arms, which then differ by the line alone. */
  room: number;
}

/** A model wrote the description, so it is checked like any sentence that is put before later agents. */
function lineFor({ name, description }: Canary): string {
  const checked = capture(description, DESCRIPTION_LIMIT);
  const when = checked === '' || objectionTo(description) || objectionTo(checked) ? '' : ` (${checked})`;
  return `spiral-atlas: the skill ${name} is on trial${when}. If it fits the task, load it with \`spiral-atlas canary ${name}\`.`;
}

/** One that does not fit sits this session out, in neither arm. */
export function offersFor({ project, config, now }: HookContext): Offers {
  const offers: Offers = { lines: new Map(), room: config.brief.maxCharacters };
  for (const canary of canariesOnOffer(project)) {
    const line = lineFor(canary);
    if (canary.failedBecause || isOverdue(canary, now.getTime()) || line.length >= offers.room) continue;
    offers.lines.set(canary, line);
    offers.room -= line.length + '\n'.length;
  }
  return offers;
}

/** A session's first start draws its arm. Its subagents and later starts look that up. */
export function offeredLines({ project, input, now }: HookContext, { lines }: Offers, isFirst: boolean): string[] {
  const isShown = (canary: Canary): boolean =>
    isFirst
      ? drawArm(project, canary, input.session, now) === 'shown'
      : wasOffered(project, canary.name, input.session);
  return [...lines].flatMap(([canary, line]) => (isShown(canary) ? line : []));
}
