// Whether the plan holds only what we wrote, so that deleting it loses nobody's notes.

import { problemOf } from '../../pain/episode.ts';
import { parseLedgerRecord } from '../../pain/ledger/records.ts';
import { memoryTables, PainTally, type TicketThreshold } from '../../pain/ledger/tally.ts';
import { forEachRecord } from '../../storage/read-lines.ts';
import { splitLines } from '../../util/markdown.ts';
import { isVaryingLine, withTicket } from './overnight-plan.ts';
import { composeTicket, TICKET_WORDING, type TicketWording } from './ticket-filer.ts';

/** Today's wording, and that of earlier releases, whose tickets are still in users' plans. */
const WORDINGS: TicketWording[] = [
  TICKET_WORDING,
  { problem: problemOf, evidence: (id) => `\`spiral-atlas why ${id}\`` },
];

/** Rebuilds each ticket from the ledger, as it was filed. A line that matches none was written by a person. */
export function isUntouchedPlan(plan: Buffer, ledgerFile: string, rule: TicketThreshold): boolean {
  const tally = new PainTally(memoryTables(), rule);
  const ours = new Set(['']);
  forEachRecord(ledgerFile, (value) => {
    const record = parseLedgerRecord(value);
    if (record?.type === 'ticket' && tally.painsOf(record.topic).some(({ status }) => status === 'open')) {
      for (const wording of WORDINGS) {
        const filed = withTicket(Buffer.alloc(0), composeTicket(record.number, record.topic, tally, wording));
        for (const line of splitLines(filed.toString('utf8'))) ours.add(line);
      }
    }
    if (record) tally.apply(record);
  });
  return splitLines(plan.toString('utf8')).every((line) => ours.has(line.trimEnd()) || isVaryingLine(line.trimEnd()));
}
