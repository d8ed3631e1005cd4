// What a session's log keeps of an event: a command's text only where a later hook can have a use for it.
import type { CallEvent, Event } from './event.ts';

const OPENING_WORDS = 4;
const NAME = /^[\w@.][\w@.:/-]*$/;
const FLAG = /^(?:--[A-Za-z][\w-]*|-[A-Za-z][a-z]{0,8})(?==|$)/;

/** The program, its subcommands and the names of its flags, which is all that can contradict a lesson. */
function outlineOf(command: string): string {
  const [program = '', ...args] = command.replace(/"[^"]*"?|'[^']*'?/g, '…').split(' ');
  const opening = args.slice(0, OPENING_WORDS - 1);
  const end = opening.findIndex((arg) => !NAME.test(arg));
  // The fields of `--json` are refused like flags.
  const flags = args.flatMap((arg, at) => (args[at - 1] === '--json' ? arg : (FLAG.exec(arg)?.[0] ?? [])));
  return [program, ...(end === -1 ? opening : opening.slice(0, end)), ...flags].join(' ');
}

/**
 * `earlier` holds the agent's events before this one, as far back as a hook's detectors look. A command that ran is
 * kept whole only after a refusal, which it may repair, and a failed one only if it has failed before.
 */
export function storedEvent(event: Event, earlier: readonly Event[]): Event {
  if (event.type !== 'call') return event;
  const sincePrompt = earlier.slice(earlier.findLastIndex(({ type }) => type === 'prompt') + 1);
  const calls = sincePrompt.filter((other): other is CallEvent => other.type === 'call');
  return {
    ...event,
    ran: calls.some(({ refusal }) => refusal) ? event.ran : event.ran?.map(outlineOf),
    failedCommand: calls.some(({ failure }) => failure === event.failure) ? event.failedCommand : undefined,
  };
}
