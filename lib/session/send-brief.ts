// Gives a starting agent its brief, and finds the known fix for a failure. remedies/lessons/ chooses the lessons.

import type { Episode } from '../pain/episode.ts';
import { PAIN_KINDS } from '../pain/kinds/table.ts';
import { readMachineTally } from '../pain/ledger/machine-log.ts';
import { LESSON_SESSIONS, type PainTally } from '../pain/ledger/tally.ts';
import { bestEffort } from '../project/diagnostics/faults.ts';
import { type CureFinder, cureFinder } from '../remedies/fixes/in-force.ts';
import { Instructions } from '../remedies/instructions/instruction-files.ts';
import { briefText, chooseLessons } from '../remedies/lessons/choose-brief.ts';
import { type LessonEvidence, type LessonStatus, lessonStatusOf } from '../remedies/lessons/lesson-status.ts';
import { verifierFor } from '../remedies/lessons/verify.ts';
import { emptySummary, storedSummary } from '../remedies/trials/summary.ts';
import { isWithheld, trialLog } from '../remedies/trials/trial-log.ts';
import { type CanaryOffers, offeredLines } from './advisers/canary-offers.ts';
import type { HookContext } from './hook-context.ts';

function evidenceFor(context: HookContext, tally: PainTally): LessonEvidence {
  const { project, config } = context;
  return {
    tally,
    host: context.host.name,
    machine: bestEffort(context, readMachineTally),
    config,
    trials: bestEffort(context, () => storedSummary(project, tally)) ?? emptySummary(),
    rules: context.rules().rules,
    verify: verifierFor(project.checkout.root),
  };
}

export function lessonsFor(context: HookContext, tally: PainTally, { room }: CanaryOffers): LessonStatus[] {
  const { project, input } = context;
  const findCure = cureFinder(project, input.skipsInstructions ? undefined : new Instructions(project));
  const curedBy: CureFinder = (pain) => bestEffort(context, () => findCure(pain));
  return chooseLessons({ ...evidenceFor(context, tally), curedBy }, room);
}

/**
 * Builds the brief's text, and enters a new session in the lessons' trial. Some lessons, but no rules, are withheld at
 * random. Nothing takes their place, so the trial's two arms differ by chance alone. The draw needs no stored state, so
 * a session keeps its arm even if it cannot be entered.
 */
export function briefFrom(context: HookContext, chosen: readonly LessonStatus[], offers: CanaryOffers): string {
  const { project, config, claims, input, now } = context;
  const onTrial = chosen.filter(({ rule }) => !rule).map(({ lesson }) => lesson.id);
  const withheld = onTrial.filter((id) => isWithheld(id, input.session, config.trials.withhold));
  const isSession = input.job === 'session-start';
  // Whether this is the session's first start. Undefined where the claim could not be stored.
  const isFirst = isSession && bestEffort(context, () => claims.take(startClaim(input.session), input.session, now));
  // Only a new session enters the trial. A continued one may itself have caused one of the lessons.
  if (isFirst && !input.continues) {
    const shown = onTrial.filter((id) => !withheld.includes(id));
    const start = {
      type: 'start',
      session: input.session,
      at: now.toISOString(),
      shown,
      withheld,
      live: true,
    } as const;
    bestEffort(context, () => trialLog(project).append([start]));
  }
  // A resumed session still has its brief.
  if (input.continues === 'resumed' && isFirst === false) return '';
  const lessons = briefText(chosen.map(({ lesson }) => lesson).filter(({ id }) => !withheld.includes(id)));
  // Canaries are offered one at a time, so that a failure to store one's draw leaves out only that one.
  const canaries = [...offers.lines].flatMap(
    (offer) =>
      bestEffort(context, () => offeredLines(context, { ...offers, lines: new Map([offer]) }, isFirst === true)) ?? [],
  );
  return [lessons, ...canaries].filter(Boolean).join('\n');
}

export function startClaim(session: string): string {
  return `trial ${session}`;
}

/** Finds the lessons that fix these episodes. Withheld ones count too, since the trial has its answer by now. */
export function knownFixes(context: HookContext, tally: PainTally, episodes: readonly Episode[]): LessonStatus[] {
  const isKnown = ({ pain, kind }: Episode): boolean =>
    PAIN_KINDS[kind].lesson?.isKnownFix === true &&
    ((tally.tables.pains.get(pain)?.sessions ?? 0) > LESSON_SESSIONS ||
      context.rules().rules.some(({ id }) => id === pain));
  return episodes.filter(isKnown).flatMap(({ pain }) => {
    const status = lessonStatusOf(pain, evidenceFor(context, tally));
    return status?.lesson.hasRemedy && !status.retirement ? [status] : [];
  });
}
