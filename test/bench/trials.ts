// What the trials can and cannot tell, from the simulation that test/simulation checks. Seeded: nothing here is timed.
import { coversTruth, MIXED_PROJECTS, mean, overRuns, shareKept, untilRetired } from '../support/simulated-trials.ts';
import { heading, line, median, percent } from './report.ts';

const RATES = [0.05, 0.1, 0.3];
const RATE_COLUMNS = RATES.map((rate) => `base ${100 * rate}%`);
const HORIZON = 3000;

/** Infinity stands for a run that never got there. */
function medianSessions(counts) {
  return Number.isFinite(median(counts)) ? String(median(counts)) : `>${HORIZON}`;
}

export function benchTrials() {
  coverage(1000);
  keeping(200);
  obsolescence(200);
  uselessness(300);
  verdicts(101);
}

function coverage(runs) {
  const sizes = [100, 300];
  heading(`Pooled 95% interval holds the true effect: five lessons, ${runs} projects, by sessions`, sizes.map(String));
  for (const [name, world] of Object.entries(MIXED_PROJECTS)) {
    const covered = overRuns(runs, { ...world, reviewEvery: 20 }, (project) =>
      sizes.map((size) => coversTruth(project.runTo(size))),
    );
    line(name, ...sizes.map((_, at) => percent(mean(covered.map((run) => run[at])))));
  }
}

function keeping(runs) {
  heading(`A lesson that works, over 500 sessions, ${runs} projects`, RATE_COLUMNS);
  for (const cut of [0.5, 1]) {
    const results = RATES.map((rate) =>
      overRuns(runs, { pains: [{ rate, cut }] }, (project) => ({
        kept: shareKept(project, 500),
        condemned: project.retirementOf(project.pains[0]) === 'no-help',
      })),
    );
    const share = (field) => results.map((all) => percent(mean(all.map((run) => run[field]))));
    line(`prevents ${100 * cut}%: sessions in which it is kept`, ...share('kept'));
    line(`prevents ${100 * cut}%: wrongly retired as no help`, ...share('condemned'));
  }
}

function obsolescence(runs) {
  const until = 60;
  heading(`An obsolete lesson (base 30%, prevents 80%, pain stops at session ${until}), ${runs} projects`, [
    'retired',
    'median',
  ]);
  for (const wasted of [1, 0.05]) {
    const world = { pains: [{ rate: 0.3, cut: 0.8, until, wasted }], reviewEvery: 2 };
    const results = overRuns(runs, world, (project) => untilRetired(project.runTo(until), 'quiet', until + 300));
    line(
      `costs ${wasted} calls: within 300 sessions; sessions taken`,
      percent(mean(results.map(({ isRetired }) => isRetired))),
      medianSessions(results.map(({ isRetired, sessions }) => (isRetired ? sessions - until : Infinity))),
    );
  }
}

function uselessness(runs) {
  heading(`A useless lesson, judged after each of up to ${HORIZON} sessions, ${runs} projects`, RATE_COLUMNS);
  const results = RATES.map((rate) =>
    overRuns(runs, { pains: [{ rate, cut: 0 }], reviewEvery: 50 }, (project) =>
      untilRetired(project, 'no-help', HORIZON),
    ),
  );
  line('ever called "helps"', ...results.map((all) => percent(mean(all.map((run) => run.wasCalledHelpful)))));
  line('retired as no help', ...results.map((all) => percent(mean(all.map((run) => run.isRetired)))));
  line(
    'median sessions until then',
    ...results.map((all) => medianSessions(all.map(({ isRetired, sessions }) => (isRetired ? sessions : Infinity)))),
  );
}

function verdicts(runs) {
  heading(`Median sessions from the first one until "helps", ${runs} projects`, RATE_COLUMNS);
  for (const lessons of [1, 5]) {
    for (const cut of [0.5, 0.8, 1]) {
      const sessionsAt = (rate) =>
        overRuns(runs, { pains: Array(lessons).fill({ rate, cut }) }, (project) => {
          const helps = () => project.verdict() === 'helps';
          project.runTo(HORIZON, helps);
          return helps() ? project.sessions : Infinity;
        });
      const label = `${lessons === 1 ? 'one lesson, which prevents' : 'five pooled, each prevents'} ${100 * cut}%`;
      line(label, ...RATES.map((rate) => medianSessions(sessionsAt(rate))));
    }
  }
}
