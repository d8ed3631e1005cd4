// Finds open pains that recur, and that a skill could spare the whole team.

import { type Episode, isMinor, isSaying, problemOf } from '../../../pain/episode.ts';
import { PAIN_KINDS } from '../../../pain/kinds/table.ts';
import { costliestFirst, type Pain, remedyOf } from '../../../pain/ledger/tally.ts';
import { lessonFor } from '../../../remedies/lessons/lesson.ts';
import type { LessonVerifier } from '../../../remedies/lessons/verify.ts';
import { plural } from '../../../util/text.ts';
import { rubricOf } from '../../drafts/evidence.ts';
import { type GapLead, MIN_SESSIONS } from './counting.ts';

export function painLeads(pains: readonly Pain[], episodes: readonly Episode[], verify: LessonVerifier): GapLead[] {
  const open = pains
    .filter(({ status, kind, subject }) => status === 'open' && !PAIN_KINDS[kind].isAboutOneMachine(subject))
    .filter((pain) => !isMinor(pain) && !isSaying(pain) && !lessonFor(pain)?.isForMachine)
    .sort(costliestFirst);
  const topics = new Set(open.filter(({ sessions }) => sessions >= MIN_SESSIONS).map(({ topic }) => topic));
  return [...topics].flatMap((topic): GapLead | [] => {
    const [lead, ...related] = open.filter((pain) => pain.topic === topic && !verify(lessonFor(pain)?.checks ?? []));
    if (!lead || lead.sessions < MIN_SESSIONS) return [];
    const ids = [lead, ...related].map(({ id }) => id);
    const own = ids.flatMap((id) => episodes.filter(({ pain }) => pain === id));
    return {
      id: topic,
      kind: 'pain',
      topic: topicOf(lead, related),
      sightings: own.map(({ session, evidence }) => ({ session, example: evidence[0] })),
      pains: ids,
      worked: remedyOf(lead),
      cost: own.reduce((sum, { wasted }) => sum + wasted, 0),
      rubric: rubricOf([lead, ...related], own),
    };
  });
}

function topicOf(lead: Pain, related: readonly Pain[]): string {
  const problem = problemOf({ kind: lead.kind, subject: { ...lead.subject, note: undefined } });
  if (related.length === 0) return problem;
  const subjects = [lead, ...related].sort((a, b) => b.sessions - a.sessions).map(({ subject }) => subject);
  return (
    PAIN_KINDS[lead.kind].familyProblem?.(subjects) ?? `${problem}, with ${plural(related.length, 'related pain')}`
  );
}
