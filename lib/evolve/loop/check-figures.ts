// Reads the figures in a check's output that say how far it is from passing, and compares them between attempts.

import { wordSet } from '../../util/text.ts';

/** Lower is closer, whatever it measures. */
interface Figure {
  name: string;
  value: number;
  /** A `fault` fails a check, and a `minor` one may. A `gap` is the distance to a target. `reach` is what passed, negated. */
  kind: 'fault' | 'minor' | 'gap' | 'reach' | 'skipped';
}

/** The words that name a count, by what they count. */
const COUNTED: readonly [name: string, kind: Figure['kind'], words: ReadonlySet<string>][] = [
  ['failures', 'fault', wordSet('fail fails failed failing failure failures broken red')],
  ['errors', 'fault', wordSet('error errors errored')],
  [
    'findings',
    'minor',
    wordSet(`problem problems issue issues violation violations offense offenses offence offences finding findings
      vulnerability vulnerabilities conflict conflicts mismatch mismatches difference differences differ diagnostics
      leaks missing unresolved undefined unused uncovered unformatted reformatted untranslated outdated survived invalid`),
  ],
  ['warnings', 'minor', wordSet('warning warnings')],
  ['left', 'minor', wordSet('left remain remains remaining')],
  ['skips', 'skipped', wordSet('skip skipped ignored pending disabled')],
  ['passes', 'reach', wordSet('pass passes passed passing ok succeeded green done complete completed migrated')],
];
/** A number after one of these names a thing, and counts nothing. */
const LABELS =
  wordSet(`line column col row pid port code status exit http version node attempt retry try seed id job worker
  test case issue # got received returned`);
/** "Step 3 of 9" says how far a run got. */
const STAGES = wordSet('step stage phase migration batch chunk task test case check file');
const TARGET_WORDS =
  wordSet(`expected expect want wanted need needs needed required requires target threshold limit budget
  max maximum min minimum exceeds exceeded above below over under least most than < > <= >= ≤ ≥`);
/** Where these appear, a number is a name, and one that is nearer to the expected one is no better. */
const CODE_WORDS = wordSet('status code http port pid version exit signal id');
const NOT_FAULTS = wordSet('expected known fixed resolved suppressed ignored handles handled no without');
const UNITS = new Map(Object.entries({ ms: 1e-3, min: 60, kb: 1e3, kib: 1024, mb: 1e6, mib: 2 ** 20, gb: 1e9 }));
/** A measurement wavers, so it must close this share of its gap to count. */
const LEAST_GAIN = 0.05;
const MAX_WORDS_TO_NOUN = 3;

/** A number with any unit, a word, or a mark. A path, a version or an id is one word, so its digits are not read. */
const TOKEN =
  /(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?=(?:ms|s|[kmg]i?b)?(?!\w|[.:-]\d))|[\p{L}\d_]+(?:(?:[./\\-]|:(?=\d))[\p{L}\d_]+)*|[<>]=?|\S/gu;
const FAILURE_MARK = /\bFAIL(?:ED|URE)?\b|\bnot ok\b|[✗✕✖×●]|\berror(?: [A-Z]+\d+|\[\w+\])?:/g;
const LIST = /(?:fail\w*|missing|errors?|unresolved|remaining|left)\b[^:,]{0,30}:? ([^\s,]+(?:, [^\s,]+)*)$/i;

function tokensOf(output: string): string[] {
  // "Failures:3" is a count, where "app.ts:3" is a place.
  const spaced = output.toLowerCase().replace(/\b(failures|failed|errors|passed):(?=\d)/g, '$1: ');
  return spaced.replaceAll('(s)', 's').match(TOKEN) ?? [];
}

function numberIn(token = ''): number | undefined {
  return /^\d[\d,]*(?:\.\d+)?$/.test(token) ? Number(token.replaceAll(',', '')) : undefined;
}

const countedBy = (word = '') => COUNTED.find(([, , words]) => words.has(word));

/** What the words after a number say that it counts, as in "12 type errors". */
function countedAfter(words: readonly string[]): (typeof COUNTED)[number] | undefined {
  for (const word of words.slice(0, MAX_WORDS_TO_NOUN + 1)) {
    if (!/^\p{L}/u.test(word) || NOT_FAULTS.has(word) || UNITS.has(word) || word === 's') return countedBy(word);
    if (countedBy(word)) return countedBy(word);
  }
  return undefined;
}

function countsIn(tokens: readonly string[]): Figure[] {
  const figures = new Map<string, Figure>();
  const add = (name: string, kind: Figure['kind'], count: number): void => {
    figures.set(name, { name, kind, value: (figures.get(name)?.value ?? 0) + (kind === 'reach' ? -count : count) });
  };
  for (let at = 0; at < tokens.length; at++) {
    const count = numberIn(tokens[at]);
    if (count === undefined) continue;
    const [third = '', second = '', before = ''] = [tokens[at - 3], tokens[at - 2], tokens[at - 1]];
    const totalAt = at + (tokens[at + 1] === 'out' ? 3 : 2);
    const hasTotal = ['/', 'of'].includes(tokens[totalAt - 1] ?? '') && numberIn(tokens[totalAt]) !== undefined;
    if (hasTotal) at = totalAt;
    if (hasTotal && (STAGES.has(before) || before === '[')) add('stages', 'reach', count);
    else if (!LABELS.has(before) && !NOT_FAULTS.has(before)) {
      // The name may come first, as in "failures=3" and "# fail 3", unless it has its own number: "2 failed: 3 left".
      const isOwned = numberIn(third) !== undefined && ![':', '='].includes(tokens[at - 4] ?? '');
      const isNamed = [':', '='].includes(before) && !isOwned;
      if (isNamed && NOT_FAULTS.has(third)) continue;
      const leads =
        ['#', 'ℹ'].includes(second) || (['pass', 'fail'].includes(before) && numberIn(second) === undefined);
      const name = isNamed ? second : leads ? before : '';
      // "Error: 503" and "FAIL: 3" lead a message.
      const named = isNamed && ['error', 'fail', 'warning'].includes(name) ? undefined : countedBy(name);
      const counted = named ?? countedAfter(tokens.slice(at + 1, at + 2 + MAX_WORDS_TO_NOUN));
      if (counted) add(counted[0], counted[1], count);
    }
  }
  return [...figures.values()];
}

/** The distance between a measurement and its target, as in "coverage 62% is below 80%" or "expected 90, got 60". */
function gapIn(tokens: readonly string[]): Figure[] {
  if (tokens.some((token) => CODE_WORDS.has(token))) return [];
  const numbers = tokens.flatMap((token, at) => {
    const number = numberIn(token);
    const isPlace = ['line', 'column', 'in'].includes(tokens[at - 1] ?? '');
    return number === undefined || isPlace ? [] : { at, value: number * (UNITS.get(tokens[at + 1] ?? '') ?? 1) };
  });
  const target = numbers.find(({ at }, nth) =>
    tokens.slice(Math.max(at - 4, numbers[nth - 1]?.at ?? 0), at).some((word) => TARGET_WORDS.has(word)),
  );
  if (!target) return [];
  const nth = numbers.indexOf(target);
  const measured = numbers[nth - 1] ?? numbers[nth + 1];
  return measured
    ? [{ name: `gap to ${target.value}`, kind: 'gap', value: Math.abs(measured.value - target.value) }]
    : [];
}

/** Counts the failures of an output that lists them and gives no total. */
function listedIn(output: string): Figure[] {
  const marks = output.match(FAILURE_MARK)?.length ?? 0;
  const value = Math.max(marks, LIST.exec(output)?.[1]?.split(', ').length ?? 0);
  return value > 0 ? [{ name: 'listed', kind: 'minor', value }] : [];
}

function figuresIn(output: string): Figure[] {
  const tokens = tokensOf(output);
  const counts = countsIn(tokens);
  const hasFaults = counts.some(({ kind, value }) => kind === 'fault' && value > 0);
  // More passes beside the same failures are only more tests.
  if (hasFaults) return counts.filter(({ name }) => name !== 'passes');
  return [...counts, ...gapIn(tokens), ...listedIn(output)];
}

/** Whether the last of a figure's values is its best yet. So a figure that swings back and forth earns nothing. */
function endsAtBest([first = 0, ...later]: readonly number[], kind: Figure['kind']): boolean {
  const seen = [first];
  let [best, mayRestart, isBest] = [first, kind === 'fault', false];
  for (const value of later) {
    const [peak = 0, previous = 0] = [seen.at(-2), seen.at(-1)];
    // A fix can uncover many errors that it hid. Once, a steady fall from such a jump starts a new record.
    const restarts =
      mayRestart && value > best && peak >= 2 * best && peak > previous && previous > value && !seen.includes(value);
    if (restarts) mayRestart = false;
    isBest = restarts || value < (kind === 'gap' ? best * (1 - LEAST_GAIN) : best);
    if (isBest) best = value;
    seen.push(value);
  }
  return isBest;
}

/** Whether a failed check came closer to passing than in any of its `earlier` outputs, and at no greater cost elsewhere. */
export function isCloser(earlier: readonly string[], output: string): boolean {
  const [history, now] = [earlier.map(figuresIn), figuresIn(output)];
  const valueIn = (figures: readonly Figure[] | undefined, name: string): number | undefined =>
    figures?.find((figure) => figure.name === name)?.value;
  const faultsAdded = now
    .filter(({ kind }) => kind === 'fault')
    .reduce((sum, { name, value }) => sum + value - (valueIn(history.at(-1), name) ?? value), 0);
  const skipsAdded = (valueIn(now, 'skips') ?? 0) - (valueIn(history.at(-1), 'skips') ?? 0);
  if (faultsAdded > 0 || (faultsAdded < 0 && skipsAdded >= -faultsAdded)) return false;
  return now.some(
    ({ name, kind, value }) =>
      kind !== 'skipped' && endsAtBest([...history.flatMap((figures) => valueIn(figures, name) ?? []), value], kind),
  );
}

const FAILED_VERDICT =
  /(?:^|[.:;] |--- )FAIL(?:ED)?\b(?![:=]? ?0)|\bBUILD FAIL|\bnot ok \d|\bnpm (?:ERR!|error)|\berror TS\d|\b[Ee]xit(?:ed)?(?: with)?(?: code| status)?[ :=]+[1-9]|(?:^|[.:;] )(?:[Bb]uild|[Cc]ompilation|[Tt]ests?) failed\b(?![:=]? ?0)/m;

/** Whether a check's output itself says that the check failed. Warnings and expected failures do not. */
export function showsFailure(output: string): boolean {
  const counts = countsIn(tokensOf(output));
  // A linter that fixes may count what it found, and then say that none is left.
  const isAllFixed = counts.some(({ name, value }) => name === 'left' && value === 0);
  const isFault = ({ name, kind, value }: Figure): boolean =>
    kind === 'fault' && value > 0 && !(isAllFixed && name === 'errors');
  return FAILED_VERDICT.test(output) || counts.some(isFault);
}
