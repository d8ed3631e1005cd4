// Lessons and their trials as `--json` shows them. Fields may be added, never removed or changed.

import { LESSON_SESSIONS, type Pain } from '../pain/ledger/tally.ts';
import type { Project } from '../project/project.ts';
import { chooseLessons } from '../remedies/lessons/choose-brief.ts';
import { lessonSentence } from '../remedies/lessons/lesson.ts';
import { lessonStatusOf, type Retirement } from '../remedies/lessons/lesson-status.ts';
import type { ProjectEvidence } from '../remedies/lessons/read-evidence.ts';
import { type RememberedRule, rememberedRules } from '../remedies/remember.ts';
import type { TrialArms } from '../remedies/trials/summary.ts';
import { trialLog } from '../remedies/trials/trial-log.ts';
import { pooledArms, type TrialVerdict, trialVerdictOf } from '../remedies/trials/verdict.ts';
import { differenceInterval, type HitCount, type Interval, rateInterval, Z_95 } from '../util/statistics.ts';

export interface ArmReport extends HitCount {
  rate: number | null;
  interval: Interval;
}

export interface TrialReport {
  shown: ArmReport;
  withheld: ArmReport;
  /** The withheld rate less the shown one. Null until both arms have a session. */
  difference: { estimate: number; interval: Interval } | null;
  verdict: TrialVerdict;
}

export interface LessonReport {
  id: string;
  text: string;
  /** The rule's number, if the lesson is a rule. */
  rule: number | null;
  /** A machine's lesson serves all of the user's projects. */
  scope: 'repository' | 'machine';
  /** The instruction file that holds a remembered rule. Such a rule is always active, and never in the brief. */
  file: string | null;
  /** A `waiting` lesson still holds, but is not worth a place in the brief. A `waiting` rule does not fit. */
  state: 'active' | 'waiting' | 'retired';
  retirement: Retirement | null;
  confidence: number;
  confirmations: number;
  contradictions: number;
  /** The tokens that showing the lesson is expected to save in one session. */
  expectedSaving: number;
  trial: TrialReport;
}

export interface InjectedTotals {
  characters: number;
  sessions: number;
}

export function reportTrial(arms: TrialArms): TrialReport {
  const { shown, withheld } = arms;
  const arm = (count: HitCount): ArmReport => ({
    ...count,
    rate: count.n > 0 ? count.hits / count.n : null,
    interval: rateInterval(count, Z_95),
  });
  const estimate = withheld.hits / withheld.n - shown.hits / shown.n;
  return {
    shown: arm(shown),
    withheld: arm(withheld),
    difference: Number.isNaN(estimate) ? null : { estimate, interval: differenceInterval(withheld, shown, Z_95) },
    verdict: trialVerdictOf(arms),
  };
}

function reportRemembered({ id, text, file }: RememberedRule): LessonReport {
  return {
    ...{ id, text, rule: null, scope: file.owner === 'user' ? 'machine' : 'repository', file: file.name },
    ...{ state: 'active', retirement: null, confidence: 1, confirmations: 1, contradictions: 0, expectedSaving: 0 },
    trial: reportTrial(pooledArms([])),
  };
}

export function reportLessons(
  project: Project,
  evidence: ProjectEvidence,
  pains: readonly Pain[],
): { lessons: LessonReport[]; trials: TrialReport; injected: InjectedTotals } {
  const { trials, rules, config, machine } = evidence;
  const chosen = new Set(chooseLessons(evidence, config.brief.maxCharacters).map(({ lesson }) => lesson.id));
  const recurring = pains.filter(({ sessions }) => sessions >= LESSON_SESSIONS);
  const ids = new Set([...rules, ...recurring, ...(machine?.tables.pains.values() ?? [])].map(({ id }) => id));
  const lessons = [...ids]
    .flatMap((id) => lessonStatusOf(id, evidence) ?? [])
    .map(
      ({ lesson, rule, retirement, confidence, confirmations, contradictions, expectedSaving }): LessonReport => ({
        id: lesson.id,
        text: lessonSentence([lesson]),
        rule: rule?.number ?? null,
        scope: lesson.isForMachine ? 'machine' : 'repository',
        file: null,
        state: retirement ? 'retired' : chosen.has(lesson.id) ? 'active' : 'waiting',
        retirement: retirement ?? null,
        confidence,
        confirmations,
        contradictions,
        expectedSaving: Math.round(expectedSaving),
        trial: reportTrial(trials.lessons[lesson.id] ?? pooledArms([])),
      }),
    );
  const order = ({ state }: LessonReport): number => ['active', 'waiting', 'retired'].indexOf(state);
  const injections = trialLog(project)
    .read()
    .filter((record) => record.type === 'injected');
  return {
    lessons: [
      ...rememberedRules(evidence.instructions?.all() ?? []).map(reportRemembered),
      ...lessons.sort((a, b) => order(a) - order(b) || b.expectedSaving - a.expectedSaving),
    ],
    trials: reportTrial(pooledArms(Object.values(trials.lessons))),
    injected: {
      characters: injections.reduce((sum, { characters }) => sum + characters, 0),
      sessions: new Set(injections.map(({ session }) => session)).size,
    },
  };
}
