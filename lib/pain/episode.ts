import { keyHash } from '../observe/key-hash.ts';
import { foldTerm } from '../observe/terms.ts';
import { shortHash } from '../util/hash.ts';

/** Stands for the session of a correction that was typed at a terminal. */
export const OUTSIDE_ANY_SESSION = 'terminal';

export const PAIN_KINDS = [
  'repeat-search',
  'empty-search',
  'hard-find',
  'dead-path',
  'bad-command',
  'failed-check',
  'stuck',
  'tool-fault',
  'stale-read',
  'dead-route',
  'correction',
] as const;
export type PainKind = (typeof PAIN_KINDS)[number];

export type Level = 1 | 2 | 3 | 4;

/** A pain's key in parts, for wording it. */
export interface Subject {
  /** The term, path, flag, rule, command, channel, section or correction. */
  name: string;
  /** Which variety of its kind this is. */
  cause?: string;
  /** The program, linter or folder that the name belongs to. */
  scope?: string;
  note?: string;
}

export interface Fix {
  /** The file, path or command that worked. */
  text: string;
  /** The one flag, program or script that made the difference, where there is one. */
  token?: string;
  call: string;
}

export interface Episode {
  id: string;
  pain: string;
  /** Related pains share a topic, and so a ticket. A pain on its own is its own topic. */
  topic: string;
  kind: PainKind;
  key: string;
  subject: Subject;
  session: string;
  agent: string;
  at: string;
  level: Level;
  calls: string[];
  /** A lint run's one call is shared among its rules, so this can be a fraction. */
  wasted: number;
  retries: number;
  evidence: string[];
  fix?: Fix;
  commit?: string;
}

/** The key of a `stuck` pain. Where the summary leaves values out, the key ends in the id of the whole command. */
export function stuckKey(summary: string, stuckId: string | undefined): string {
  return stuckId ? `${summary} [pain ${stuckId}]` : summary;
}

export function painId(kind: PainKind, key: string): string {
  const stuckId = kind === 'stuck' && / \[pain ([\da-f]{10})\]$/.exec(key)?.[1];
  if (stuckId) return stuckId;
  const isTerm = kind === 'empty-search' || kind === 'hard-find';
  return keyHash(kind, isTerm ? foldTerm(key) : key);
}

export function topicId(kind: PainKind, family: string): string {
  return shortHash(`topic\n${kind}\n${family}`);
}

/** One call belongs to one episode, except that it can trip several rules or show several stale sections. */
export function slotOf({ kind, key }: Pick<Episode, 'kind' | 'key'>): string {
  return kind === 'failed-check' || kind === 'stale-read' ? painId(kind, key) : '';
}

export function correctionEpisode(origin: Pick<Episode, 'id' | 'session' | 'agent' | 'at'>, text: string): Episode {
  const { id, session, agent, at } = origin;
  const pain = painId('correction', id);
  return {
    id: shortHash(id, 13),
    pain,
    topic: pain,
    kind: 'correction',
    key: id,
    subject: { name: text },
    session,
    agent,
    at,
    level: 3,
    calls: [id],
    wasted: 0,
    retries: 0,
    evidence: [text],
  };
}
