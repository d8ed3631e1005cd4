// What a kind of pain has to define. Each kind is one file in this folder and one row in table.ts.
import type { CallEvent } from '../../observe/event.ts';
import type { Bypass, Repair } from '../repairs/repair.ts';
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
  /** Given the pain's latest `error`, it agrees with that error, and quotes it where it would say too little without. */
  problem(subject: PainSubject, error?: string): string;
  /** `write` gives undefined if a token is unsafe. A known fix is also told to the agent right after it fails. */
  lesson: { write(pain: PainFacts, related: RelatedPains): LessonContent | undefined; isKnownFix: boolean } | null;
  /** What the pain's ticket asks for. */
  artifact(subject: PainSubject): 'Skill' | 'Tool' | 'Index update';
  /** What the pain names that an instruction file might name too, and so be its cause. */
  names?(pain: PainFacts): NamedThing | undefined;
  /** The failure may go away by itself, so the bare fact of it is not written into an instruction file. */
  mayPass?: true;
  /** Says how to test a cure, given the pain's quoted calls. Undefined if no episode shows the right way. */
  rubric: ((pain: PainFacts, evidence: readonly string[]) => TaskRubric | undefined) | null;
  /** An evaluation's run has no user, hooks or rules to show the pain, so a case needs a check of its own for it. */
  isUnseenInRuns?: true;
  /** Whether the pain depends on one machine's programs, shell or paths, so that no team needs a skill for it. */
  isAboutOneMachine(subject: PainSubject): boolean;
  /** The part of a host that the pain is about, if any. Its lesson is then given only under that host. */
  hostPart?(subject: PainSubject): 'tools' | 'shell' | undefined;
  /** The kind holds failures of any cause, so a host's sandbox may be behind one. */
  mayComeFromSandbox?: true;
  /** Whether an episode's lesson depends on nothing in the project, and so serves all of the user's projects. */
  holdsForMachine?(subject: PainSubject, repair?: Repair): boolean;
  /** Whether nobody could act on the pain. It is recorded, but is not ranked and gets no lesson or ticket. */
  isMinor?(subject: PainSubject, sessions: number): boolean;
  /** The subject's name is the user's own words. Alike words are one pain, and recurring earns an offer, not a ticket. */
  isSaying?: true;
  /** Corrects an episode that was recorded under the rules of version 0.2 or earlier. */
  rework?(old: StoredFinding): Pick<StoredFinding, 'subject' | 'fix'>;
  /** Retrying does not raise the level, so the agent gets no notice. */
  staysQuiet?: true;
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
  /** The term, path, flag, rule, command, channel, section or saying. */
  name: string;
  /** The variety within the kind, such as `flag` for a bad command. */
  cause?: string;
  /** The program, linter or folder that the name belongs to. */
  scope?: string;
  note?: string;
  /** The folder in which the call failed. Left out for the checkout's root. */
  folder?: string;
  /** The failed command, with those of its words that may be shown. */
  command?: string;
  /** The name comes from a command's output alone, so no lesson may show it. */
  isUntyped?: true;
  /** The episode is from an earlier version, and what it stored does not prove a lesson. */
  isUnproven?: true;
  /** The part of the host that seems to have caused the failure. */
  hostCause?: CallEvent['hostCause'];
}

export interface ObservedFix {
  /** The file, path or command that worked. */
  text: string;
  /** The one flag, program or script that made the difference, where there is one. */
  token?: string;
  /** The id of the call that worked. */
  call: string;
  repair?: Repair;
}

export interface StoredFinding {
  subject: PainSubject;
  fix?: ObservedFix;
  evidence: string[];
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
  prompt?: Pick<CallEvent, 'id' | 'host' | 'session' | 'agent' | 'at'>;
  /** How many calls were wasted. The default is all of them. */
  wasted?: number;
  fix?: ObservedFix;
  bypass?: Bypass;
  /** The traits of the last failed call. A repair that it had already used has been seen to fail. */
  tried?: string[];
  /** The line that says what went wrong. The default is the last call's. */
  error?: string;
}

/** A fix, with how often and when it last worked. */
export interface CountedFix extends Omit<ObservedFix, 'call'> {
  count: number;
  sessions: number;
  lastAt: string;
  /** When a call that used it last failed in the same way. */
  failedAt?: string;
}

export interface CountedCommand extends Pick<PainSubject, 'command' | 'folder' | 'cause'> {
  sessions: number;
}

/** Looks up another pain of the same kind by its key. */
export type RelatedPains = (key: string) => (PainFacts & { lastAt: string; sessions: number }) | undefined;

export interface PainFacts {
  /** As in the latest episode. */
  subject: PainSubject;
  /** What worked, most often first. */
  fixes: CountedFix[];
  /** The last few commands that failed so. */
  commands?: CountedCommand[];
}

/** Something that has to be true of the checkout for a lesson to be shown. */
export type LessonCheck =
  | { is: 'there' | 'missing'; path: string }
  | { is: 'holding'; path: string; text: string }
  | { is: 'not-installed'; program: string }
  | ScriptCheck
  /** What an install leaves, such as `node_modules`, is neither in the folder nor above it. */
  | { is: 'not-set-up'; folder: string; name: string }
  | { is: 'no-skill'; name: string };

/** Whether the manifest that a runner such as `npm` or `make` reads there defines a script. */
export interface ScriptCheck {
  is: 'script' | 'no-script';
  runner: string;
  name: string;
  folder?: string;
  /** The workspace that the command chose, by name or by path. */
  workspace?: string;
}

/** What a pain names, in the form in which an instruction file might name it. */
export interface NamedThing {
  /** A `command` exists, but fails as it was typed. Every other sort is a name that does not exist. */
  sort: 'path' | 'script' | 'argument' | 'program' | 'skill' | 'agent' | 'command';
  word: string;
  /** The program, with its subcommands, that the word was given to. */
  program?: string;
  /** What has to be true of the checkout for the name to be dead there. */
  checks: LessonCheck[];
  /** The word that worked in its place, where that is certain. */
  replacement?: string;
  repair?: Repair;
}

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
  /** The skill whose loading shows the lesson to be false. */
  isContradictedBySkill?: string;
  /** Whether a later call used the lesson's repair, and succeeded. */
  isConfirmedBy?(call: CallEvent): boolean;
}

export interface TaskRubric {
  checks: ({ names: string } | { does: string } | { 'changes-files': true } | { 'wasted-calls': 0 })[];
  /** What each evaluation task has to ask for, so that the checks apply to it. */
  demand: string;
  /** Words that no task's prompt may hold, since they give the answer away or order the mistake. */
  spoilers: string[];
}
