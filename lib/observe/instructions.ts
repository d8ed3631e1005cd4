// Finds the sentences in which the user states a rule that is meant to last. English only. Such a sentence is stored
// and may be offered as a rule, so one that describes the product or belongs to today's task is left out.
import { isCommandOrDocument, LONG_PROMPT, plainWords, withoutPastes } from './own-words.ts';

const MAX_INSTRUCTIONS = 3;
const MAX_SENTENCE_LENGTH = 300;

const CUE =
  /\b(?:never|always|ever|not|instead|rather|prefer|remember|mind|now on|forward|future|whenever|time|rule)\b/i;
const FILLER =
  /^(?:(?:ok(?:ay)?|oh|yes|yeah|thanks|great|and|but|also|so|btw|please|pls|just|note|important)\b[\s,:!-]*)+/;
/** Matches an opening that says where a rule holds. */
const SCOPE = /^(?:(?:in|for) (?:this|our|the) (?:repo|repository|project|codebase),? |(?:in|for|when) [^,]{1,60}, )/;

const RULES = [
  /^(?:all |new )?(?:commits?|commit messages|prs?|pull requests|branch names|branches|comments|tests|imports) (?:should|must) (?:always|never) /,
  /(?:^|[,;:] (?:and |but )?| - )(?:(?:you|we) (?:should |must |need to |have to )?|make sure (?:to |you )|please )?(?:always|never|only ever|do(?:n't| not) ever) (?!(?:mind|the|a|an|been|seen|heard|had|got|thought|knew|did|was|were|gets?|have|ha[sd]|saw|ran|made|said|told|again|on|in|\w+[^e]ed|\w{2,}[^su]s|\w{3,}ing)\b)\S+/,
  /\b(?:from now on|from here on|going forward|in (?:all )?future sessions)\b|^(?:in (?:the )?future|next time|as a rule)\b(?!,? (?:we|i|it|this|there)(?:'ll| will| might| may| could| want))/,
  /^(?:remember|keep in mind)(?:[:,]| (?:that|to|this|we|i|you|the|our|it'?s|never|always|not)\b) ?\S/,
  /^(?:we |only )?use (?:\S+ ){0,3}\S+,? (?:and )?(?:not|never|instead of|rather than) \S/,
  /^(?:i |we )?prefer (?:\S+ ){1,4}(?:over|instead of|rather than) \S/,
  /^(?:whenever|every time|any ?time|each time) you [^,]+, (?!(?:it|the|i|you|there)\b)\S/,
];

/** Matches a sentence that is about the present task only, or is a choice among the agent's proposals. */
const FOR_NOW = /\b(?:for now|this time|today|for this (?:one|task|pr|change|test|run)|option \w|remember me)\b/;

/** The sentences that state a standing rule, as they were typed. */
export function instructionsIn(prompt: string): string[] {
  if (isCommandOrDocument(prompt)) return [];
  const text = withoutPastes(prompt);
  if (text.length > LONG_PROMPT || !CUE.test(text)) return [];
  const sentences = text
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+|[\r\n]+/)
    .map((sentence) => sentence.trim().replace(/^[-*•]\s+/, ''));
  return [...new Set(sentences.filter(statesRule))].slice(0, MAX_INSTRUCTIONS);
}

function statesRule(sentence: string): boolean {
  if (sentence.length > MAX_SENTENCE_LENGTH || /[?:]$/.test(sentence)) return false;
  const words = plainWords(sentence).replace(FILLER, '').replace(SCOPE, '');
  // "From now on." alone states nothing.
  const hasContent = /\w \S+/.test(words.replace(/from now on|going forward|remember (?:that|this)/, ''));
  return hasContent && !FOR_NOW.test(words) && RULES.some((rule) => rule.test(words));
}
