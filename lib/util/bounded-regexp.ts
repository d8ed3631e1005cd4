// Runs the regular expression of a glob without backtracking, which takes exponential time on `*a*a*a…`.
// The matcher tracks all reachable positions at once. Linear-time engines lack the lookaheads that globs need.

/** Gives the positions at which a part of the pattern can end, when it starts at any of `starts`. */
type Step = (subject: Subject, starts: readonly number[]) => readonly number[];

interface Subject {
  text: string;
  /** How many more positions may be tried. Once this is spent, every step fails at once. */
  credit: number;
}

const TOKEN = /\((?:\?[:=!])?|\[(?:\\.|[^\]\\])*\]|(?:[*+?]|\{\d+(?:,\d*)?\})\??|\\?./gs;
const QUANTIFIER = /^(?:[*+?]|\{(\d+)(,(\d*))?\})/;
const MAX_LEAST_REPEATS = 100;
/** Each text adds this many tries to the credit. An ordinary glob needs far fewer for a path. */
const CREDIT_PER_TEXT = 10_000;
const FIRST_CREDIT = 2_000_000;

/**
 * Compiles a test that matches a text from its start, and answers undefined once the pattern has taken too much work.
 * Returns undefined for a pattern with a lookbehind, a named group or a back reference.
 */
export function boundedMatcher(source: string): ((text: string) => boolean | undefined) | undefined {
  const tokens = source.match(TOKEN) ?? [];
  const isUnsupported = (token: string, at: number): boolean =>
    /^\\[1-9cux]/.test(token) ||
    (token === '(' && tokens[at + 1] === '?') ||
    Number(QUANTIFIER.exec(token)?.[1] ?? 0) > MAX_LEAST_REPEATS;
  if (tokens.some(isUnsupported)) return undefined;
  const step = alternatives(tokens);
  let credit = FIRST_CREDIT;
  return (text) => {
    if (credit < 0) return undefined;
    const subject = { text, credit: credit + CREDIT_PER_TEXT };
    const isMatch = step(subject, [0]).length > 0;
    credit = subject.credit;
    return credit < 0 ? undefined : isMatch;
  };
}

/** Compiles `a|b|c`, consuming tokens up to the end of the group. */
function alternatives(tokens: string[]): Step {
  const branches: Step[][] = [[]];
  for (let token = tokens.shift(); token !== undefined && token !== ')'; token = tokens.shift()) {
    if (token === '|') branches.push([]);
    else branches.at(-1)?.push(quantified(token, tokens));
  }
  return (subject, starts) => {
    const follow = (steps: Step[]): readonly number[] =>
      steps.reduce(
        (reached, step) => (reached.length > 0 && subject.credit >= 0 ? step(subject, reached) : reached),
        starts,
      );
    return [...new Set(branches.flatMap(follow))];
  };
}

function quantified(token: string, tokens: string[]): Step {
  const step = token.startsWith('(') ? group(token, tokens) : character(token);
  const [sign, least, comma, most] = QUANTIFIER.exec(tokens[0] ?? '') ?? [];
  if (sign === undefined) return step;
  tokens.shift();
  // A repeated group is memoised, since each level of nested repeats would multiply the work inside it.
  const once = token.startsWith('(') ? memoised(step) : step;
  if (least !== undefined) return repeated(once, Number(least), Number(comma ? most || Infinity : least));
  return repeated(once, sign === '+' ? 1 : 0, sign === '?' ? 1 : Infinity);
}

function group(opening: string, tokens: string[]): Step {
  const inner = alternatives(tokens);
  if (opening !== '(?=' && opening !== '(?!') return inner;
  const ahead = memoised(inner);
  const mustMatch = opening === '(?=';
  return (subject, starts) => starts.filter((start) => ahead(subject, [start]).length > 0 === mustMatch);
}

/** Compiles one character, a character class or an anchor. */
function character(token: string): Step {
  const pattern = new RegExp(token, 'y');
  return (subject, starts) => {
    const ends: number[] = [];
    subject.credit -= starts.length;
    for (const start of starts) {
      pattern.lastIndex = start;
      if (pattern.test(subject.text)) ends.push(pattern.lastIndex);
    }
    return ends;
  };
}

function repeated(step: Step, least: number, most: number): Step {
  return (subject, starts) => {
    let latest = starts;
    for (let count = 0; count < least; count++) latest = step(subject, latest);
    const reached = new Set(latest);
    for (let count = least; count < most && latest.length > 0; count++) {
      latest = step(subject, latest).filter((end) => !reached.has(end));
      for (const end of latest) reached.add(end);
    }
    return [...reached];
  };
}

/** Caches a step's result for each start position within one text. */
function memoised(step: Step): Step {
  let known: { subject?: Subject; ends: (readonly number[])[] } = { ends: [] };
  return (subject, starts) => {
    if (known.subject !== subject) known = { subject, ends: [] };
    const endsFrom = (start: number): readonly number[] => {
      known.ends[start] ??= step(subject, [start]);
      subject.credit -= known.ends[start].length;
      return known.ends[start];
    };
    return starts.length === 1 ? endsFrom(starts[0] as number) : [...new Set(starts.flatMap(endsFrom))];
  };
}
