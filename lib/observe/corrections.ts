// Decides from whole sentences whether the user is telling the agent that it got something wrong. English only:
// `atlas wrong` records a correction in any language. A false ticket costs more than a missed one, so doubt means no.

/** Longer text is a pasted document or a task description. */
const MAX_CHARACTERS = 1500;
const SENTENCES_READ = 4;

const FILLER =
  /^(?:(?:h+m+|u+m+|u+h+|ugh|oh|ok(?:ay)?|well|so|but|and|also|wait|hey|please|pls|claude|dude|actually|again|yeah|sorry|i think|i see|i notice[d]?|it seems|seems like|looks like|it looks like)\b[\s,.:!-]*)+/;
const YOU =
  "(?:you|u)(?:'ve|'re| have| are| were| had)?(?: (?:just|still|also|completely|totally|clearly|actually|accidentally|again|never|only|now|already))*";
const NOT = "(?:n'?t| not)";

/** The user takes the blame, thanks the agent, or talks about something that is not its doing. */
const NOT_ABOUT_THE_AGENT =
  /\bmy (?:bad|mistake|fault|error)\b|\bi (?:was|am|might be|may be|could be) wrong\b|\bi (?:missed|forgot|mistyped|misread|misspoke|pasted|gave you|sent you)\b|\bunrelated\b|\bnot your fault\b|\byou(?:'re| are| were) right\b|\bnever ?mind\b/;
const CONDITIONAL = /\b(?:if|whether|in case|unless|make sure|ensure|check|verify|anything|when|whenever)\b/;
const PRAISE =
  /\b(?:thanks|thank you|no worries|that's (?:fine|ok|okay|good)|which is (?:fine|good|great)|good job|nice work)\b/;

/** A pattern is tried only on a prompt that holds one of its cue words. Compiling them all costs a hook 10 ms. */
type Wording = [cues: string, pattern: string];

const raw = String.raw;

/** Matches a "no" to what the agent just did, followed by a reason or an order. */
const OPENING_NO: Wording = [
  'no noo nope nah',
  raw`^(?:noo?|nope|nah)(?:[,.!:;-]+ ?| (?=(?:i|im|you|we|that|this|it|the|not|don'?t|do|stop|wait|no|please|let'?s|use|keep|revert|undo|remove|put|leave|just)\b))(?!.{0,12}\b(?:thanks|thank you|need|worries|problem|rush|idea|that'?s (?:all|it|fine|ok|good|enough)|it'?s (?:fine|ok|good)|all good|looks good|go ahead|not (?:yet|now|for now|really)|nothing else|i'?m (?:good|fine|done))\b)\S+ \S`,
];

const WORDINGS: readonly Wording[] = [
  [
    'wrong incorrect not',
    raw`^(?:wrong|incorrect|not (?:quite|like that|that one|what i))\b(?! (?:\w+ ){0,3}(?:should|must|is|are|gets?|causes?|crash(?:es)?|returns?|shows?)\b)`,
  ],
  [
    'stop',
    raw`^stop(?:[,.!]+ \S| (?:doing|adding|changing|using|making|touching|editing|creating|guessing|asking|ignoring|rewriting)\b)`,
  ],
  [
    'redo undo revert roll',
    raw`^(?:(?:can|could) you )?(?:redo|undo|revert|roll back) (?:it\b|(?:this|that|these|those)(?:$|[,.!]| (?:and|properly|again|please|last|changes?|edits?)\b)|your\b|what you\b|the (?:\w+ ){1,2}you\b)`,
  ],
  ['redo', raw`^redo the\b.*\b(?:you|wrong|properly)\b`],
  // A verdict on the agent's work.
  [
    'wrong incorrect backwards not',
    raw`^(?:that|this|it)(?:'?s| is| was)(?: \w+)? (?:wrong|incorrect|backwards|not (?:right|correct|true|it|how|the (?:right|one)))\b`,
  ],
  [
    'what',
    raw`(?:n'?t|\bnot) what (?:i|we) (?:asked|wanted|want|meant|said|requested|need|needed|agreed|had in mind)\b`,
  ],
  [
    'wrong incorrect broken not false',
    raw`\b(?:your \w+(?: \w+)?|(?:that|this|the) \w+(?: \w+)? you \w+(?: \w+)?) (?:is|are|was|were|looks?|seems?)(?: \w+)? (?:wrong|incorrect|broken|not (?:right|correct)|false)\b`,
  ],
  [
    'your',
    raw`\byour (?:\w+ )?(?:change|fix|edit|commit|patch|code|refactor)s? (?:broke|breaks|(?:did|does)${NOT} (?:work|fix|help|compile))`,
  ],
  [
    'you u',
    raw`\b${YOU} (?:wrong|incorrect|mistaken|missed|missing|forgot(?:ten)?|ignored|ignoring|broke|broken|skipped|overlooked|misread|misunderstood|misunderstanding|hallucinat\w+|left out|messed|screwed|overwrote|made (?:\w+ ){1,2}up|made a mistake|got (?:\w+ ){1,2}wrong|did (?:\w+ ){1,2}wrong|failed to|keep \w+ing|(?:was )?supposed to|should${NOT}? have)\b`,
  ],
  ['wrong', raw`\b${YOU} \w+(?: \w+){0,2} the wrong\b`],
  ['you u', raw`\b(?:you|u) (?:still )?(?:(?:did|have|were)${NOT}|never) (?!have to|need to|see|know|get a chance)\w+`],
  [
    'why',
    raw`^why (?:on earth |the \w+ )?(?:(?:are|do) you (?:still|keep)|did${NOT} you|would you|did you (?:delete|remove|change|touch|revert|ignore|skip))\b`,
  ],
  // The user has to repeat an instruction.
  [
    'meant said told asked',
    raw`(?:^|\b(?:but|like|as|what) )i (?:actually |already |just |explicitly |clearly |specifically |really )?(?:meant(?! to (?:ask|say|mention|tell))|said|told you|asked (?:you|for))\b`,
  ],
  ['ask say want wanted tell mean', raw`^i (?:did${NOT}|never) (?:ask|say|want|wanted|tell|mean)\b`],
  // The agent's fix did not work.
  [
    'still',
    raw`^(?:(?:this|it|that)(?:'?s| is)? )?still (?:not working|broken|wrong|fail(?:s|ing)|(?:does|is)${NOT} work|the same|seeing|getting)\b`,
  ],
  ['did didn didnt', raw`^(?:that|this) did${NOT} (?:work|fix|help)\b`],
];

export function isCorrection(prompt: string): boolean {
  if (prompt.startsWith('/') || /^#{1,3} /.test(prompt)) return false;
  const text = ownWords(prompt);
  if (text.length > MAX_CHARACTERS) return false;
  const present = new Set(text.split(/[^a-z]+/));
  const isCued = ([cues]: Wording): boolean => cues.split(' ').some((cue) => present.has(cue));
  const cued = WORDINGS.filter(isCued);
  if (cued.length === 0 && !isCued(OPENING_NO)) return false;

  const clauses = text
    .split(/(?<=[.!?])\s+|\n+/, SENTENCES_READ)
    .map((sentence) => sentence.trim().replace(FILLER, ''));
  // A "no" corrects only at the very start: later, it answers the user's own question.
  const opening = text.slice(0, 100).replace(/\s+/g, ' ').replace(FILLER, '');
  const corrects = (clause: string, [, pattern]: Wording): boolean => {
    const at = clause.search(pattern);
    return at !== -1 && !CONDITIONAL.test(clause.slice(0, at)) && !PRAISE.test(clause);
  };
  const isWorded =
    (isCued(OPENING_NO) && corrects(opening, OPENING_NO)) ||
    cued.some((wording) => clauses.some((clause) => corrects(clause, wording)));
  return isWorded && !NOT_ABOUT_THE_AGENT.test(text);
}

/** The prompt in lower case, without code, quotations and pasted log lines. */
function ownWords(prompt: string): string {
  return prompt
    .slice(0, 20 * MAX_CHARACTERS)
    .replace(/[’‘]/g, "'")
    .replace(/```[\s\S]*?(?:```|$)/g, '\n')
    .replace(/`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]{8,}'(?!\w)/g, 'it')
    .replace(/^(?:[ \t]*>| {4}|\t|[ \t]*\[?(?:\d{2,4}[-:]\d\d|(?:error|warn(?:ing)?|fatal|info)\b[:\]])).*$/gim, '')
    .toLowerCase()
    .trim();
}
