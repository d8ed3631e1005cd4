// Finds the data in a command: variables' values, messages and request bodies. No detector reads it, so evidence omits
// it.
import type { Word } from 'unbash';
import type { Span } from '../../util/spans.ts';
import { wordSet } from '../../util/text.ts';

const TEXT_FLAGS = wordSet(`
  --message --body --title --notes --description --comment --payload --value --data --data-raw --data-binary
  --data-urlencode --post-data --text --form --field --raw-field`);
/** Flags that carry text only for these programs. */
const OWN_TEXT_FLAGS = new Map([
  ...['git', 'hg', 'jj', 'svn'].map((program) => [program, wordSet('-m -am -qm -sm -qam')] as const),
  ...['gh', 'glab'].map((program) => [program, wordSet('-b -t -m -f -F')] as const),
  ['curl', wordSet('-d -F -H --header --json')],
]);
/** Programs whose `NAME=value` arguments set variables. */
const SETS_VARIABLES = wordSet('env sudo export cross-env make docker podman');
/** A value that gives nothing away: a boolean, or another variable. */
const TELLS_NOTHING = /^"?(?:[01]?|true|false|\$\w+|\$\{\w+\})"?$/;

type Part = Pick<Word, 'text' | 'pos' | 'end'>;
type Other = { type: 'Redirect' | 'HereDoc' | 'HereString' };

/** A command of either shell. */
interface Command {
  name?: Part;
  prefix: readonly ((Part & { type: 'Assignment' }) | Other)[];
  suffix: readonly ((Part & { type: 'Assignment' | 'Word' }) | Other)[];
}

function valueSpan({ text, pos, end }: Part, skipped = 0): Span[] {
  return TELLS_NOTHING.test(text.slice(skipped)) ? [] : [{ start: pos + skipped, end }];
}

/** The span of the value in `NAME=value`. A `$(…)` has none, since that command may be what the evidence is about. */
function assignedSpan(word: Part): Span[] {
  const name = /^["']?\w+\+?=(?!"?\$\(|`)/.exec(word.text)?.[0];
  return name ? valueSpan(word, name.length) : [];
}

/**
 * The spans of a command's data, apart from here-documents. `feedsAnother` says that its output goes to a pipe or a
 * file.
 */
export function dataSpansIn({ name, prefix, suffix }: Command, program: string, feedsAnother: boolean): Span[] {
  const spans = prefix.flatMap((part) => (part.type === 'Assignment' ? assignedSpan(part) : []));
  const printsData = feedsAnother && (program === 'echo' || program === 'printf');
  const setsVariables = SETS_VARIABLES.has(program) || SETS_VARIABLES.has(name?.text ?? '');
  const carriesText = (flag: string): boolean => TEXT_FLAGS.has(flag) || !!OWN_TEXT_FLAGS.get(program)?.has(flag);
  let previous = '';
  for (const part of suffix) {
    if (part.type === 'Assignment') spans.push(...assignedSpan(part));
    if (part.type !== 'Word') continue;
    const { text } = part;
    const isFlag = text.startsWith('-');
    const equals = text.indexOf('=');
    if (!isFlag && (printsData || carriesText(previous))) spans.push(...valueSpan(part));
    else if (isFlag && equals !== -1 && carriesText(text.slice(0, equals))) spans.push(...valueSpan(part, equals + 1));
    else if (setsVariables && equals !== -1) spans.push(...assignedSpan(part));
    previous = text;
  }
  return spans;
}
