import { keyHash } from '../observe/event.ts';
import type { Config } from '../project/config/schema.ts';
import type { ObservedFix, PainLevel, PainSubject } from './kinds/definition.ts';
import { PAIN_KINDS, type PainKind } from './kinds/table.ts';
import type { Bypass } from './repairs/repair.ts';

/** Stands for the session of a correction that was typed at a terminal. */
export const OUTSIDE_ANY_SESSION = 'terminal';

/** The version of the rules by which episodes are found. Episodes of version 1 have no `rules` field. */
export const DETECTION_RULES = 2;

/** One occurrence of a pain, in one agent's calls. */
export interface Episode {
  id: string;
  pain: string;
  /** Related pains share a topic, and so a ticket. A pain on its own is its own topic. */
  topic: string;
  kind: PainKind;
  key: string;
  subject: PainSubject;
  /** Left out for the default host, as in every record of an earlier version. */
  host?: string;
  session: string;
  agent: string;
  at: string;
  level: PainLevel;
  calls: string[];
  /** The calls wasted. A lint run's one call is shared among its rules, so this can be a fraction. */
  wasted: number;
  retries: number;
  evidence: string[];
  /** The line that says what went wrong. It is shown only to people. */
  error?: string;
  fix?: ObservedFix;
  bypass?: Bypass;
  tried?: string[];
  rules?: number;
  commit?: string;
}

export function painId(kind: PainKind, key: string): string {
  const { idInKey, foldKey } = PAIN_KINDS[kind];
  return idInKey?.(key) ?? keyHash(kind, foldKey?.(key) ?? key);
}

/** Tells apart the episodes that share a call. Empty for a kind whose calls belong to one episode each. */
export function sharedCallKey({ kind, key }: Pick<Episode, 'kind' | 'key'>): string {
  return PAIN_KINDS[kind].sharesCalls ? painId(kind, key) : '';
}

export function problemOf({ kind, subject }: Pick<Episode, 'kind' | 'subject'>): string {
  return PAIN_KINDS[kind].problem(subject);
}

/** The problem as a person reads it in a list. An agent, which has just seen the error, gets the shorter `problemOf`. */
export function headingOf({ kind, subject, error }: Pick<Episode, 'kind' | 'subject' | 'error'>): string {
  return PAIN_KINDS[kind].problem(subject, error);
}

export function isMinor({
  kind,
  subject,
  sessions = 1,
}: Pick<Episode, 'kind' | 'subject'> & { sessions?: number }): boolean {
  return PAIN_KINDS[kind].isMinor?.(subject, sessions) ?? false;
}

/** Leaves out standing instructions where the settings keep no trace of prompts. */
export function storableEpisodes(episodes: Episode[], { habits }: Config): Episode[] {
  return habits.requests ? episodes : episodes.filter(({ kind }) => kind !== 'instruction');
}

/** Whether this is something that the user said: a correction or a standing instruction. */
export function isSaying({ kind }: Pick<Episode, 'kind'>): boolean {
  return PAIN_KINDS[kind].isSaying ?? false;
}
