// What the hooks and replay need from a host, the program that runs the coding agent. Each host has a folder here.
import type { Fields } from '../util/json.ts';
import type { Activity } from './activity.ts';
import type { HostName } from './host-names.ts';

/** What a hook is started to do. Each host maps its own events to these, and lib/session/hook-jobs.ts has the code for each. */
export type HookJob = 'record' | 'map' | 'session-start' | 'subagent-start' | 'catch-up' | 'session-end';

/** What the host sent to a hook, or why it could not be read. */
export type HookPayload = { fields: Fields; problem?: undefined } | { fields?: undefined; problem: string };

/** A payload that lacks a field, or has one of the wrong type. */
export class BadInputError extends Error {}

export interface HookInput {
  /** The host's own name for the event. It is logged and echoed back, and no decision depends on it. */
  event: string;
  job: HookJob;
  /** Whether the host goes on without waiting for this hook. */
  isAsync: boolean;
  /** Set where the host's listing may leave our skills out, so that this hook has to give it. */
  listsSkills?: true;
  session: string;
  agent: string;
  cwd: string;
  transcript?: string;
  /** Identifies the event, so that two installs can tell that both received it. A compaction changes it. */
  occasion: string;
  /** Set on the start of a session that has run before. */
  continues?: 'resumed' | 'compacted';
  /** The id in a typed `/atlas approve <id>`, which may be blank. */
  approving?: string;
  /** What follows a typed `/atlas remember`, which may be blank. */
  remembering?: string;
  /** Set for a subagent that is given no instruction file. */
  skipsInstructions?: boolean;
  activity?: Activity;
  /** Stands in for `activity` where the payload lacks a call's result. It gives undefined if that is not known yet. */
  readActivity?(): Promise<Activity | undefined>;
}

export interface HookReply {
  toModel?: string;
  /** A message for the user. It works only in a hook that the host waits for; an async hook's goes to the model. */
  toUser?: string;
}

export interface SessionFiles {
  id: string;
  host: HostName;
  /** One transcript for each agent. */
  files: { host: HostName; path: string; agent: string }[];
  bytes: number;
  /** The folder in which the session started, with `/`. Empty when no line names one. */
  startFolder: string;
  /** The root of the session's checkout, with `/`, where that is gone and has been worked out. */
  root?: string;
  /** The branches on which the session began and ended, where the host recorded them. */
  branches?: string[];
  /** The commit on which the session began, where the host recorded it. */
  startCommit?: string;
  startedAt: string;
  endedAt: string;
}

export interface TranscriptVisitor {
  activity(activity: Activity): void;
  /** Whether the text that was read from this path is needed. Skipping it saves parsing the largest lines. */
  wantsText(path: string): boolean;
  /** Called for a line that should have held a message, and could not be read. */
  damaged(): void;
  /** Called where the user stopped the turn. */
  interrupted?(at: string): void;
  /** Called with each turn's id, where the host's transcripts mark the start of one. */
  turnStarted?(id: string): void;
  onBytes?(count: number): void;
}

/** One host's transcripts of the sessions that started in one folder. */
export interface TranscriptFolder {
  /** With `/`. A host may keep two folders that differ only in punctuation together, and this is then one of them. */
  startFolder: string;
  /** The transcripts of the sessions' main agents. */
  mainTranscripts(): string[];
  sessions(): SessionFiles[];
  /** The branches and files that the first lines of a few of the transcripts name. */
  glance(): { branches: string[]; paths: string[] };
}

/** The sessions that are kept on this machine. What it has listed once, it does not list again. */
export interface SessionIndex {
  folders(): TranscriptFolder[];
  /** The sessions that started in, or below, one of these folders, oldest first. */
  startedIn(roots: readonly string[]): SessionFiles[];
  /** How many transcripts, of any project, are compressed in a way that we cannot open. */
  compressedFiles(): number;
}

/** A host's past sessions. This is all that a scan needs, so a host can have it without having hooks. */
export interface HostHistory {
  /** Whether the host keeps sessions on this machine. */
  isInUse(): boolean;
  index(): SessionIndex;
  subagentTranscripts(transcripts: readonly string[]): string[];
  /** Groups transcripts into sessions, oldest first. Files that are not this host's transcripts are left out. */
  groupSessions(paths: readonly string[]): SessionFiles[];
  readTranscript(path: string, session: string, agent: string, visitor: TranscriptVisitor): void;
}

/** Which instruction files a host loads. Paths are from the checkout's root, with `/`. */
export interface LoadedInstructions {
  host: HostName;
  /** How much of a project's file the host reads, where it has a limit. */
  maxProjectBytes?: number;
  /** The full path of the user's own file, which is loaded in every project. */
  userFile(): string;
  /** The files that a starting agent is given in this checkout, where they exist. */
  startFiles(root: string): readonly string[];
  /** Whether the file is loaded once it is needed, as a skill or a nested file is. */
  loadsOnDemand(path: string): boolean;
  /** The paths that a file's text pulls in, as they are written. */
  importsIn(text: string): string[];
}

/** The default host has files of its own, which can import the shared one. */
export interface HostInstructions extends LoadedInstructions {
  /** The names of the host's own file for a project, the usual one first. */
  projectFiles: readonly [string, ...string[]];
  importLine(path: string): string;
}

/** What messages say of a host. */
export interface HostWords {
  title: string;
  mcpListCommand: string;
  brokenRipgrepAdvice: string;
  /** Whether its sessions have our skills, `/atlas`, and our command on the agent's PATH. If not, no message names them. */
  hasOurCommands: boolean;
}

/** Whether a host will run one of our hooks. `modified` means that it has changed since the user trusted it. */
export type HookStanding = 'trusted' | 'untrusted' | 'modified' | 'disabled' | 'switched-off' | 'missing';

/** How our hooks are registered with a host that keeps them in one file of the user's. */
export interface HookRegistrar {
  host: HostName;
  file(): string;
  hasOurHooks(): boolean;
  /** `launcher` is the shell's words that start our hook. */
  withOurHooks(text: string, launcher: string): string;
  withoutOurHooks(text: string): string;
  standings(): HookStanding[];
  howToTrust: string;
  howToSwitchOn: string;
}

export interface Host extends Pick<HostHistory, 'groupSessions' | 'readTranscript'> {
  name: HostName;
  words: HostWords;
  instructions: LoadedInstructions;

  /** Parses a payload, or throws `BadInputError`. `argument` is the one that the hook was registered with. */
  parseHookInput(payload: unknown, now: Date, argument?: string): HookInput;
  /** What the hook prints: the reply in the host's format, or nothing. */
  formatReply(input: HookInput, reply: HookReply): string;

  /** Where the session was started. Unlike a hook's working folder, it does not follow the agent's `cd`. */
  launchFolder(): string | undefined;
  /** Whether a person is known to type this session's prompts. */
  isPersonPresent(): boolean;
  /** Whether this is known to be a session that nobody watches. */
  isHeadless(input: HookInput): boolean;
  /** Adds a folder to the end of the PATH of the agent's shell. Works only at the start of a session. */
  extendAgentPath(folder: string): void;
  /** Has the agent's shell run a line before each command. Works only at the start of a session. */
  prepareAgentShell(line: string): void;
  /** What runs the project's copy of our command in PowerShell, which `extendAgentPath` does not reach. Undefined without one. */
  powerShellCommand(checkout: { root: string; mainRoot: string }): string | undefined;
  /** Whether the checkout or the user has a skill of this name. Plugins are not looked into. */
  hasSkill(name: string, root: string): boolean;
  /** Whether the host lists our skills in this checkout by itself, or has been told not to. */
  decidesOurListing(root: string, mainRoot: string): boolean;

  /** Lists the paths of a session's transcript and of its subagents' transcripts. */
  transcriptPaths(transcript: string): string[];
  /** Maps an agent's latest calls to the turn that made them. Calls of one turn ran in parallel. */
  recentBatches(
    transcript: string,
    agent: string,
    calls: readonly { id: string; at: string }[],
    now: Date,
  ): Promise<Map<string, string>>;
}
