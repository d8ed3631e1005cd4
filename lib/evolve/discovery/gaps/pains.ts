// Finds open pains that recur, and that a skill could spare the whole team.

import { type Episode, isMinor, isSaying, problemOf } from '../../../pain/episode.ts';
import { PAIN_KINDS } from '../../../pain/kinds/table.ts';
import { costliestFirst, type Pain, remedyOf } from '../../../pain/ledger/tally.ts';
import type { Fix } from '../../../remedies/fixes/fix-log.ts';
import { lessonFor } from '../../../remedies/lessons/lesson.ts';
import type { LessonVerifier } from '../../../remedies/lessons/verify.ts';
import type { TrialRecord } from '../../../remedies/trials/trial-log.ts';
import { plural } from '../../../util/text.ts';
import { rubricOf } from '../../drafts/evidence.ts';
import { type GapLead, MIN_SESSIONS, sessionsIn } from './counting.ts';
import { walkthroughsOfPain } from './walkthroughs.ts';

/** What a pain's wasted calls count for: more if it outlived its lesson, and less if a line may still cure it. */
const WEIGHTS = { outlived: 3, untaught: 1, teachable: 0.25 };

/** Whether the agent had been given the pain's lesson when the episode struck. */
type WasTaught = (episode: Episode) => boolean;

export function taughtBy(trials: readonly TrialRecord[], fixes: readonly Fix[]): WasTaught {
  const shown = new Map(trials.flatMap((record) => (record.type === 'start' ? [[record.session, record.shown]] : [])));
  return ({ session, pain, at }) =>
    shown.get(session)?.includes(pain) || fixes.some((fix) => fix.at < at && fix.pains.includes(pain));
}

export function painLeads(
  pains: readonly Pain[],
  episodes: readonly Episode[],
  verify: LessonVerifier,
  wasTaught: WasTaught,
): GapLead[] {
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
    const wasted = own.reduce((sum, episode) => sum + episode.wasted, 0);
    const despiteLesson = sessionsIn(own.filter(wasTaught));
    const isTeachable = related.length === 0 && lessonFor(lead)?.hasRemedy;
    const state = despiteLesson >= MIN_SESSIONS ? 'outlived' : isTeachable ? 'teachable' : 'untaught';
    const notes = {
      outlived: `, and struck ${plural(despiteLesson, 'session')} that had its lesson.`,
      untaught: '.',
      teachable: '. It has a one-line lesson, which is cheaper than a skill.',
    };
    return {
      id: topic,
      kind: 'pain',
      topic: topicOf(lead, related),
      sightings: own.map(({ session, at, evidence }) => ({ session, at, example: evidence[0] })),
      pains: ids,
      worked: remedyOf(lead),
      saving: wasted * WEIGHTS[state],
      why: `It wasted ${plural(Math.round(wasted), 'call')}${notes[state]}`,
      walkthroughs: walkthroughsOfPain(own),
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
