// One rule: its wording, and the places and commands that it sends an agent to.

import type { RuleRoute } from '../../pain/timeline.ts';
import { shortHash } from '../../util/hash.ts';
import { wordSet } from '../../util/text.ts';

export interface RuleText {
  verb: 'searching' | 'running';
  domain: string;
  use: string;
  never: string;
}

export interface Rule extends RuleText {
  /** The id of the rule's pain, or a hash of the rule's text if a person left the id out. */
  id: string;
  /** Only a label, since two merged branches may both have used it. 0 if a person left it out. */
  number: number;
  level?: 'L2' | 'L3';
  date?: string;
  /** The rule's first line, counted from 0. `end` is the line after its last. */
  line: number;
  end: number;
}

export const RULE_FORM = 'When searching <domain>, use <action>, never <old method>';
export const MAX_RULE_LENGTH = 400;

/** What may end a clause: a comma, a colon or a semicolon, a dash, or a full stop after a word. */
const PAUSE = '(?:[,:;]? | [-–—] | ?[–—] ?|(?<=[\\w`])\\. )';
const RULE_PATTERN = new RegExp(`^when (searching|running) (.+?)${PAUSE}use (.+?)${PAUSE}never (.+?)\\.?$`, 'i');

const FILE_ENDINGS = wordSet(`
  c cc cpp cs css go h html java js json jsx kt md mjs php proto py rb rs sh sql swift toml ts tsx txt vue xml yaml yml`);

export function ruleSentence({ verb, domain, use, never }: RuleText): string {
  return `When ${verb} ${domain}, use ${use}, never ${never}`;
}

/** Hashes a rule's sentence, ignoring emphasis, so that the ledger can recognise it without storing the words. */
export function ruleDigest(sentence: string): string {
  return shortHash(sentence.replace(/[*_]/g, ''), 13);
}

export function parseRuleText(sentence: string): RuleText | undefined {
  if (sentence.length > 2 * MAX_RULE_LENGTH) return undefined;
  const [, verb, domain, use, never] = RULE_PATTERN.exec(sentence) ?? [];
  if (!verb || !domain || !use || !never) return undefined;
  return { verb: verb.toLowerCase() as RuleText['verb'], domain, use, never };
}

function wordsIn(text: string): string[] {
  return text
    .split(/[\s`'"]+/)
    .map((word) => word.replace(/^\((?!.*\)\/)|(?<=\w|\/)[.,;:)]+$/g, ''))
    .filter(Boolean);
}

/** Whether a word names a path in the checkout. `origin/main` in a command does not, and nor does `CI/CD`. */
function isPath(word: string, standsAlone: boolean, isCode: boolean): boolean {
  if (/^[-@~/$]|[*?{<=:…]|\.\./.test(word) || /^and\/or$|^[A-Z]+\/[A-Z]+$|^[\w-]+\.(?:com|org|io|dev|net)\//.test(word))
    return false;
  const hasEnding = FILE_ENDINGS.has(/\.(\w+)$/.exec(word)?.[1] ?? '');
  if (!word.includes('/')) return hasEnding && standsAlone && isCode;
  return standsAlone || hasEnding || word.startsWith('./') || word.endsWith('/');
}

export function routeOf({ id, verb, domain, use, date }: RuleText & Pick<Rule, 'id' | 'date'>): RuleRoute {
  const paths = use.split('`').flatMap((part, at) => {
    const isCode = at % 2 === 1;
    const words = wordsIn(part).map((word) => word.replace(/(?::\d+|#[\w-]+)$/, ''));
    return words.filter((word) => isPath(word, verb === 'searching' && (!isCode || words.length === 1), isCode));
  });
  return {
    rule: id,
    since: date,
    paths: paths.map((path) => path.replace(/^\.\/|\/$/g, '')).filter(Boolean),
    words: wordsIn(use),
    domain,
    advice: use,
  };
}
