// Words what a user said as a rule: "No, use yarn, not npm!" becomes "Use yarn, not npm".
import { areAlike, keywordsOf, sentencesOf } from '../pain/sayings/alike.ts';
import { REDACTED } from '../util/redact.ts';

/** Each matches one piece of an opening that is about the moment, and not part of the rule. */
const OPENINGS = [
  /^(?:no+|nope|nah|wrong(?: again)?|incorrect|stop|wait|again|actually|sorry|dude|claude|hey|yes|yeah|thanks|nein|non|não|нет|違う|不对)\s*[,.!:;、，—-]+/i,
  /^(?:no+|nope|nah) (?=(?:i|you|we|it'?s?|that'?s?|this|the|don'?t|do|use|never|always|stop|please|just|no|run|put|keep)\b)/i,
  /^(?:ugh|hm+|oh|ok(?:ay)?|and|but|also|so|please|pls|just|btw|wtf|wait(?= no| why))[\s,]+/i,
  /^(?:that|this|it)(?:'?s| is) (?:wrong|incorrect|not (?:right|correct|what i \w+(?: for)?))(?: again)?\s*[,.!:;—-]+/i,
  /^(?:(?:like|as) )?i(?:'ve| have)? (?:already |just |literally )?(?:said|told (?:you|u)|asked you|keep telling you|meant)(?: (?:before|already|again|earlier))?(?: that| to)?[\s,:]+/i,
  /^(?:how many times (?:do i have to|must i) (?:tell you|say(?: it| this)?)|for the \w+ time|once again)(?: to)?[\s,:?]+/i,
  /^(?:from now on|going forward|in (?:the )?future|next time|remember(?: that)?(?! to\b)|keep in mind(?: that)?)[\s,:]+/i,
];

/** A complaint, and the start of the order that it implies. */
const COMPLAINTS: readonly [RegExp, string][] = [
  [/^(?:you|u) (?:forgot|keep forgetting) to /i, 'Remember to '],
  [/^(?:(?:you|u) (?:still )?did(?:n'?t| not)|why did(?:n'?t| not) (?:you|u)) /i, 'Remember to '],
  [/^(?:why (?:did|would) (?:you|u)|why'd you|(?:you were told )?not to|can you (?:please )?not) /i, 'Do not '],
  [/^(?:you|u) used (?!the wrong)/i, 'Do not use '],
  [/^(?:why are (?:you|u)(?: still)?|why do (?:you|u) keep|(?:you|u) keep) (?!forgetting)(?=\w+ing\b)/i, 'Stop '],
  [/^it(?:'?s| is) (?=\S+(?: here)?,? (?:and )?not \S+$)/i, 'Use '],
  [/^(?=[\w.@/-]+,? not [\w.@/-]+$)/, 'Use '],
];

/** Matches words about what just happened. Alone, "You deleted my comments" would be no rule. */
const ABOUT_THE_MOMENT =
  /^(?:(?:you|u)(?:'?re|'?ve)?\b(?! (?:should|must|need|have to|can'?t|cannot|always))|your\b|that|this\b|those\b|why\b|where\b|i (?:asked|wanted|only|never|did))|\byou (?:\w+ed|wrote|made|left|did\w*)\b/i;
const MISTAKE = 'Do not repeat this mistake: ';

const ORDER = /^(?:always|never|use|prefer|do not|don'?t|avoid|remember to|only|we (?:always|never|use|don'?t))\b/i;
const CONTRAST = /\b(?:not|never|instead of|rather than)\b/i;
/** A report that something is still broken holds no rule. */
const BUG_REPORT = /\bstill\b|\b(?:did|does)(?:n'?t| not) (?:work|fix|help)\b|\byou broke\b/i;

/** The saying that reads best as a rule. Undefined if none can be one, as when each was cut short or held a secret. */
export function clearestRule(sayings: readonly string[]): string | undefined {
  const rules = [...new Set(sayings)].flatMap(rulesIn).map((rule) => ({
    ...rule,
    // A sentence that only one of the sayings holds is that day's task.
    support: sayings.filter((saying) => areAlike(rule.text.replace(MISTAKE, ''), saying)).length,
  }));
  const clarity = ({ text, isReworded }: (typeof rules)[number]): number =>
    text.startsWith(MISTAKE) ? -2 : 4 * Number(ORDER.test(text)) + 2 * Number(CONTRAST.test(text)) - Number(isReworded);
  return rules.sort(
    (a, b) =>
      Math.min(b.support, 2) - Math.min(a.support, 2) || clarity(b) - clarity(a) || a.text.length - b.text.length,
  )[0]?.text;
}

/** The ways to word one saying: each of its sentences, and the whole. */
function rulesIn(saying: string): { text: string; isReworded: boolean }[] {
  return [...new Set([...sentencesOf(saying), saying])].flatMap((part) => {
    const bare = withoutOpening(part.replaceAll('’', "'")).replace(/(?:,? (?:again|please|pls))?[\s.!?。！]*$/i, '');
    const [complaint, order = ''] = COMPLAINTS.find(([pattern]) => pattern.test(bare)) ?? [];
    const text = complaint ? bare.replace(complaint, order) : bare;
    const isDamaged = text.includes(REDACTED) || text.endsWith('…');
    if (isDamaged || keywordsOf(text).length === 0 || (BUG_REPORT.test(text) && !ORDER.test(text))) return [];
    if (!ORDER.test(text) && ABOUT_THE_MOMENT.test(text)) return { text: MISTAKE + text, isReworded: true };
    return { text: capitalised(text), isReworded: complaint !== undefined };
  });
}

function withoutOpening(text: string): string {
  const shorter = OPENINGS.reduce((rest, opening) => rest.replace(opening, '').trimStart(), text);
  return shorter === text ? text : withoutOpening(shorter);
}

/** Only a known English word is capitalised, since the first word may be a program's name. */
function capitalised(text: string): string {
  const isPlain =
    ORDER.test(text) || /^(?:we|you|the|it|this|stop|run|keep|put|ask|write|leave|no|in|when)\b/.test(text);
  return isPlain ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}
