// Tells a line that sends the agent to a thing from one that forbids it, calls it gone, or asks for it to be made.
import { once } from '../../util/once.ts';
import { type Line, toText } from './lines.ts';
import type { Mention } from './mentions.ts';

/** A word before the thing, in its clause, that rules it out. */
const NEGATION =
  /\b(?:not|never|no|don't|dont|doesn't|isn't|won't|can't|cannot|shouldn't|mustn't|avoid|stay away from|ignore|instead of|rather than|stop using|formerly|previously|used to|was|(?:renamed|moved|migrated) from|replaces|old|legacy|deprecated|obsolete|removed|wrong|bad|incorrect|forbidden)\b|[❌✗✘🚫]|~~/giu;
/** After a negation, these words turn it round, as in "never commit without running …". */
const REVERSAL =
  /\b(?:forget|skip|without|before|until|unless|but|instead(?! of)|so|then|see|use only)\b|, *(?:use|run|read|prefer|import|call)\b|^(?:old|legacy|deprecated|bad) \w+ (?:is|are) \w+ed (?:in|by)\b|[✅✓✔]/iu;
/** What follows a thing that the line calls gone or wrong. */
const CALLED_GONE =
  /^[^.;,]{0,30}?(?:\b(?:does(?: not|n't) (?:exist|work)|no longer|used to|do(?: not|n't) use\W*$|(?:is|are|was|were|has been|have been) (?:now )?(?:not|off[ -]limits|the (?:old|wrong|former)|gone|dead|broken|wrong|deprecated|obsolete|forbidden|removed|deleted|renamed|moved|replaced)|(?:must|should) (?:not|never)|will (?:fail|not)|fails(?! (?:if|when|unless|on)\b))\b|[#(] *(?:wrong|bad|deprecated|(?:don't|never)(?! (?:skip|forget))|not(?= *$|\)| (?:this|here|any ?more|\w+(?:ed|ing))\b))\b|[❌✗✘🚫]|(?:→|->) *(?:`|\S*[/:]|\S+$|(?:npm|pnpm|yarn|bun|make|just|use) ))/iu;
/** What leads up to a path that is still to be made, or is only an example. */
const MAKING =
  /\b(?:creates?|generates?|writes?|saves?|produces?|outputs?|touch|mkdir|copy .* to|cp|if|whether|when present|e\.g\.|for example)(?![\w-])[^.;]*$/i;
const OPTIONAL =
  /^[^.;]{0,30}\b(?:if (?:it|they|one|present|any|available)|exists|optional|is (?:created|generated|written))\b/i;
const FORBIDDING_TITLE =
  /^\W*(?:(?:things|what|commands|paths) )?(?:never|don't|don'ts|do not|not to|(?:to )?avoid|wrong|bad|incorrect|deprecated|forbidden|anti-?patterns?|common mistakes)\b(?!.*\b(?:forget|skip|without|before)\b)|^[#*/\s]*[❌✗✘🚫]/iu;
/** A change that is told of, right before the thing. To correct such a line would rewrite history. */
const PAST_CHANGE =
  /(?<!\b(?:is|are|be|been|gets?) )\b(?:moved|renamed|deleted|dropped|split|merged|replaced|retired|mv|rm)(?: (?:the|file|folder|script|-\w+))* *[`*_"']*(?:(?:npm|pnpm|yarn|bun|make|just)(?: run)? )?$/i;
const DATED = /^\W*(?:\d{4}-\d\d(?:-\d\d)?|v\d+\.\d[\d.]*)\W*[:–—-] /;
const FORBIDDING_COLUMN =
  /^\W*(?:don't|do not|never|avoid|wrong|bad|incorrect|instead of|not|old|before|was|from|previous|former|deprecated|removed)\b|[❌✗✘🚫]/iu;
const HISTORY_HEADING = /^#+\W*(?:change ?log|(?:change|revision|version) history|history|release notes)\W*$/i;
/** A condition or a purpose in front, as in "If the tests do not pass, …", says nothing against what follows it. */
const OPENING_CLAUSE =
  /^[\W\d]*(?:if|when(?:ever)?|to|before|after|once)\b(?![^,]*\b(?:exists?|present|available|there|has|have|missing|find|found)\b)[^,]*, /i;
/** Other languages put a negation on either side of the thing, so any in its clause counts. */
const foreignNegation = once(
  () =>
    new RegExp(
      [
        `(?<![\\p{L}-])(?:${[
          'nicht|nie(?:mals)?|kein\\p{L}{0,2}|(?:an)?statt|anstelle|veraltet|entfernt|gelöscht|früher|vermeiden?',
          "pas|jamais|au lieu d[eu]|n'\\p{L}+|supprimée?|obsolète|évite[rz]",
          'nunca|ya no|no (?:existe|se|usar)|e[nm] (?:lugar|vez) de|eliminad[oa]|removid[oa]|obsolet[oa]|evit(?:a|ar|e)|não',
          'non(?= \\p{L}+(?:re|te)\\b)|invece di|niet|nooit|geen|nigdy|zamiast',
          'не|нет|никогда|нельзя|вместо|удал[её]н\\p{L}?|устарел\\p{L}*',
        ].join('|')})(?![\\p{L}-])`,
        '不要|不再|不存在|不得|不能|禁止|勿|而不是|而非|[别不]用|已(?:被|经)?(?:删除|移除|废弃|弃用)',
        'ない|ません|削除され|廃止|非推奨|ではなく|마세요|않|금지|삭제되|대신|없',
      ].join('|'),
      'iu',
    ),
);
const CLAUSE_END = /[.,;:!?] |[|()。，、；]/;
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
  const sentence = words.split(/(?<!\be\.g|\bi\.e)[.;!?] |[|—–)]| - /).at(-1) ?? '';
  const clause = sentence.replace(OPENING_CLAUSE, '');
  const after = plain(text.slice(end)).replace(/^[^`]*`(?=(?:[^`]*`[^`]*`)*[^`]*$)/, '');
  const negation = [...clause.matchAll(NEGATION)].at(-1);
  if (negation && !REVERSAL.test(clause.slice(negation.index))) return false;
  if (CALLED_GONE.test(after) || (isPath && (MAKING.test(place === 'code' ? lead : clause) || OPTIONAL.test(after))))
    return false;
  const around = `${words.split(CLAUSE_END).at(-1)} ${after.replace(/`[^`]*`/g, '_').split(CLAUSE_END)[0]}`;
  if (place === 'prose' && foreignNegation().test(around)) return false;
  if (PAST_CHANGE.test(lead.slice(-60)) || DATED.test(plain(text)) || isInHistory(lines, line)) return false;
  if (FORBIDDING_COLUMN.test(plain(columnTitle(lines, line, start)))) return false;
  return !FORBIDDING_TITLE.test(plain(titleAbove(lines, line)));
}

/** The header of the table's column that this place in a line is in. Empty outside a table. */
function columnTitle(lines: readonly Line[], at: number, start: number): string {
  let top = at;
  while (lines[top]?.text.includes('|') && lines[top - 1]?.text.includes('|')) top--;
  const column = lines[at]?.text.slice(0, start).split('|').length ?? 1;
  return top === at ? '' : (lines[top]?.text.split('|')[column - 1] ?? '');
}

/** Whether a line stands under a heading such as "Changelog", at any depth. */
function isInHistory(lines: readonly Line[], at: number): boolean {
  let level = Number.POSITIVE_INFINITY;
  for (let above = at; above >= 0 && level > 1; above--) {
    const { text, place } = lines[above] as Line;
    const depth = place === 'prose' && text.startsWith('#') ? text.search(/[^#]/) : level;
    if (depth >= level) continue;
    if (HISTORY_HEADING.test(text)) return true;
    level = depth;
  }
  return false;
}

/** The heading, lead-in or comment that introduces the list or the code that a line is in. */
function titleAbove(lines: readonly Line[], at: number): string {
  if (lines[at]?.place === 'prose' && !LIST_ITEM.test(lines[at].text)) return '';
  const isTitle = ({ text, place }: Line): boolean =>
    place === 'code' ? /^\s*(?:#|\/\/)/.test(text) : text.trim() !== '' && !LIST_ITEM.test(text) && !/^\s/.test(text);
  const title = lines.slice(Math.max(0, at - 30), at).findLast(isTitle);
  return title && (title.place === 'code' || /^#|:\W*$|\*\*$/.test(title.text.trim())) ? title.text : '';
}
