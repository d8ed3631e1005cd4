// What a kind of pain has to define. Each kind is one file in this folder and one row in table.ts.
import type { CallEvent } from '../../observe/event.ts';
import type { IndexedCall, Timeline } from '../timeline.ts';

/** A member is optional only where its default suits any kind. `null` says that the kind has no such thing. */
export interface KindDefinition {
  /** Finds the episodes in one agent's events. It must be pure, since hooks and scans have to agree. */
  detect(timeline: Timeline): Detection[];
  /** Whether a call can be in several episodes. If not, `detect` may use each of `timeline.unclaimed()` once. */
  sharesCalls: boolean;
  /** What a key names. Queries suggest sections for the map, and healing rewrites a section or a rule. */
  keyType: 'query' | 'section' | 'rule' | 'other';
  /** Says what went wrong. Captured text goes through `quoted`, which is safe in a terminal, Markdown and a notice. */
  problem(subject: PainSubject): string;
  /** `write` gives undefined if a token is unsafe. A known fix is also told to the agent right after it fails. */
  lesson: { write(pain: PainFacts): LessonContent | undefined; isKnownFix: boolean } | null;
  /** What the pain's ticket asks for. */
  artifact(subject: PainSubject): 'Skill' | 'Tool' | 'Index update';
  /** Says how to test a cure, given the pain's quoted calls. Undefined if no episode shows the right way. */
  rubric: ((pain: PainFacts, evidence: readonly string[]) => TaskRubric | undefined) | null;
  /** Whether the pain depends on one machine's programs, shell or paths, so that no team needs a skill for it. */
  isAboutOneMachine(subject: PainSubject): boolean;
  /** Words a fix so that it can follow "Worked:". The default quotes the fix. */
  remedy?(fix: string, subject: PainSubject): string;
  /** Words several pains of one family as one problem. The default counts the related pains. */
  familyProblem?(subjects: readonly PainSubject[]): string;
  /** Gives the spellings of a key one form, so that they are one pain. */
  foldKey?(key: string): string;
  /** Reads the pain's id out of a key that carries it. */
  idInKey?(key: string): string | undefined;
  /** A fix can be a placeholder such as `.`, so `atlas why` does not quote it. */
  hasPlaceholderFixes?: true;
  /** Without a fix, the pain is listed after others of the same cost. */
  ranksLastWithoutFix?: true;
  /** A transcript may lack the signal, so replaying one never withdraws an episode. */
  isOnlySeenLive?: true;
}

export type PainLevel = 1 | 2 | 3 | 4;

/** A pain's key in parts, for wording it. */
export interface PainSubject {
  /** The term, path, flag, rule, command, channel, section or correction. */
  name: string;
  /** The variety within the kind, such as `flag` for a bad command. */
  cause?: string;
  /** The program, linter or folder that the name belongs to. */
  scope?: string;
  note?: string;
}

export interface ObservedFix {
  /** The file, path or command that worked. */
  text: string;
  /** The one flag, program or script that made the difference, where there is one. */
  token?: string;
  /** The id of the call that worked. */
  call: string;
}

/** What a detector found, before it becomes an episode. */
export interface Detection {
  /** Episodes with the same kind and key are one pain. */
  key: string;
  subject: PainSubject;
  /** Pains of one kind and family share a ticket. */
  family?: string;
  level: PainLevel;
  calls: IndexedCall[];
  /** The prompt that shows the pain, where no call does. */
  prompt?: Pick<CallEvent, 'id' | 'session' | 'agent' | 'at'>;
  /** How many calls were wasted. The default is all of them. */
  wasted?: number;
  fix?: ObservedFix;
}

export interface PainFacts {
  subject: PainSubject;
  /** What worked, most often first. */
  fixes: { text: string; token?: string; count: number }[];
}

/** Something that has to be true of the checkout for a lesson to be shown. */
export type LessonCheck =
  | { is: 'there' | 'missing'; path: string }
  | { is: 'holding' | 'lacking'; path: string; text: string }
  | { is: 'not-installed'; program: string };

/** A lesson is made of our own words, and of captured tokens that `isSafeToken` has passed. */
export interface LessonContent {
  /** The lesson's text. Lessons with the same frame share one sentence, which lists their items. */
  item: string;
  frame?: readonly [opening: string, closing: string];
  checks: LessonCheck[];
  /** Whether the lesson says more than the failure itself does. */
  hasRemedy?: boolean;
  /** The lesson in the form of a rule, if it holds for teammates too. */
  asRule?: { verb: 'searching' | 'running'; domain: string; use: string; never: string };
  /** Whether a later call shows the lesson to be false. */
  isContradictedBy?(call: CallEvent): boolean;
}

export interface TaskRubric {
  checks: ({ answer: string } | { uses: string; with: string } | { 'changes-files': true } | { 'wasted-calls': 0 })[];
  /** What each evaluation task has to ask for, so that the checks apply to it. */
  demand: string;
  /** Words that no task's prompt may hold, since they give the answer away or order the mistake. */
  spoilers: string[];
}
