// Reduces what a user said to its meaningful words, each marked as wanted or unwanted.
import { vocabulary } from './vocabulary.ts';

/** 1 for wanted, -1 for unwanted, and 0 for a word that is both, or that only says where the rule holds. */
type Stance = 1 | -1 | 0;

export interface Gist {
  /** Word stems, in the order in which they were said. */
  words: Map<string, Stance>;
  /** The two sides of each "X, not Y". */
  contrasts: { wanted: string[]; unwanted: string[] }[];
  /** Whether it orders or forbids, and does not just describe. */
  isOrder: boolean;
  /** Whether it holds a negation that follows its verb, as in Japanese, whose reach we cannot tell. */
  hasTrailingNegation: boolean;
}

interface Phrase {
  stance: Stance;
  stems: string[];
}

export function gistOf(text: string): Gist {
  const plain = normalised(text);
  const clauses = plain.split(/[,;:.!?]+(?=\s|$)|[,、。()—]|\s-+\s|\b(?:but|because|since)\b/).map(tokensOf);
  const phrases = clauses.flatMap(phrasesOf).filter(({ stems }) => stems.length > 0);
  const words = new Map<string, Stance>();
  for (const { stance, stems } of phrases)
    for (const stem of stems) words.set(stem, (words.get(stem) ?? stance) === stance ? stance : 0);
  const contrasts = phrases.flatMap(({ stance, stems }, at) => {
    const before = phrases[at - 1];
    return stance === -1 && before?.stance === 1 ? { wanted: before.stems, unwanted: stems } : [];
  });

  const { orders, negations, bareVerbs } = vocabulary();
  const tokens = clauses.flat();
  const isOrder = clauses.some((clause) =>
    clause.some((token, at) => orders.has(token) || (negations.has(token) && at < clause.length - 1)),
  );
  // "Wrong branch" and "don't touch that" could be about anything.
  const isBare = tokens.some((token) => bareVerbs.has(token) && words.has(stemOf(token)));
  if (words.size === 1 && (!isOrder || isBare)) words.clear();
  return { words, contrasts, isOrder, hasTrailingNegation: /ない|なく|ません|禁止|말고|하지\s?마|않/.test(plain) };
}

/** Lowers the case, and rewrites a complaint as the order that it implies. */
function normalised(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\[redacted\]|['’‘`"“”]/g, '')
    .replace(/\b(?:not|isnt) what (?:i|we) \w+(?: for)?|\bi asked(?: you| for)?\b/g, ',')
    .replace(/\b(?:thats|that is|this is|its|it is) not (?:right|correct|true|it)\b/g, ',')
    .replace(/^\W*no+ (?=(?:i|im|you|we|it|its|that|thats|this|the|please|just|wait|no|always|use|run|put|keep)\b)/, '')
    .replace(/\b(?:(?:dont|do not|never) forget|why (?:didnt|havent|dont|did not) (?:you|u))\b/g, ', always')
    .replace(
      /\b(?:you|u) (?:still |again )?(?:didnt|did not|havent|have not|never|forgot|keep forgetting)\b/g,
      ', always',
    )
    .replace(/\b(?:why (?:did|do|are|would) (?:you|u)|(?:you|u) (?:keep|used)|youre still|you are still)\b/g, ', not')
    .replace(/\b(?:you|u|youve) (?:just |also |force )?(?!missed|ignored|need|asked|wanted)(?=\w+ed\b)/g, ', not ')
    .replace(/\binstead of\b|\brather than\b|(?<=\bprefer \S+ )(?:over|to)\b/g, 'not')
    .replace(/違います|違う|ちがう|間違い|不对|不對|错了|錯了|아니요?|틀렸어요?/g, ',')
    .replace(/不要|不是|不用|[不别別]/g, ' 不 ');
}

/** Splits a clause into words. A script that is written without spaces gives overlapping pairs of characters. */
function tokensOf(clause: string): string[] {
  const spaced = clause.replace(/[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+/g, (run) => {
    const pairs = Array.from({ length: Math.max(1, run.length - 1) }, (_, at) => run.slice(at, at + 2));
    return ` ${pairs.join(' ')} `;
  });
  return (spaced.match(/[\w\u00c0-\u1fff\u3040-\ud7a3][\w\u00c0-\u1fff\u3040-\ud7a3./@+#-]*/g) ?? []).map((token) =>
    token.replace(/[./-]+$/, ''),
  );
}

/** Splits a clause where its stance changes. */
function phrasesOf(tokens: readonly string[]): Phrase[] {
  const { negations, reversals, scopes, empty } = vocabulary();
  let current: Phrase = { stance: scopes.has(tokens[0] ?? '') ? 0 : 1, stems: [] };
  const phrases = [current];
  for (const token of tokens) {
    // "Don't use npm use yarn" starts again at its second verb.
    const startsAgain = (token === 'use' || token === 'always') && (current.stems.length > 0 || current.stance === 0);
    const reversed = current.stance === -1 ? 1 : -1;
    const stance = negations.has(token) ? -1 : reversals.has(token) ? reversed : startsAgain ? 1 : undefined;
    if (stance !== undefined) {
      current = { stance, stems: [] };
      phrases.push(current);
    } else if (!empty.has(token)) current.stems.push(stemOf(token));
  }
  return phrases;
}

/** Gives "commit", "commits" and "committing" one form. Names and paths stay as they are. */
function stemOf(word: string): string {
  if (!/^[a-z]{4,}$/.test(word)) return word;
  return word
    .replace(/(?<=..)ie[sd]$/, 'y')
    .replace(/(?<=...)(?:ing|ed)$|(?<=[^s])s$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/(?<=..)(.)\1$/, '$1');
}
