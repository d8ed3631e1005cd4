// What a starting agent is told, and the fix that comes with a known failure.
import { isoTime } from '../base/time.ts';
import type { Episode } from '../pain/episode.ts';
import { LESSON_SESSIONS, type Tally } from '../pain/tally.ts';
import { type Offers, offeredLines } from './canary/offer.ts';
import type { HookContext } from './hook-context.ts';
import { briefText, chooseLessons } from './lessons/brief.ts';
import { sentenceOf } from './lessons/lesson.ts';
import { type Evidence, type Standing, standingOf } from './lessons/standing.ts';
import { verifierFor } from './lessons/verify.ts';
import { storedSummary } from './trials/summary.ts';
import { isWithheld, logTrials } from './trials/trial-log.ts';

function evidenceFor(context: HookContext, tally: Tally): Evidence {
  const { project, config } = context;
  return {
    tally,
    config,
    trials: storedSummary(project),
    rules: context.rules().rules,
    verify: verifierFor(project.checkout.root),
  };
}

export function lessonsFor(context: HookContext, tally: Tally, { room }: Offers): Standing[] {
  return chooseLessons(evidenceFor(context, tally), room);
}

/**
 * Lessons are chosen before any is withheld, and no other takes a withheld one's place, so the two arms differ by
 * chance alone. A rule has been adopted, and is never withheld.
 */
export function briefFrom(context: HookContext, chosen: readonly Standing[], offers: Offers): string {
  const { project, config, claims, input, now } = context;
  const onTrial = chosen.filter(({ rule }) => !rule).map(({ lesson }) => lesson.id);
  const withheld = onTrial.filter((id) => isWithheld(id, input.session, config.trials.withhold));
  // Only the first start enters the trial: a lesson learnt later may owe its place to this very session.
  const isFirst = input.event === 'SessionStart' && claims.take(startClaim(input.session), input.session, now);
  if (isFirst) {
    const shown = onTrial.filter((id) => !withheld.includes(id));
    logTrials(project, [{ type: 'start', session: input.session, at: isoTime(now), shown, withheld }]);
  }
  // A resumed session still has its brief.
  if (input.isResumed && !isFirst) return '';
  const lessons = briefText(chosen.map(({ lesson }) => lesson).filter(({ id }) => !withheld.includes(id)));
  return [lessons, ...offeredLines(context, offers, isFirst)].filter(Boolean).join('\n');
}

export function startClaim(session: string): string {
  return `trial ${session}`;
}

/** Given in both arms: the trial counts whether the pain struck, and by now it has. */
export function knownFixes(context: HookContext, tally: Tally, episodes: readonly Episode[]): Standing[] {
  const isKnown = ({ pain, kind }: Episode): boolean =>
    (kind === 'dead-path' || kind === 'bad-command') &&
    ((tally.tables.pains.get(pain)?.sessions ?? 0) > LESSON_SESSIONS ||
      context.rules().rules.some(({ id }) => id === pain));
  return episodes.filter(isKnown).flatMap(({ pain }) => {
    const standing = standingOf(pain, evidenceFor(context, tally));
    return standing?.lesson.hasRemedy && !standing.retirement ? [standing] : [];
  });
}

export function fixText({ lesson }: Standing): string {
  return `Known here: ${sentenceOf([lesson])}`;
}
