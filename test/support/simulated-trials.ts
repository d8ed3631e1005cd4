// A made-up project in which the truth is known: how often each pain strikes, and how much of it a lesson prevents.
// Only the agent is simulated. Learning, choosing, withholding, adding up and judging are the product's own code.

import { painId } from '../../lib/pain/episode.ts';
import { memoryTables, PainTally } from '../../lib/pain/ledger/tally.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { chooseLessons } from '../../lib/remedies/lessons/choose-brief.ts';
import { lessonStatusOf } from '../../lib/remedies/lessons/lesson-status.ts';
import { emptySummary, summariseTrials } from '../../lib/remedies/trials/summary.ts';
import { isWithheld } from '../../lib/remedies/trials/trial-log.ts';
import { pooledArms, trialVerdictOf } from '../../lib/remedies/trials/verdict.ts';
import { reportTrial } from '../../lib/report/lessons.ts';
import { seededRandom } from './random.ts';

const DEFAULTS = defaultConfig();

const times = [];
/** Half-hour steps, kept because writing a time is the slowest part of a simulated session. */
function timeAt(step) {
  times[step] ??= new Date(Date.UTC(2026, 0, 1, 0, 30 * step)).toISOString();
  return times[step];
}

const MIXED = [
  { rate: 0.3, cut: 0.8 },
  { rate: 0.25, cut: 0 },
  { rate: 0.2, cut: 0.5 },
  { rate: 0.1, cut: 1 },
  { rate: 0.05, cut: 0.3 },
];

/** Projects with five lessons of different base rates and effects. */
export const MIXED_PROJECTS = {
  'sessions are alike': { pains: MIXED },
  'a third of sessions have all the pain': { pains: MIXED, proneShare: 1 / 3 },
  'lessons enter at different times': { pains: MIXED.map((pain, at) => ({ ...pain, from: 30 * (4 - at) })) },
};

/**
 * A pain strikes `rate` of the sessions numbered `from` up to `until`, at a cost of `wasted` calls, and its lesson
 * prevents `cut` of that. All pain falls on `proneShare` of the sessions, which ties the pains of one session together.
 * The product reviews its trials after every session; a larger `reviewEvery` keeps one brief for that many, for speed.
 */
export class SimulatedProject {
  sessions = 0;
  #tally = new PainTally(memoryTables(), DEFAULTS.tickets);
  #records = [];
  #summary = emptySummary();
  #chosen = [];
  #random;
  #proneShare;
  #reviewEvery;

  constructor(seed, { pains, proneShare = 1, reviewEvery = 10 }) {
    this.#random = seededRandom(seed);
    this.#proneShare = proneShare;
    this.#reviewEvery = reviewEvery;
    this.pains = pains.map((pain, at) => ({
      ...{ from: 0, until: Infinity, wasted: 1, ...pain },
      path: `src/old${at}.ts`,
      id: painId('dead-path', `src/old${at}.ts`),
      // What really happened, for the product's figures to be held against.
      arms: { shown: { hits: 0, n: 0 }, withheld: { hits: 0, n: 0 } },
      preventable: 0,
      unaidedSinceLast: 0,
    }));
  }

  /** Until it has had this many sessions, or `isDone` says so after one. */
  runTo(sessions, isDone = () => false) {
    while (this.sessions < sessions) {
      this.#runSession();
      if (++this.sessions % this.#reviewEvery === 0) this.#review();
      if (isDone(this)) break;
    }
    return this;
  }

  isChosen({ id }) {
    return this.#chosen.includes(id);
  }

  /** Why its lesson is retired, if it is. */
  retirementOf({ id }) {
    return lessonStatusOf(id, this.#evidence())?.retirement?.cause;
  }

  /** As `atlas status` reports it at the last review. */
  pooledTrial() {
    return reportTrial(pooledArms(Object.values(this.#summary.lessons)));
  }

  /** The verdict on all its lessons as it would be now, without waiting for a review. */
  verdict() {
    return trialVerdictOf(pooledArms(this.pains.map(({ arms }) => arms)));
  }

  /** By how much a lesson lowered the chance of its pain, averaged over each lesson's sessions on trial. */
  trueEffect() {
    const { shown, withheld } = pooledArms(this.pains.map(({ arms }) => arms));
    return this.pains.reduce((sum, { preventable }) => sum + preventable, 0) / (shown.n + withheld.n);
  }

  #evidence() {
    return { tally: this.#tally, trials: this.#summary, rules: [], verify: () => undefined, config: DEFAULTS };
  }

  #review() {
    this.#summary = summariseTrials(this.#records, this.#tally);
    this.#chosen = chooseLessons(this.#evidence(), DEFAULTS.brief.maxCharacters).map(({ lesson }) => lesson.id);
  }

  #runSession() {
    const session = this.#random.id();
    const [startedAt, at] = [timeAt(2 * this.sessions), timeAt(2 * this.sessions + 1)];
    const withheld = this.#chosen.filter((id) => isWithheld(id, session, DEFAULTS.trials.withhold));
    const shown = this.#chosen.filter((id) => !withheld.includes(id));
    const proneness = this.#random.chance(this.#proneShare) ? 1 / this.#proneShare : 0;

    for (const pain of this.pains) {
      const rate = this.sessions >= pain.from && this.sessions < pain.until ? pain.rate : 0;
      const isShown = shown.includes(pain.id);
      const strikes = this.#random.chance(proneness * rate * (isShown ? 1 - pain.cut : 1));
      if (strikes) this.#tally.apply(episodeOf(pain, session, at));
      pain.unaidedSinceLast = strikes ? 0 : pain.unaidedSinceLast + Number(!isShown);
      if (!this.isChosen(pain)) continue;
      const arm = pain.arms[isShown ? 'shown' : 'withheld'];
      arm.n++;
      arm.hits += Number(strikes);
      pain.preventable += rate * pain.cut;
    }

    this.#records.push(
      { type: 'start', session, at: startedAt, shown, withheld },
      { type: 'end', session, at, calls: 1, recurred: this.#tally.painsIn(session), contradicted: {} },
    );
  }
}

function episodeOf({ id, path, wasted }, session, at) {
  const call = `${session}-${id}`;
  return {
    type: 'episode',
    id: call,
    pain: id,
    topic: id,
    kind: 'dead-path',
    key: path,
    subject: { name: path, cause: 'missing' },
    session,
    agent: 'main',
    at,
    level: 1,
    calls: [call],
    wasted,
    retries: 0,
    evidence: [],
    fix: { text: path.replace('old', 'new'), call },
  };
}

/** What `measure` finds in each of `runs` projects, which differ in their seed alone. */
export function overRuns(runs, world, measure) {
  return Array.from({ length: runs }, (_, run) =>
    measure(new SimulatedProject(`${JSON.stringify(world)} ${run}`, world)),
  );
}

/** Of numbers, or the share of booleans that are true. */
export const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;

/** Whether the pooled interval holds the true effect. Having no interval is a miss. */
export function coversTruth(project) {
  const [low, high] = project.pooledTrial().difference?.interval ?? [];
  return low <= project.trueEffect() && project.trueEffect() <= high;
}

/** The share of sessions, from its first brief on, for which the first pain's lesson was chosen. */
export function shareKept(project, sessions) {
  const [pain] = project.pains;
  const entered = project.runTo(sessions, () => project.isChosen(pain)).sessions;
  project.runTo(sessions);
  return (pain.arms.shown.n + pain.arms.withheld.n) / Math.max(1, sessions - entered);
}

/** Runs until the first pain's lesson retires for this cause, and asks for the verdict after every session on the way. */
export function untilRetired(project, cause, sessions) {
  const [pain] = project.pains;
  const isRetired = () => !project.isChosen(pain) && project.retirementOf(pain) === cause;
  let wasCalledHelpful = false;
  project.runTo(sessions, () => {
    wasCalledHelpful ||= project.verdict() === 'helps';
    return isRetired();
  });
  return { isRetired: isRetired(), sessions: project.sessions, wasCalledHelpful };
}
