// Explains our own terms under each help text that uses them.

const TERMS: Record<string, string> = {
  pain: 'a mistake that the agent makes, counted across sessions',
  episode: 'one time that a pain struck',
  ledger: "this project's record of pain, kept on your machine",
  lesson: 'one line that warns the agent of a pain seen in two sessions',
  brief: 'the few lessons and rules that a session is told as it starts',
  ticket: 'a request for a lasting fix, in .atlas/overnight-plan.md',
  forge: 'have a model draft a skill, a tool or a map section',
  map: 'your notes on what lives where in the code, checked against it',
  gap: 'a request or a mistake that recurs, and that no skill covers',
  playbook: 'a skill written from the steps that worked in past sessions',
  canary: 'a new skill on trial in a share of your real sessions',
  niche: 'the job that a skill does; .atlas/ARMORY.md names the best for each',
  store: '.atlas/skills/, which holds the one true copy of each skill',
  mirror: 'a copy of a skill, in the folder where an agent looks for it',
  L2: 'a pain that a rule can answer',
  L3: 'a pain that keeps coming back, and gets a ticket',
};

const WIDTH = Math.max(...Object.keys(TERMS).map((term) => term.length));

/** The lines that explain the terms in this help text. Empty if it has none. */
export function glossaryFor(help: string): string {
  const rows = Object.entries(TERMS)
    .filter(([term]) => new RegExp(`(?<![\\w-])${term}[sd]?\\b`, 'i').test(help))
    .map(([term, meaning]) => `  ${term.padEnd(WIDTH)}  ${meaning}`);
  return rows.length > 0 ? `\nWords:\n${rows.join('\n')}` : '';
}
