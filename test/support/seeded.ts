// Candidates of the discovery loop whose gates are in the log already, so that moving them on runs no agent.
import { madeBy, originOf } from './candidate-data.ts';
import { discovering } from './discovering.ts';

export const workLog = (iteration) => `.git/spiral-atlas/work/discovery-${iteration}.jsonl`;

export async function seeded() {
  const site = await discovering();
  const { box } = site;
  let iterations = 0;
  const rewrite = (iteration, edit) =>
    box.write(
      workLog(iteration),
      edit(box.records(workLog(iteration)))
        .map((entry) => `${JSON.stringify(entry)}\n`)
        .join(''),
    );

  /** A candidate that has passed every step up to `last`. Gives its name. */
  function seed(area, last = 'regression') {
    const stamp = { v: 1, at: new Date(Date.now() + Number(box.read('../days')) * 86_400_000).toISOString() };
    const steps = Object.entries(madeBy(area));
    const origin = originOf(++iterations, area);
    const attempts = steps.slice(0, steps.findIndex(([step]) => step === last) + 1).map(([step, data]) => {
      const how = step === 'survive' ? { result: 'done', class: 'done' } : { result: 'passed', class: 'progress' };
      return { ...stamp, type: 'attempt', step, approach: step, action: step, ...how, data };
    });
    rewrite(iterations, () => [{ ...stamp, type: 'start', goal: area, data: origin }, ...attempts]);
    return `auto-${area}-routine`;
  }

  return {
    ...site,
    seed,
    rewrite,
    /** Leaves the log as a kill does that came just before this step was written down. */
    forget: (iteration, step) =>
      rewrite(iteration, (entries) =>
        entries.slice(
          0,
          entries.findIndex((entry) => entry.step === step),
        ),
      ),
    actionsOn: (name) => box.records('.atlas/decisions.jsonl').flatMap((one) => (one.skill === name ? one.action : [])),
  };
}
