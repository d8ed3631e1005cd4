// Finds open pains that recur, and that a skill could spare the whole team.

import { problemOf, quoted, remedyOf } from '../../../pain/describe.ts';
import type { Episode } from '../../../pain/episode.ts';
import { costliestFirst, type Pain } from '../../../pain/ledger/tally.ts';
import { lessonFor } from '../../../remedies/lessons/templates.ts';
import type { Verifier } from '../../../remedies/lessons/verify.ts';
import { isAbsolute } from '../../../util/portable-path.ts';
import { plural } from '../../../util/text.ts';
import { rubricOf } from '../../drafts/evidence.ts';
import { type GapLead, MIN_SESSIONS } from './counting.ts';

const RULES_NAMED = 3;

export function painLeads(pains: readonly Pain[], episodes: readonly Episode[], verify: Verifier): GapLead[] {
  const open = pains.filter((pain) => pain.status === 'open' && !isAboutOneMachine(pain)).sort(costliestFirst);
  const topics = new Set(open.filter(({ sessions }) => sessions >= MIN_SESSIONS).map(({ topic }) => topic));
  return [...topics].flatMap((topic): GapLead[] => {
    const [lead, ...related] = open.filter((pain) => pain.topic === topic && !verify(lessonFor(pain)?.checks ?? []));
    if (!lead || lead.sessions < MIN_SESSIONS) return [];
    const ids = [lead, ...related].map(({ id }) => id);
    const own = ids.flatMap((id) => episodes.filter(({ pain }) => pain === id));
    return [
      {
        id: topic,
        kind: 'pain',
        topic: topicOf(lead, related),
        sightings: own.map(({ session, evidence }) => ({ session, example: evidence[0] })),
        pains: ids,
        worked: remedyOf(lead, lead.fixes[0]),
        cost: own.reduce((sum, { wasted }) => sum + wasted, 0),
        rubric: rubricOf([lead, ...related], own),
      },
    ];
  });
}

function topicOf(lead: Pain, related: readonly Pain[]): string {
  const problem = problemOf({ kind: lead.kind, subject: { ...lead.subject, note: undefined } });
  if (related.length === 0) return problem;
  if (lead.kind !== 'failed-check') return `${problem}, with ${plural(related.length, 'related pain')}`;
  const rules = [lead, ...related].sort((a, b) => b.sessions - a.sessions).map(({ subject }) => quoted(subject.name));
  return `Keeps breaking ${rules.length} rules of ${lead.subject.scope}, most often ${rules.slice(0, RULES_NAMED).join(', ')}`;
}

/** Whether a pain depends on one machine: its programs, its shell, or paths outside the checkout. */
function isAboutOneMachine({ kind, subject: { name, cause } }: Pain): boolean {
  const isOutside = isAbsolute(name) || name.startsWith('~');
  if (kind === 'dead-path') return cause === 'wrong-root' || isOutside;
  if (kind === 'bad-command') return cause === 'unquoted' || isOutside || (cause === 'program' && !name.includes('/'));
  return kind === 'tool-fault';
}
