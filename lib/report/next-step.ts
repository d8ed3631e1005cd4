// Picks the next step that `atlas status` advises: first what is broken, then what waits, then what would help.

import type { WorkLog } from '../evolve/loop/work-log.ts';
import { PLAN_PATH } from '../project/paths.ts';
import type { Ticket } from '../remedies/tickets/overnight-plan.ts';
import { plural } from '../util/text.ts';
import type { PainReport } from './pain-report.ts';
import type { ProjectStatus } from './status-json.ts';

/** The facts that the advice needs, beyond those that `atlas status` shows. */
interface NextStepFacts {
  lacksHooks: boolean;
  /** Whether the hooks are failing by `doctor`'s own test, so that it is advised only when it has something to say. */
  isFailing: boolean;
  tickets: readonly Ticket[];
  /** The work logs of `atlas evolve`, one for each round on a ticket. */
  rounds: readonly WorkLog[];
  /** The name of the discovery candidate with this work log, if it waits for a sign-off. */
  unsignedName(logId: string): string | undefined;
}

type Known = Omit<ProjectStatus, 'next'>;

export function nextStep(status: Known, circumstances: NextStepFacts): string {
  const { participation, lastHook, staleSections, pains, outages, candidates } = status;
  const untrue = status.fixes.find((fix) => fix.untrue);
  if (untrue) return `Run \`atlas fix --undo ${untrue.pains[0]}\`: a line that it wrote is no longer true.`;
  if (participation === 'paused') return 'Run `atlas resume` to go on recording.';
  if (participation !== 'on') return 'Run `atlas init` to opt this project in.';
  // A clone takes part through the committed settings, whether or not its user has the hooks.
  if (circumstances.lacksHooks) return 'Run `atlas init`: no hooks are registered on this machine.';
  if (circumstances.isFailing) return 'Run `atlas doctor` to see what went wrong in the hooks.';
  if (outages.length > 0) return 'Run `atlas diagnose`: a search channel is down.';
  const work =
    waitingStep(status, circumstances) ??
    begunStep(circumstances) ??
    fixStep(pains.filter((pain) => !needsForging(pain, status))) ??
    ticketStep(status, circumstances) ??
    fixStep(pains);
  if (work) return work;
  if (staleSections.length > 0) return 'Run `atlas map check` to see the stale sections.';
  const halted = candidates.find(({ result }) => result === 'blocked' || result === 'unfinished');
  if (halted) return `Run \`atlas skill-discovery-loop --resume ${halted.name}\` to move that candidate on.`;
  if (!lastHook) return 'Start a Claude Code session in this project.';
  const recurring = pains.find(({ status, sessions, minor }) => status === 'open' && sessions > 1 && !minor);
  return recurring ? `Run \`atlas why ${recurring.id}\` to see the costliest pain.` : 'Nothing needs doing.';
}

function isRoundOf({ topic, number }: Ticket, work: string): boolean {
  return work.startsWith(`ticket-${topic ?? `n${number}`}-`);
}

function waitingStep({ waiting: [stopped] }: Known, { tickets, unsignedName }: NextStepFacts): string | undefined {
  if (!stopped) return undefined;
  if (stopped.reason === 'unsafe') {
    const ticket = tickets.find((one) => one.status === 'IN_PROGRESS' && isRoundOf(one, stopped.name));
    if (ticket) return `Run \`atlas evolve ${ticket.number}\`: its fix passed the gate, and waits for your approval.`;
    const unsigned = unsignedName(stopped.name);
    if (unsigned)
      return `Run \`atlas skill-discovery-loop --approve ${unsigned}\` to review that skill and sign it off.`;
  }
  return `Run \`atlas loop show ${stopped.name}\`: that work has stopped and waits for you.`;
}

function begunStep({ tickets }: NextStepFacts): string | undefined {
  const begun = tickets.find(({ status }) => status === 'IN_PROGRESS');
  return begun && `Ticket #${begun.number} is in progress. \`atlas evolve ${begun.number}\` goes on with it.`;
}

/** Whether a line will not do for the pain, as when it came back while its lesson was shown. */
function needsForging({ id }: PainReport, { tickets }: Known): boolean {
  return tickets.some(({ pain, cure }) => pain === id && cure === 'forge');
}

/** Advises `atlas fix`, if it has something to cure. It goes before `atlas evolve`, which costs dollars. */
export function fixStep(pains: readonly PainReport[]): string | undefined {
  const count = pains.filter((pain) => pain.fixable).length;
  if (count === 0) return undefined;
  return `Run \`atlas fix\`: it has a cure for ${plural(count, 'pain')}, and asks before each change.`;
}

/** Advises on the first ticket that forging or a remembered rule is the cheapest cure for. */
function ticketStep({ pains, tickets: reported }: Known, { tickets, rounds }: NextStepFacts): string | undefined {
  const wasTried = (ticket: Ticket): boolean => rounds.some(({ id, isDone }) => isDone && isRoundOf(ticket, id));
  const cureOf = (ticket: Ticket) => reported[tickets.indexOf(ticket)]?.cure;
  const pending = tickets.filter(
    (one) => one.status === 'PENDING' && (cureOf(one) === 'forge' || cureOf(one) === 'remember'),
  );
  const ticket = pending.find((one) => !wasTried(one)) ?? pending[0];
  if (!ticket) return undefined;
  const pain = pains.find(({ status, ticket: number }) => status === 'open' && number === ticket.number);
  const read = `Read ticket #${ticket.number} in ${PLAN_PATH}.`;
  if (cureOf(ticket) === 'remember') return `${read} \`atlas remember "<text>"\` makes it a rule.`;
  if (pain && wasTried(ticket)) return `${read} \`atlas heal ${pain.id}\` answers it with a rule.`;
  const free = pain?.fixable ? ' `atlas fix` is free to try first.' : '';
  return `${read} \`atlas evolve ${ticket.number}\` ${wasTried(ticket) ? 'tries it again' : 'has a model draft and test a fix'}.${free}`;
}
