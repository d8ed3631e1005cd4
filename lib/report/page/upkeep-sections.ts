// The page's sections on the map's stale sections and on tickets.
import { PLAN_PATH } from '../../project/paths.ts';
import { CURE_WORDS, type TicketCure } from '../../remedies/tickets/overnight-plan.ts';
import { plural } from '../../util/text.ts';
import type { ProjectOverview } from '../overview.ts';
import { cappedList, html, type Markup, noData, note, plain, section, sentence, tag } from './markup.ts';

const SHOWN = 10;

export function staleSection({ staleSections }: ProjectOverview): Markup {
  return section(
    'Stale map sections',
    staleSections.length === 0
      ? note('No section of the architecture map is known to be stale.')
      : [
          note('The code that these parts of the architecture map describe has changed since they were written.'),
          cappedList(staleSections, SHOWN, 'atlas map check', (title) => html`<p>${plain(title)}</p>`),
        ],
  );
}

function cureText(cure: TicketCure): string {
  return cure === 'forge' ? '`atlas evolve`, which pays a model to draft and test a fix' : CURE_WORDS[cure];
}

export function ticketSection({ tickets, pains }: ProjectOverview): Markup {
  if (tickets.length === 0)
    return section(
      'Tickets',
      noData('A mistake gets a ticket when it keeps coming back, or when you correct the agent.'),
    );
  const problems = new Map(pains.map(({ id, problem }) => [id, problem]));
  const isClosed = ({ status }: (typeof tickets)[number]): boolean => status === 'DONE' || status === 'REJECTED';
  const open = tickets.filter((ticket) => !isClosed(ticket));
  return section(
    'Tickets',
    note(`${open.length} open, of ${plural(tickets.length, 'ticket')}. Each asks for a lasting fix.`),
    cappedList([...open, ...tickets.filter(isClosed)], SHOWN, PLAN_PATH, (ticket) => {
      const { number, pain, status, cure } = ticket;
      const problem = problems.get(pain ?? '') ?? 'Described in the plan, with no evidence on this machine';
      return html`<div><p>#${number} ${sentence(problem)} ${tag(status?.toLowerCase().replace('_', ' ') ?? 'no status')}</p>${cure && !isClosed(ticket) && note(`Cheapest cure: ${cureText(cure)}.`)}</div>`;
    }),
  );
}
