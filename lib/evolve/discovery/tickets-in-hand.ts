// Keeps a ticket from being forged while a candidate or a playbook deals with its topic.

import type { Project } from '../../project/project.ts';
import type { Ticket } from '../../remedies/tickets/overnight-plan.ts';
import type { Clock } from '../../util/time.ts';
import { DiscoveryCandidate } from './candidate.ts';
import { livePlaybooks } from './playbooks/live-playbooks.ts';

/** Returns a function that says what has a pending ticket's topic in hand, and how to free it. Undefined if nothing has. */
export function ticketHolder(project: Project, clock: Clock): (ticket: Ticket) => string | undefined {
  const holders = [
    ...DiscoveryCandidate.all(project, clock)
      .filter(({ isInHand }) => isInHand)
      .map(({ origin: { gap }, label }) => ({
        ids: [gap.id, ...gap.pains],
        text: `The discovery loop has its topic in hand. To forge it anyway, run \`atlas skill-discovery-loop --abandon ${label}\` first.`,
      })),
    ...livePlaybooks(project).map(({ gap, pains, skill }) => ({
      ids: [gap, ...pains],
      text: `The playbook ${skill} covers its topic. To forge it anyway, run \`atlas skills deprecate ${skill}\` first.`,
    })),
  ];
  return ({ status, topic = '', pain = '' }) =>
    status === 'PENDING' ? holders.find(({ ids }) => ids.includes(topic) || ids.includes(pain))?.text : undefined;
}
