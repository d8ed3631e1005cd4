// Finds what the user has said in several sessions, and so may want as a rule. Nothing here reaches an agent.
import { isSaying } from '../pain/episode.ts';
import { type Pain, saysAlike, sessionsSaying } from '../pain/ledger/tally.ts';
import { candidatesFor, indexWords } from '../pain/sayings/word-index.ts';
import { compareText } from '../util/text.ts';
import { clearestRule } from './rule-wording.ts';

export interface RuleOffer {
  /** The id of the earliest of `pains`. */
  id: string;
  /** The open corrections and standing instructions that say it. */
  pains: string[];
  /** The user's words, as a rule. */
  text: string;
  sessions: number;
}

/** One offer for each thing that was said in two or more sessions, most often said first. */
export function ruleOffers(pains: Iterable<Pain>): RuleOffer[] {
  const unresolved = [...pains].filter((pain) => isSaying(pain) && pain.count > 0 && pain.status !== 'resolved');
  return groupAlike(unresolved)
    .flatMap((group) => {
      // To dismiss one pain of a group is to decline its rule.
      if (group.some(({ status }) => status === 'dismissed')) return [];
      const sessions = sessionsSaying(group);
      const text = sessions > 1 ? clearestRule(group.flatMap(textsOf)) : undefined;
      return text ? { id: (group[0] as Pain).id, pains: group.map(({ id }) => id), text, sessions } : [];
    })
    .sort((a, b) => b.sessions - a.sessions || compareText(a.id, b.id));
}

/** The corrections and standing instructions, of any status, whose words are alike to a rule's text. */
export function painsSaying(text: string, pains: Iterable<Pain>): Pain[] {
  const said = [...pains].filter((pain) => isSaying(pain) && pain.count > 0);
  // An offer's text may have been reworded, so the words that it came from are compared too.
  const sources = said.flatMap(textsOf).filter((saying) => clearestRule([saying]) === text);
  return said.filter((pain) => [text, ...sources].some((words) => saysAlike(pain, words)));
}

function textsOf({ sayings = [] }: Pain): string[] {
  return sayings.map(({ text }) => text);
}

/** Groups pains, earliest first. Alike pains exist when their kinds differ, or an earlier version recorded them. */
function groupAlike(pains: Pain[]): Pain[][] {
  const index = new Map<string, string[]>();
  const groups = new Map<string, Pain[]>();
  for (const pain of pains.sort((a, b) => compareText(a.firstAt, b.firstAt) || compareText(a.id, b.id))) {
    const texts = textsOf(pain);
    const groupFor = (text: string): string | undefined =>
      candidatesFor(index, text).find((id) => groups.get(id)?.some((other) => saysAlike(other, text)));
    const id = texts.map(groupFor).find(Boolean) ?? pain.id;
    groups.set(id, [...(groups.get(id) ?? []), pain]);
    for (const text of texts) indexWords(index, text, id);
  }
  return [...groups.values()];
}
