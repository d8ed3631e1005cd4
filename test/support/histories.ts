// Made-up histories, in which one request comes in many wordings among routine sessions.
import { join } from 'node:path';
import { bash, bashFails, edit, prompt, read, writeTranscript } from './calls.ts';

const DAY_MS = 86_400_000;
let count = 0;

/** Imports one session for each list of steps. They end a day ago, unless `start` says when the first begins. */
export async function importHistory(box, sessions, start = Date.now() - DAY_MS - sessions.length * 3_600_000) {
  const folder = join(box.base, `history-${++count}`);
  for (const [at, steps] of sessions.entries()) {
    const session = `history-${count}-${String(at).padStart(3, '0')}`;
    writeTranscript(join(folder, `${session}.jsonl`), steps, { session, cwd: box.root, start: start + at * 3_600_000 });
  }
  const { status, stderr } = await box.atlas(['scan', folder, '--import']);
  if (status !== 0) throw new Error(stderr);
  return box;
}

const TASKS = [
  'Add a field to the',
  'Fix the typo in the',
  'Speed up the',
  'Rename the helper in the',
  'Run the tests for the',
];
const PARTS = ['login form', 'cart page', 'invoice export', 'search box', 'mailer', 'settings screen'];

export const routineSession = (at) => [
  prompt(`${TASKS[at % TASKS.length]} ${PARTS[at % PARTS.length]}`),
  read('src/auth.ts'),
  edit('src/auth.ts'),
  bash('npm run build'),
  ...(at % 4 === 0 ? [bashFails('npm test', 'AssertionError: expected 1 to be 2'), edit('src/auth.ts')] : []),
  bash('npm test', '12 passed'),
  bash('git add -A && git commit -m change && git push'),
];

/** Puts `routines` routine sessions before each of these. */
export const amongRoutine = (sessions, routines = 3) =>
  sessions.flatMap((steps, at) => [
    ...Array.from({ length: routines }, (_, n) => routineSession(at * routines + n)),
    steps,
  ]);

export const REVIEW_WORDINGS = [
  'Address the review comments on the PR',
  'coderabbit left some notes, can you sort them out?',
  'go through the feedback on #412 and fix what makes sense',
  'Maria reviewed my branch. Deal with her remarks',
  'there are unresolved threads on the pull request',
  'handle whatever copilot flagged',
  'pls look at what the reviewers want changed',
  'PR 88 got new comments',
  'respond to the nitpicks and push',
  'changes were requested, take care of it',
];

export const reviewSession = (wording, at) => [
  prompt(wording),
  ...(at % 3 === 0
    ? [bashFails(`gh pr view ${400 + at} --json reviewThreads`, 'Unknown JSON field: "reviewThreads"')]
    : []),
  ...(at % 4 === 1 ? [] : [bash(`gh pr view ${400 + at} --json number,url`, '{}')]),
  ...(at % 5 === 2 ? [bash('gh pr diff')] : []),
  bash(`gh api repos/acme/shop/pulls/${400 + at}/comments --paginate | jq '.[].body'`, '"Rename this"'),
  read('src/auth.ts'),
  edit('src/auth.ts'),
  bash('npm run build && npm test', '12 passed'),
  bash(`git commit -am review && git push${at === 5 ? ' --no-verify' : ''}`),
  ...(at % 4 === 2 ? [prompt('You forgot to reply to each thread')] : []),
  ...(at === 7 ? [] : [bash(`gh api repos/acme/shop/pulls/${400 + at}/comments/9${at}/replies -f body=Done`, '{}')]),
];

export const reviewHistory = (routines = 3) => amongRoutine(REVIEW_WORDINGS.map(reviewSession), routines);
