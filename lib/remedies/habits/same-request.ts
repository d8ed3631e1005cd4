// Recognises a request in other words by the jobs that it led to.

import { wordSet } from '../../util/text.ts';
import { areAlike } from './word-hashes.ts';

const EVERYDAY_GIT = wordSet(
  'add commit push pull fetch checkout switch branch stash restore log show rev-parse rm mv',
);
const EVERYDAY_WORDS = wordSet(`
  build compile test tests unit lint fmt format typecheck type-check check vet clippy install ci dev start tsc pytest
  vitest jest mocha rspec phpunit eslint prettier biome ruff black mypy pyright gofmt golangci-lint rubocop`);
/** Matches a runner whose script was not stored, since an option came first. Two such runs may have nothing in common. */
export const BARE_RUNNER = /^(?:npm|pnpm|yarn|bun|go|uv|poetry|mise)(?: run| exec)?$/;
const SAME_WORK_SHARE = 1 / 3;

/** A request without its text: the hashes of its words, and its telling jobs. */
export interface RequestTrace {
  words: string[];
  jobs: string[];
}

/** Whether a job follows nearly any change to the code, and so says nothing about what was asked. */
export function isEverydayJob(job: string): boolean {
  const [program = '', ...names] = job.split(' ');
  if (program === 'git') return EVERYDAY_GIT.has(names[0] ?? '');
  if (job === 'make' || BARE_RUNNER.test(job)) return true;
  return [program, ...names].some((word) => EVERYDAY_WORDS.has(word.replace(/^.*\/|[:.].*$/g, '')));
}

/** The jobs, done or tried, that tell a turn from everyday work. */
export function tellingJobs(turn: { jobs: string[]; stumbles?: string[]; mistyped?: string[] } | undefined): string[] {
  const { jobs = [], stumbles = [], mistyped = [] } = turn ?? {};
  return [...new Set([...jobs, ...stumbles, ...mistyped])].filter((job) => !isEverydayJob(job));
}

export function shareAWord(a: RequestTrace, b: RequestTrace): boolean {
  return a.words.some((word) => b.words.includes(word));
}

/** Whether two requests have alike words, or led to much the same jobs. One job in common needs a word in common too. */
export function isSameRequest(a: RequestTrace, b: RequestTrace): boolean {
  if (areAlike(a.words, b.words)) return true;
  const shared = a.jobs.filter((job) => b.jobs.includes(job)).length;
  if (shared === 0 || shared / (a.jobs.length + b.jobs.length - shared) < SAME_WORK_SHARE) return false;
  return shared > 1 || shareAWord(a, b);
}
