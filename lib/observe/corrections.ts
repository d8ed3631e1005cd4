// Decides from whole sentences whether the user is telling the agent that it got something wrong. English only:
// `atlas wrong` records a correction in any language. A false ticket costs more than a missed one, so doubt means no.
import { isCommandOrDocument, LONG_PROMPT, plainWords, withoutPastes } from './own-words.ts';

const SENTENCES_READ = 6;

const FILLER =
  /^(?:(?:h+m+|u+m+|u+h+|ugh|argh|wtf|omg|lol|bro|come on|seriously|hold on|hang on|oh|ok(?:ay)?|well|so|but|and|also|wait|hey|please|pls|claude|dude|actually|again|yeah|sorry|i think|i see|i notice[d]?|it seems|seems like|looks like|it looks like)\b[\s,.:!-]*)+/;
const YOU =
  "you(?:'ve|'re| have| are| were| had)?(?: (?:just|still|also|completely|totally|clearly|actually|accidentally|again|never|only|now|already|literally|even))*";
const NOT = "(?:n'?t| not)";
/** The start of a sentence, or of a clause within one. */
const START = '(?:^|[,;:] (?:and |but )?|\\bbut | - )';
const THAT_IS = "(?:that|this|it)(?:'?s| is| was)";

/** The user takes the blame, thanks the agent, or talks about something that is not its doing. */
const NOT_ABOUT_THE_AGENT =
  /\bmy (?:bad|mistake|fault|error)\b|\bi (?:was|am|might be|may be|could be) wrong\b|\bi (?:missed|forgot|mistyped|misread|misspoke|pasted|gave you|sent you)\b|\bunrelated\b|\bnot your fault\b|\byou(?:'re| are| were) right\b|\bnever ?mind\b/;
const CONDITIONAL = /\b(?:if|whether|in case|unless|make sure|ensure|check|verify|anything|when|whenever)\b/;
const PRAISE =
  /\b(?:thanks|thank you|no worries|that's (?:fine|ok|okay|good)|which is (?:fine|good|great)|good job|nice work)\b/;
/** Matches a reason for rejecting a call that finds no fault with it. */
const NO_OBJECTION =
  /^(?:(?:what|where|which|how|who|is|are|does|did|will)\b(?! about| are you doing| did you)[^.]*\?|what(?:'?s| is| does)\b|(?:explain|tell me|show me)\b|(?:yes|yep|sure|continue|go ahead|go on|not (?:yet|now)|later|one sec|i'?ll|i will|let me|i (?:already|just) (?:did|ran)|already done)\b|(?:no+|nope|skip(?: it| this| that)?|cancel)\W*$)/;

/** A pattern is tried only on a prompt that holds one of its cue words. Compiling them all costs a hook 10 ms. */
type Wording = [cues: string, pattern: string];

const raw = String.raw;

/** Matches what follows a "no" that only answers the agent's question. */
const ANSWER = [
  raw`.{0,12}\b(?:thanks|thank you|need|worries|problem|rush|idea|that'?s (?:all|it|fine|ok|good|enough|everything)|it'?s (?:fine|ok|good)|all good|looks good|go ahead|not (?:yet|now|for now|really)|nothing else|i'?m (?:good|fine|done))\b`,
  raw`.{0,30}\b(?:option \w+|(?:is|are|sounds?|seems?) (?:better|fine|enough)|go with|not worth|as is|for now|later|yet|myself)\b`,
  raw`(?:i think|i(?:'?d)? (?:prefer|rather|like)|i'?ll|i will|i can|we can|nobody|no one|none|(?:it'?s |they'?re )?only|just the|(?:i |we )?(?:have${NOT}|do${NOT} (?:have|know|think so|mind|care))|skip|(?:leave|keep) (?:it|them|that)\W*$)`,
].join('|');

/** These correct only at the very start of a prompt. Later, they answer the user's own question or limit a new task. */
const OPENINGS: readonly Wording[] = [
  // A "no" to what the agent just did, followed by a reason or an order.
  [
    'no noo nooo nope nah',
    raw`^(?:no+|nope|nah)(?:[,.!:;-]+ ?| - | (?=(?:i|im|you|we|thats?|this|its?|the|not|don'?t|do|stop|wait|no|please|let'?s|use|keep|revert|undo|remove|put|leave|just|still|wrong|never|always)\b))(?!${ANSWER})\S+ \S`,
  ],
  [
    'don not',
    raw`^(?:do${NOT}|(?:can|could) you (?:please )?not) (?!(?:worry|forget|know|think|care|mind|bother|need|have|see|understand|remember|hesitate|ever|we|you|i|they|be afraid|implement|start|code)\b)(?!.*\b(?:yet|for now|anything|any (?:code|changes|files)|just (?:explain|tell|plan|answer|look)|from now on|going forward)\b)\w`,
  ],
  [
    'not',
    raw`^not (?!(?:sure|now|yet|bad|really|today|necessar\w+|need\w*|urgent|important|a (?:big|fan|problem|priority|blocker)|for now|right now|at the moment|that i|only|too|much|all|\w+ing)\b)(?:\S+ ){0,4}\S+[,.;] \S`,
  ],
  ['stop', raw`^stop\W*$`],
  ['alone', raw`^leave (?:\S+ ){1,3}alone\b`],
  [
    'same nothing',
    raw`^(?:(?:[\w ]{1,20}, )?(?:exact |the )?same (?:error|issue|problem|failure|result|thing)(?:$|[.,:!]| again| as before)|nothing (?:has )?changed)`,
  ],
  [
    'too',
    raw`^(?:way |far |much |still )?too (?:much|verbose|long|wordy|complicated|complex|many)\b(?! (?:\w+ ){1,2}(?:is|are|get)\b)`,
  ],
];

const WORDINGS: readonly Wording[] = [
  [
    'wrong incorrect not',
    raw`^(?:wrong|incorrect|not (?:quite|like that|that one|what i))\b(?! (?:\w+ ){0,3}(?:should|must|is|are|gets?|causes?|crash(?:es)?|returns?|shows?)\b)`,
  ],
  [
    'stop quit',
    raw`${START}(?:please )?(?:stop[,.!]+ \S|(?:stop|quit) (?!(?:poll|listen|serv|send|show|display|return|accept|support|track|charg|publish|everyth)ing\b)\w+ing\b)`,
  ],
  [
    'redo undo revert roll',
    raw`^(?:(?:can|could) you )?(?:redo|undo|revert|roll back) (?:it\b|(?:this|that|these|those)(?:$|[,.!]| (?:and|properly|again|please|last|changes?|edits?)\b)|your\b|what you\b|the last (?:edit|change)|the (?:\w+ ){1,2}you\b)`,
  ],
  ['redo', raw`^redo the\b.*\b(?:you|wrong|properly)\b`],
  ['back', raw`${START}(?:put|change|switch|set|move) (?:it|that|them|those|this) back\b`],
  [
    'remove delete rid drop',
    raw`\b(?:remove|delete|get rid of|drop) (?:\S+ ){1,4}you (?:just )?(?:added|wrote|put|introduced)\b`,
  ],
  ['again', raw`^(?:read|look at) (?:\S+ ){1,3}again\b`],
  // A verdict on the agent's work.
  [
    'wrong incorrect backwards not isn',
    raw`${START}(?:${THAT_IS}(?: \w+)? (?:wrong|incorrect|backwards)|(?:${THAT_IS}(?: \w+)? not|(?:that|this) isn't) (?:right|correct|true|it|how|what|where|why|the (?:right|one|way|point|file|problem|issue|cause)|going to work|an? (?:fix|solution)))\b`,
  ],
  ['not isn', raw`^(?:that(?:'?s| is) not|that isn't) (?:the|our|my) (?!(?:end|priority|worst)\b)`],
  ['not', raw`^it(?:'?s| is) \S+(?: here)?,? (?:and )?not (?!(?:too|very|a|that|so|urgent)\b)\S+$`],
  [
    'right correct true sense',
    raw`${START}(?:(?:that|this) (?:does${NOT} (?:(?:look|seem|sound) (?:right|correct)|make (?:any )?sense)|makes no sense)|i do${NOT} think ${THAT_IS} (?:right|correct|true))`,
  ],
  [
    'too overkill over overengineered overcomplicated hack hacky',
    raw`${START}${THAT_IS} (?:\w+ ){0,2}(?:too (?:much|verbose|wordy|complicated|complex|clever)|overkill|over-?(?:engineered|complicated)|hacky?)\b`,
  ],
  [
    'what',
    raw`(?:n'?t|\bnot) what (?:i|we) (?:asked|wanted|want|meant|said|requested|need|needed|agreed|had in mind)\b`,
  ],
  [
    'your you',
    raw`\b(?:your \w+(?: \w+)?|(?:that|this|the) \w+(?: \w+)? you (?:just )?\w+(?: \w+)?) (?:(?:is|are|was|were|looks?|seems?)(?: \w+)? (?:wrong|incorrect|broken|not (?:right|correct)|false|failing)|(?:do|does|did|is|are|wo)${NOT}|fails?|breaks?|broke)\b`,
  ],
  [
    'your',
    raw`\byour (?:\w+ )?(?:change|fix|edit|commit|patch|code|refactor)s? (?:broke|breaks|(?:did|does)${NOT} (?:work|fix|help|compile))`,
  ],
  [
    'doesn don not isn can worse',
    raw`${START}(?:that|this|those)(?: \w+)? (?:do(?:es)?${NOT} (?:even )?(?:exist|compile|work$)|can'?t be (?:right|true|correct)|(?:made|makes) (?:it|things) worse|is${NOT} (?:using|following|doing|matching))`,
  ],
  ['shouldn', raw`${START}shouldn't (?:that|this|it|you) `],
  [
    'now',
    raw`(?:^|\bbut )now (?:\S+ ){1,4}(?:(?:is|are) (?:gone|missing|broken|failing)|do(?:es)?${NOT} \w+|fails?|crashes)\b`,
  ],
  ['why', raw`^why (?:is|are|was|were) (?:\S+ ){1,8}(?:now|gone|removed|deleted|changed)\b`],
  [
    'your',
    raw`\b(?:before|after|since) your (?:last )?(?:change|fix|edit|commit|refactor)s?\b.*(?:n't|\b(?:gone|broken?|fails?|no longer|anymore)\b)`,
  ],
  // What the agent did, or left undone.
  [
    'you',
    raw`\b${YOU} (?:wrong|incorrect|mistaken|missed|missing|forgot(?:ten)?|ignored|ignoring|broke|broken|skipped|overlooked|misread|misunderstood|misunderstanding|hallucinat\w+|over(?:think|complicat|engineer)\w+|left out|messed|screwed|overwrote|made (?:\w+ ){1,2}up|made a mistake|got (?:\w+ ){1,2}wrong|did (?:\w+ ){1,2}wrong|failed to|keep \w+ing|(?:was )?supposed to|should${NOT}? have (?:\w+ed|been|done|run|made|kept|left|put|known|told|written|read)|told not)\b`,
  ],
  [
    'you',
    raw`${START}${YOU} (?:(?:deleted|removed|dropped|reverted|duplicated|hard-?coded|introduced|lied|left|guessing|not (?:listening|following|reading))\b|\w+(?:ed|ing) .*(?:\bagain\b|\binstead of\b|\bwithout (?:asking|running|checking|testing)|!!)|(?:said|claimed) .*\bbut\b|should${NOT} |can'?t (?:just|assume) |only (?:did|\w+ed) )`,
  ],
  // People seldom tell the agent what it did, except to object.
  [
    'you',
    raw`(?:^|\bbut |\bbecause )${YOU} (?:force )?(?!(?:fix|solv|nail|mention|ask|suggest|propos|recommend|offer|list|describ|explain|finish|complet|allow|not|start|work|help)ed\b)(?:\w+[^e\W]ed|wrote|put|took|ran)\b(?!.*(?:\?|\b(?:nice|great|good|perfect|earlier|yesterday|last (?:time|week))\b))`,
  ],
  ['wrong', raw`\b${YOU} \w+(?: \w+){0,5} the wrong\b`],
  ['you', raw`\byou (?:still )?(?:(?:did|have|were)${NOT}|never) (?!have to|need to|see|know|get a chance)\w+`],
  [
    'why',
    raw`${START}why (?:on earth |the \w+ )?(?:(?:are|do) you (?:still|keep)|(?:did|have|are)${NOT} you|would you(?! (?:recommend|suggest|choose|pick|prefer))|(?:did|have|are) you (?!(?:choos|chose|pick|decid|think|say|go with|recommend|suggest|prefer|opt))\w)`,
  ],
  ['who even many', raw`${START}(?:who (?:told|asked) you|did you even|how many times (?:do|have|must) i)\b`],
  // What the user does not want.
  ['don', raw`^(?:we do${NOT} (?:use|do) (?:\S+ ){1,3}(?:here|in this)|i do${NOT} want (?!to\b)\w+)\b`],
  ['don not', raw`${START}(?:please )?do${NOT} \w+ .*\b(?:like that|again)\W*$`],
  ['wanted expected', raw`^i (?:wanted|expected) (?:\S+ ){1,6}not\b`],
  ['already', raw`^we already have (?:an?|one)\b`],
  // The user has to repeat an instruction.
  [
    'talked discussed agreed',
    raw`${START}we(?:'ve)? (?:already |just )?(?:talked about|discussed|agreed on) (?:this|that)\b`,
  ],
  [
    'meant said told asked',
    raw`(?:${START}|\b(?:like|as|what) )i(?:'?ve)? (?:actually |already |just |only |explicitly |clearly |specifically |literally |really )?(?:meant(?! to (?:ask|say|mention|tell))|said|told you|asked (?:you|for))\b`,
  ],
  [
    'ask asked say said want wanted tell told mean',
    raw`${START}i (?:did${NOT}|never) (?:ask|asked|say|said|want|wanted|tell|told|mean)\b`,
  ],
  // The agent's fix did not work.
  [
    'still',
    raw`(?:${START}(?:(?:this|it|that|i)(?:'?s| is|'?m)? )?|^the (?:\w+ ){1,3})still (?:not (?:working|fixed|right|showing|there)|no (?!(?:idea|word|reply|news|answer)\b)\w+|(?:show|return|throw|giv|say)(?:e?s|ing)|broken|wrong|fail(?:s|ing)?|crash(?:es|ing)|hangs|happen(?:s|ing)|misaligned|(?:does|is|do)${NOT} (?:work|show|build|compile)\w*|the same|see(?:ing)?|get(?:ting)?)\b`,
  ],
  ['did didn', raw`^(?:(?:that|this|it) )?did${NOT} (?:work|fix|help|do anything|change anything)\b`],
];

export function isCorrection(prompt: string): boolean {
  if (isCommandOrDocument(prompt)) return false;
  const text = plainWords(withoutPastes(prompt));
  const isLong = text.length > LONG_PROMPT;
  const sentences = text
    .split(/(?<=[.!?])\s+|\n+/, isLong ? 1 : SENTENCES_READ)
    .map((sentence) => sentence.slice(0, LONG_PROMPT).trim());
  const present = new Set(sentences.join(' ').split(/[^a-z]+/));
  const isCued = ([cues]: Wording): boolean => cues.split(' ').some((cue) => present.has(cue));
  const corrects = (clause: string, [, pattern]: Wording): boolean => {
    const at = clause.search(pattern);
    if (at === -1) return false;
    // Praise that is followed by "but" only softens the correction.
    const but = clause.lastIndexOf('but ', at + 2);
    const from = Math.max(0, but);
    return !CONDITIONAL.test(clause.slice(from, at)) && !PRAISE.test(clause.slice(from));
  };

  const clauses = sentences.map((sentence) => sentence.replace(FILLER, ''));
  const opening = text.slice(0, 200).replace(/\s+/g, ' ').replace(FILLER, '');
  const isWorded =
    (!isLong && OPENINGS.some((wording) => isCued(wording) && corrects(opening, wording))) ||
    WORDINGS.some((wording) => isCued(wording) && clauses.some((clause) => corrects(clause, wording)));
  return isWorded && !NOT_ABOUT_THE_AGENT.test(text);
}

/** Whether the reason typed for rejecting a call corrects the agent. It does unless it only asks, defers or agrees. */
export function isCorrectingReason(reason: string): boolean {
  const text = plainWords(withoutPastes(reason)).replace(FILLER, '');
  if (text.length < 2 || isCommandOrDocument(reason)) return false;
  return isCorrection(reason) || !(NOT_ABOUT_THE_AGENT.test(text) || NO_OBJECTION.test(text));
}
