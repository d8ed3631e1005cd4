// Tells a line that sends the agent to a thing from one that forbids it, calls it gone, or asks for it to be made.
import { type Line, toText } from './lines.ts';
import type { Mention } from './mentions.ts';

const NEGATION =
  /\b(?:not|never|no|don't|dont|doesn't|isn't|won't|can't|cannot|shouldn't|mustn't|avoid|instead of|rather than|stop using|formerly|previously|used to|was|(?:renamed|moved|migrated) from|replaces|old|legacy|deprecated|obsolete|removed|wrong|bad|incorrect|forbidden)\b|[❌✗✘🚫]|~~/giu;
/** After a negation, these words turn it round, as in "never commit without running …". */
const REVERSAL =
  /\b(?:forget|skip|without|before|until|unless|but|instead(?! of)|so|then|see|use only)\b|, *(?:use|run|read|prefer)\b|[✅✓✔]/iu;
const CALLED_GONE =
  /^[^.;,]{0,30}?(?:\b(?:does(?: not|n't) (?:exist|work)|no longer|(?:is|are|was|were|has been|have been) (?:now )?(?:not|gone|dead|broken|wrong|deprecated|obsolete|forbidden|removed|deleted|renamed|moved|replaced)|(?:must|should) (?:not|never)|will (?:fail|not)|fails)\b|[#(] *(?:wrong|bad|deprecated|don't|never|not)\b|[❌✗✘🚫]|→|->)/iu;
const MAKING =
  /\b(?:creates?|generates?|writes?|saves?|produces?|outputs?|touch|mkdir|copy .* to|cp|if|whether|when present|e\.g\.|for example)(?![\w-])[^.;]*$/i;
const OPTIONAL =
  /^[^.;]{0,30}\b(?:if (?:it|they|one|present|any|available)|exists|optional|is (?:created|generated|written))\b/i;
const FORBIDDING_TITLE =
  /^\W*(?:(?:things|what|commands|paths) )?(?:never|don't|don'ts|do not|not to|(?:to )?avoid|wrong|bad|incorrect|deprecated|forbidden|anti-?patterns?|common mistakes)\b(?!.*\b(?:forget|skip|without|before)\b)|^[#*/\s]*[❌✗✘🚫]/iu;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;

function plain(bytes: string): string {
  return toText(bytes).replaceAll('’', "'");
}

/** Whether the line steers the agent towards what it mentions. `isPath` also excuses a file that is still to be made. */
export function sendsTo(lines: readonly Line[], { line, start, end }: Mention, isPath: boolean): boolean {
  const { text, place } = lines[line] as Line;
  const previous = lines[line - 1];
  const isWrapped =
    place === 'prose' &&
    previous?.place === 'prose' &&
    !LIST_ITEM.test(text) &&
    /[\w,]$/.test(previous.text) &&
    !previous.text.startsWith('#');
  // Other code spans are blanked, so that a word such as `--no-cache` or `old/` is not read as English.
  const lead = plain((isWrapped ? `${previous.text} ` : '') + text.slice(0, start));
  const words =
    place === 'code' ? lead.replace(/^[^#❌✗✘🚫]*/u, '') : lead.replace(/`[^`]*`|`[^`]*$|\S*[/-]\S*\w/g, '_');
  const clause = words.split(/(?<!\be\.g|\bi\.e)[.;!?] |[|—–)]| - /).at(-1) ?? '';
  const after = plain(text.slice(end)).replace(/^[^`]*`(?=(?:[^`]*`[^`]*`)*[^`]*$)/, '');
  const negation = [...clause.matchAll(NEGATION)].at(-1);
  if (negation && !REVERSAL.test(clause.slice(negation.index))) return false;
  if (CALLED_GONE.test(after) || (isPath && (MAKING.test(place === 'code' ? lead : clause) || OPTIONAL.test(after))))
    return false;
  return !FORBIDDING_TITLE.test(plain(titleAbove(lines, line)));
}

/** The heading, lead-in or comment that introduces the list or the code that a line is in. */
function titleAbove(lines: readonly Line[], at: number): string {
  if (lines[at]?.place === 'prose' && !LIST_ITEM.test(lines[at].text)) return '';
  const isTitle = ({ text, place }: Line): boolean =>
    place === 'code' ? /^\s*(?:#|\/\/)/.test(text) : text.trim() !== '' && !LIST_ITEM.test(text) && !/^\s/.test(text);
  const title = lines.slice(Math.max(0, at - 30), at).findLast(isTitle);
  return title && (title.place === 'code' || /^#|:\W*$|\*\*$/.test(title.text.trim())) ? title.text : '';
}
