// Runs the regular expression of a glob without backtracking, which takes exponential time on `*a*a*a…`.
// It follows every position that a match can have reached at once. Linear engines lack the lookaheads that globs need.

/** Gives the positions at which a part of the pattern can end, when it starts at any of `starts`. */
type Step = (text: string, starts: readonly number[]) => readonly number[];

const TOKEN = /\((?:\?[:=!])?|\[(?:\\.|[^\]\\])*\]|(?:[*+?]|\{\d+(?:,\d*)?\})\??|\\?./gs;
const QUANTIFIER = /^(?:[*+?]|\{(\d+)(,(\d*))?\})/;
const MAX_LEAST_REPEATS = 100;

/** Tests a text from its start. Undefined for a pattern with a lookbehind, a named group or a back reference. */
export function boundedMatcher(source: string): ((text: string) => boolean) | undefined {
  const tokens = source.match(TOKEN) ?? [];
  const isUnsupported = (token: string, at: number): boolean =>
    /^\\[1-9cux]/.test(token) ||
    (token === '(' && tokens[at + 1] === '?') ||
    Number(QUANTIFIER.exec(token)?.[1] ?? 0) > MAX_LEAST_REPEATS;
  if (tokens.some(isUnsupported)) return undefined;
  const step = alternatives(tokens);
  return (text) => step(text, [0]).length > 0;
}

/** Takes tokens up to the end of the group. */
function alternatives(tokens: string[]): Step {
  const branches: Step[][] = [[]];
  for (let token = tokens.shift(); token !== undefined && token !== ')'; token = tokens.shift()) {
    if (token === '|') branches.push([]);
    else branches.at(-1)?.push(quantified(token, tokens));
  }
  return (text, starts) => {
    const follow = (steps: Step[]): readonly number[] =>
      steps.reduce((reached, step) => (reached.length > 0 ? step(text, reached) : reached), starts);
    return [...new Set(branches.flatMap(follow))];
  };
}

function quantified(token: string, tokens: string[]): Step {
  const step = token.startsWith('(') ? group(token, tokens) : character(token);
  const [sign, least, comma, most] = QUANTIFIER.exec(tokens[0] ?? '') ?? [];
  if (sign === undefined) return step;
  tokens.shift();
  // Repeats can be nested, and each level would otherwise multiply the work of those inside it.
  const once = token.startsWith('(') ? remembered(step) : step;
  if (least !== undefined) return repeated(once, Number(least), Number(comma ? most || Infinity : least));
  return repeated(once, sign === '+' ? 1 : 0, sign === '?' ? 1 : Infinity);
}

function group(opening: string, tokens: string[]): Step {
  const inner = alternatives(tokens);
  if (opening !== '(?=' && opening !== '(?!') return inner;
  const ahead = remembered(inner);
  const mustMatch = opening === '(?=';
  return (text, starts) => starts.filter((start) => ahead(text, [start]).length > 0 === mustMatch);
}

/** One character, a class or an anchor. */
function character(token: string): Step {
  const pattern = new RegExp(token, 'y');
  return (text, starts) => {
    const ends: number[] = [];
    for (const start of starts) {
      pattern.lastIndex = start;
      if (pattern.test(text)) ends.push(pattern.lastIndex);
    }
    return ends;
  };
}

function repeated(step: Step, least: number, most: number): Step {
  return (text, starts) => {
    let latest = starts;
    for (let count = 0; count < least; count++) latest = step(text, latest);
    const reached = new Set(latest);
    for (let count = least; count < most && latest.length > 0; count++) {
      latest = step(text, latest).filter((end) => !reached.has(end));
      for (const end of latest) reached.add(end);
    }
    return [...reached];
  };
}

/** Works out each start once for a text. */
function remembered(step: Step): Step {
  let known: { text: string; ends: (readonly number[])[] } = { text: '', ends: [] };
  return (text, starts) => {
    if (known.text !== text) known = { text, ends: [] };
    const endsFrom = (start: number): readonly number[] => {
      known.ends[start] ??= step(text, [start]);
      return known.ends[start];
    };
    return starts.length === 1 ? endsFrom(starts[0] as number) : [...new Set(starts.flatMap(endsFrom))];
  };
}
