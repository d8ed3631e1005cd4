// A made-up shop, and a scripted agent that works on it. Only what the agent does is invented here.
import { join } from 'node:path';
import { madeUp } from '../hosts/claude-code/made-up-payloads.ts';
import { numericHash } from '../util/hash.ts';
import type { Fields } from '../util/json.ts';

export const SESSIONS_BY_DAY = [4, 6, 5, 6, 6, 4, 5];

export const WRONG_SCRIPT = 'test:unit';

export const SHOP_FILES = {
  'CLAUDE.md': `# Shop\n\nRun the tests with \`npm run ${WRONG_SCRIPT}\`.\nCheckout is in \`src/routes/cart.ts\`.\n`,
  'package.json':
    '{ "name": "shop", "scripts": { "unit": "node --test", "lint": "eslint .", "migrate": "knex migrate:latest" } }\n',
  'server/routes/cart.ts': 'export function checkout() {}\n',
  'server/billing/tax.ts': 'export const rate = 0.2;\n',
};

export const MAP_SECTION = { title: 'Billing', source: 'server/billing/tax.ts', text: 'One tax rate for every order.' };

/** An edit that makes the map's section stale. It happens at the start of this day, counted from 0. */
export const CHANGE = { day: 4, path: MAP_SECTION.source, content: 'export const rates = { de: 0.19, fr: 0.2 };\n' };

/** The day, counted from 0, at whose start the user fixes a line, remembers a rule and adds a playbook. */
export const CURE_DAY = 5;

export const RULE = 'Never push without asking me';

export const PLAYBOOK = {
  name: 'review-comments',
  description: 'Deals with review comments. Use when asked to address feedback on a pull request.',
  instructions: '1. List them with `gh api repos/{owner}/{repo}/pulls/<number>/comments`.\n2. Mend each, and reply.',
};

/** One request, in the user's words of each day. */
const REVIEW_REQUESTS = [
  'Address the review comments on the PR',
  'go through the review comments on #412',
  'Maria left review comments. Deal with them',
  'there are open review comments on the pull request',
  'PR 88 got new review comments',
];

/** The day's request about review comments. Without the playbook, the agent looks around first. */
export function reviewOf(day: number): Fields[] {
  const pull = `gh api repos/acme/shop/pulls/${400 + day}`;
  const needed = [`${pull}/comments`, `${pull}/comments/9/replies -f body=Done`];
  const looks = [`gh pr view ${400 + day}`, 'gh pr diff', 'gh pr checks', 'gh pr status', `${pull}/reviews`];
  const run = (commands: string[]): Fields[] => commands.map((command) => madeUp.shell(command, '{}'));
  const request = madeUp.prompt(REVIEW_REQUESTS[day % REVIEW_REQUESTS.length] ?? '');
  return day < CURE_DAY
    ? [request, ...run([...looks.filter((_, at) => at !== day), ...needed])]
    : [request, madeUp.skill(PLAYBOOK.name), ...run(needed)];
}

/** The chance that the agent makes a mistake when not warned, and the chance that it heeds a warning. */
const [SLIPS, HEEDS] = [0.6, 0.75];

interface ScriptedMistake {
  /** A brief that contains this text counts as a warning of the mistake. */
  cue: string;
  wrong: Fields;
  right: Fields;
}

function mistakesIn(root: string): ScriptedMistake[] {
  const lint = 'server/routes/cart.ts\n  14:3  error  Expected === and instead saw ==  eqeqeq\n\n1 problem';
  return [
    {
      cue: 'src/routes',
      wrong: madeUp.missedRead(join(root, 'src/routes/cart.ts')),
      right: madeUp.read(join(root, 'server/routes/cart.ts')),
    },
    {
      cue: WRONG_SCRIPT,
      wrong: madeUp.failedShell(`npm run ${WRONG_SCRIPT}`, `npm error Missing script: "${WRONG_SCRIPT}"`),
      right: madeUp.shell('npm run unit', '12 passed'),
    },
    {
      cue: 'APP_ENV',
      wrong: madeUp.failedShell('npm run migrate', 'Error: APP_ENV is not set'),
      right: madeUp.shell('APP_ENV=test npm run migrate', 'Applied 2 migrations'),
    },
    { cue: 'eqeqeq', wrong: madeUp.failedShell('npx eslint .', lint), right: madeUp.shell('npx eslint .', '') },
  ];
}

/** The calls that the agent makes in a session. Chance comes from hashes, so every demo has the same result. */
export function callsOf(session: string, brief: string, root: string, day: number): Fields[] {
  const happens = (what: string, chance: number): boolean => numericHash(`${what} ${session}`) % 100 < 100 * chance;
  return mistakesIn(root).flatMap(({ cue, wrong, right }) => {
    // The wrong script came from the instructions alone.
    if (cue === WRONG_SCRIPT && day >= CURE_DAY) return [right];
    const isWarned = brief.includes(cue) && happens(`heeds ${cue}`, HEEDS);
    return !isWarned && happens(`slips ${cue}`, SLIPS) ? [wrong, right] : [right];
  });
}
