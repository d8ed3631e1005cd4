// Parses and edits overnight-plan.md. People edit it too, so we only append a ticket or change one line's value.
import type { KindDefinition } from '../../pain/kinds/definition.ts';
import { appendBlock, blocksOf, editLines, openFence, splitLines } from '../../util/markdown.ts';

const TICKET_STATUSES = ['PENDING', 'IN_PROGRESS', 'DONE', 'REJECTED'] as const;
export type TicketStatus = (typeof TICKET_STATUSES)[number];

export type TicketArtifact = ReturnType<KindDefinition['artifact']>;

/** Each cure as the plan words it. */
export const CURE_WORDS = {
  fix: '`atlas fix`, which costs nothing',
  remember: '`atlas remember "<text>"`, which costs nothing',
  rule: 'the rule that it has already',
  lesson: 'the lesson that it has already',
  none: 'to leave it, as its pain is gone',
  forge: 'forging, with `atlas evolve`',
} as const;
export type TicketCure = keyof typeof CURE_WORDS;

export interface Ticket {
  number: number;
  /** The zero-based line of the ticket's heading. */
  line?: number;
  /** Absent on a ticket that a person wrote. */
  pain?: string;
  topic?: string;
  /** Undefined when the line is missing or holds some other word. */
  status?: TicketStatus;
  statusLine?: number;
  countLine?: number;
  artifact?: TicketArtifact;
  /** The cure that the plan names, and its line. Absent once a person has reworded it. */
  cure?: { named: TicketCure; line: number };
}

export interface NewTicket {
  number: number;
  pain: string;
  topic: string;
  /** This field and those below are Markdown, with captured text already in code spans. */
  painPoint: string;
  /** The lines of the instruction files that name the thing. */
  causes?: string;
  count: string;
  artifact: TicketArtifact;
  constraints: string;
  cure?: TicketCure;
}

const PREAMBLE = [
  '# Overnight plan',
  '',
  'Pain that keeps coming back, filed by spiral-atlas. Each ticket is work for a session of its own.',
  'Edit freely, but keep the comment that ends a ticket: it ties the ticket to its evidence.',
  '',
  '<!-- atlas-plan: 1 -->',
];

const CAUSE_LABEL = '- **Named in**: ';
const CAUSE_VALUE = /^(?:`[^`]+:\d+`(?:, )?)+(?: and \d+ more)?$/;
const CURE_LABEL = '- **Cheapest cure**: ';
const COUNT_LABEL = '- **Cumulative count**: ';
const COUNT_VALUE = /^[\d,]+ episodes? in [\d,]+ sessions?$/;

const HEADING = /^evolution\s+ticket\s*#?\s*(\d{1,9})/i;
const IDENTITY = /^\s*<!--\s*pain:\s*([0-9a-f]+)(?:\s+topic:\s*([0-9a-f]+))?\s*-->\s*$/i;
const field = (name: string): RegExp =>
  new RegExp(String.raw`^(\s*(?:[-*+]\s+)?[*_]*${name}[*_]*\s*:[*_]*[ \t]*)`, 'i');
const STATUS = field('status');
const COUNT = field(String.raw`cumulative\s+count`);
const ARTIFACT = field(String.raw`expected\s+artifact`);
const CURE = field(String.raw`cheapest\s+cure`);
const STATUS_WORD = /pending|in[ _-]?progress|done|rejected/i;

export function parseTickets(plan: Buffer): Ticket[] {
  const tickets: Ticket[] = [];
  const open = (number: number, line?: number): Ticket => tickets[tickets.push({ number, line }) - 1] as Ticket;
  let current: Ticket | undefined;
  for (const { title, prose, line: heading } of blocksOf(splitLines(plan.toString('utf8')))) {
    const number = HEADING.exec(title.replace(/[*_~]/g, ''))?.[1];
    // A heading that somebody put inside a ticket does not end it; the closing comment does.
    if (number || current?.pain) current = undefined;
    if (number) current = open(Number(number), heading);
    for (const { line, text } of prose) {
      const identity = IDENTITY.exec(text);
      if (identity && (!current || current.pain)) current = open(0);
      if (!current) continue;
      if (identity) {
        current.pain = identity[1]?.toLowerCase();
        current.topic = (identity[2] ?? identity[1])?.toLowerCase();
      }
      if (COUNT.test(text)) current.countLine ??= line;
      if (ARTIFACT.test(text)) current.artifact ??= artifactIn(text.replace(ARTIFACT, ''));
      const named = cureIn(text);
      if (named) current.cure ??= { named, line };
      if (STATUS.test(text) && current.statusLine === undefined) {
        current.statusLine = line;
        current.status = statusIn(text.replace(STATUS, ''));
      }
    }
  }
  return tickets;
}

/** The text after a label such as "Constraints", up to the next bullet. Empty where the ticket has no such label. */
export function fieldOfTicket(plan: Buffer, { line }: Ticket, name: string): string {
  const lines = line === undefined ? [] : splitLines(plan.toString('utf8')).slice(line + 1);
  const label = field(name.replaceAll(' ', '\\s+'));
  const at = lines.findIndex(
    (text) => label.test(text) || /^#+\W*evolution\s+ticket/i.test(text) || IDENTITY.test(text),
  );
  if (!label.test(lines[at] ?? '')) return '';
  const end = lines.findIndex((text, next) => next > at && !/^\s+\S/.test(text));
  return lines
    .slice(at, end === -1 ? undefined : end)
    .join(' ')
    .replace(label, '');
}

/** One more than the highest ticket number. It searches the text, since parsing a long plan is slow for a hook. */
export function nextTicketNumber(plan: Buffer): number {
  const headings = plan.toString('latin1').match(/^[^a-z\d\n]{0,16}evolution\s+ticket[\s*_~#]*\d{1,9}/gim) ?? [];
  return headings.reduce((highest, text) => Math.max(highest, Number(text.replace(/\D+/, ''))), 0) + 1;
}

export function artifactIn(value: string): TicketArtifact {
  return /^\W*(?:index|map)/i.test(value) ? 'Index update' : /^\W*tool/i.test(value) ? 'Tool' : 'Skill';
}

function cureIn(line: string): TicketCure | undefined {
  if (!CURE.test(line)) return undefined;
  const value = line.replace(CURE, '').trim();
  return (Object.keys(CURE_WORDS) as TicketCure[]).find((cure) => CURE_WORDS[cure] === value);
}

function statusIn(value: string): TicketStatus | undefined {
  const word = new RegExp(`^\\W*(${STATUS_WORD.source})`, 'i').exec(value)?.[1]?.toUpperCase();
  return word?.startsWith('IN') ? 'IN_PROGRESS' : TICKET_STATUSES.find((status) => status === word);
}

export function withTicket(plan: Buffer, ticket: NewTicket): Buffer {
  const { number, pain, topic } = ticket;
  return appendBlock(plan.length === 0 ? appendBlock(plan, PREAMBLE) : withFenceClosed(plan), [
    `## Evolution Ticket #${number}`,
    '',
    `- **Pain point**: ${ticket.painPoint}`,
    ...(ticket.causes ? [CAUSE_LABEL + ticket.causes] : []),
    '- **Pain level**: L3',
    COUNT_LABEL + ticket.count,
    `- **Expected artifact**: ${ticket.artifact}`,
    `- **Constraints**: ${ticket.constraints}`,
    '- **Collaborators**: skill-creator, tdd-workflow, skill-judge',
    '- **Status**: PENDING',
    ...(ticket.cure ? [CURE_LABEL + CURE_WORDS[ticket.cure]] : []),
    '',
    `<!-- pain: ${pain}${topic === pain ? '' : ` topic: ${topic}`} -->`,
  ]);
}

/** Closes a code fence that somebody left open, since a ticket appended inside it would never be read. */
function withFenceClosed(plan: Buffer): Buffer {
  const fence = openFence(splitLines(plan.toString('utf8')));
  return fence ? appendBlock(plan, [fence]) : plan;
}

/** Whether this is a line that the ledger cannot rebuild (the causes, count, status or cure), with nothing added. */
export function isVaryingLine(line: string): boolean {
  if (line.startsWith(CAUSE_LABEL)) return CAUSE_VALUE.test(line.slice(CAUSE_LABEL.length));
  const isCount = line.startsWith(COUNT_LABEL) && COUNT_VALUE.test(line.slice(COUNT_LABEL.length));
  return isCount || cureIn(line) !== undefined || TICKET_STATUSES.some((status) => line === `- **Status**: ${status}`);
}

/** Replaces the figures on a topic's tickets, and keeps whatever was typed after them. */
export function withCount(plan: Buffer, topic: string, count: string): Buffer {
  const replaceFigures = (value: string): string =>
    /^\d/.test(value) ? value.replace(/^\d(?:,?\d)*(?: episodes? in [\d,]+ sessions?)?/i, count) : `${count} ${value}`;
  return parseTickets(plan)
    .filter((ticket) => ticket.topic === topic)
    .reduce((edited, { countLine }) => withValue(edited, countLine, COUNT, replaceFigures), plan);
}

export function withTicketStatus(plan: Buffer, { statusLine }: Ticket, status: TicketStatus): Buffer {
  return withValue(plan, statusLine, STATUS, (value) => value.replace(STATUS_WORD, status));
}

export function withCure(plan: Buffer, ticket: Ticket, cure: TicketCure): Buffer {
  return withValue(plan, ticket.cure?.line, CURE, () => CURE_WORDS[cure]);
}

function withValue(plan: Buffer, line: number | undefined, label: RegExp, change: (value: string) => string): Buffer {
  const edit = (text: string): string => {
    const prefix = label.exec(text)?.[1];
    return prefix === undefined ? text : prefix + change(text.slice(prefix.length));
  };
  return line === undefined ? plan : editLines(plan, new Map([[line, edit]]));
}
