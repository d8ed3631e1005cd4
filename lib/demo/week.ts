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

/** Made at the start of this day, counted from zero, and never written into the map. */
export const CHANGE = { day: 4, path: MAP_SECTION.source, content: 'export const rates = { de: 0.19, fr: 0.2 };\n' };

/** How often the agent slips where it has not been told, and how often it heeds what it is told. */
const [SLIPS, HEEDS] = [0.6, 0.75];

interface Habit {
  /** A brief that holds this warns of it. */
  cue: string;
  wrong: Fields;
  right: Fields;
}

function habitsIn(root: string): Habit[] {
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

/** Its dice are hashes, so every run tells the same story. */
export function callsOf(session: string, brief: string, root: string): Fields[] {
  const happens = (what: string, chance: number): boolean => numericHash(`${what} ${session}`) % 100 < 100 * chance;
  return habitsIn(root).flatMap(({ cue, wrong, right }) => {
    const isWarned = brief.includes(cue) && happens(`heeds ${cue}`, HEEDS);
    return !isWarned && happens(`slips ${cue}`, SLIPS) ? [wrong, right] : [right];
  });
}
