// A made-up shop, and a scripted agent that works on it. Only what the agent does is invented here.
import { join } from 'node:path';
import { madeUp } from '../hosts/claude-code/made-up-payloads.ts';
import { numericHash } from '../util/hash.ts';
import type { Fields } from '../util/json.ts';

export const SESSIONS_BY_DAY = [4, 6, 5, 6, 6, 4, 5];

export const SHOP_FILES = {
  'package.json': '{ "name": "shop", "scripts": { "unit": "node --test", "lint": "eslint ." } }\n',
  'server/routes/cart.ts': 'export function checkout() {}\n',
  'server/billing/tax.ts': 'export const rate = 0.2;\n',
};

export const MAP_SECTION = { title: 'Billing', source: 'server/billing/tax.ts', text: 'One tax rate for every order.' };

/** An edit that makes the map's section stale. It happens at the start of this day, counted from 0. */
export const CHANGE = { day: 4, path: MAP_SECTION.source, content: 'export const rates = { de: 0.19, fr: 0.2 };\n' };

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
      cue: 'test:unit',
      wrong: madeUp.failedShell('npm run test:unit', 'npm error Missing script: "test:unit"'),
      right: madeUp.shell('npm run unit', '12 passed'),
    },
    { cue: 'eqeqeq', wrong: madeUp.failedShell('npx eslint .', lint), right: madeUp.shell('npx eslint .', '') },
  ];
}

/** The calls that the agent makes in a session. Chance comes from hashes, so every demo has the same result. */
export function callsOf(session: string, brief: string, root: string): Fields[] {
  const happens = (what: string, chance: number): boolean => numericHash(`${what} ${session}`) % 100 < 100 * chance;
  return mistakesIn(root).flatMap(({ cue, wrong, right }) => {
    const isWarned = brief.includes(cue) && happens(`heeds ${cue}`, HEEDS);
    return !isWarned && happens(`slips ${cue}`, SLIPS) ? [wrong, right] : [right];
  });
}
