// Whether an agent, of any host, runs our command. Each host names its session in its commands' environment.
import { words as claudeCodeWords } from './claude-code/words.ts';
import { words as codexWords } from './codex/words.ts';
import type { HostWords } from './host.ts';

const claudeCodeSession = (): string | undefined => process.env.CLAUDE_CODE_SESSION_ID || undefined;
/** Older versions name only the thread. */
const codexSession = (): string | undefined => process.env.CODEX_SESSION_ID || process.env.CODEX_THREAD_ID || undefined;

/** The id of the session whose agent runs our command. Undefined when a person runs it at a terminal. */
export function currentSession(): string | undefined {
  return claudeCodeSession() ?? codexSession();
}

/** Whether what our command prints goes to an agent. */
export function isReadByAgent(): boolean {
  return currentSession() !== undefined;
}

/** The words of the host whose agent runs our command, or else of the default host. */
export function currentWords(): HostWords {
  return codexSession() && !claudeCodeSession() ? codexWords : claudeCodeWords;
}
