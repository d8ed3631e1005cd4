// Tells a wrong turn, which a skill could have spared the agent, from a failure that is part of the work.

import type { CallEvent } from '../../observe/event.ts';
import { jobsIn } from './commands.ts';
import { isEverydayJob } from './same-request.ts';

/** How many later calls are searched for what cured a failure. */
const LOOK_AHEAD = 30;

export interface WrongTurn {
  /** The call as it is stored, with our own word for the refusal. The error's text is for people only. */
  text: string;
  job?: string;
  /** Whether the command was only typed wrongly. That is a fact for one line, and no trouble with a procedure. */
  isMistyped?: boolean;
}

export function wrongTurnsIn(calls: readonly CallEvent[]): WrongTurn[] {
  return calls.flatMap((call, at): WrongTurn | [] => {
    const { error, summary, findings, complaint, refusal, deadPath, suspects } = call;
    if (!error || !summary || findings || complaint?.cause === 'code' || complaint?.cause === 'slip') return [];
    const command = refusal?.command ?? suspects?.[0]?.text;
    const [job] = command === undefined ? [] : jobsIn({ ...call, ran: [command] });
    // A missing module is no slip of the pen: a step has to come first.
    if (refusal)
      return { text: `${summary} # refused (${refusal.cause})`, job, isMistyped: refusal.cause !== 'module' };
    if (deadPath) return { text: `${summary} # no such path`, job, isMistyped: true };
    if (!job) return [];
    // A command that fails until the code is changed is work, and so is a check that is never seen to pass.
    const later = calls.slice(at + 1, at + 1 + LOOK_AHEAD);
    const cure = later.find((next) => next.changesCode || jobsThatWorked(next).includes(job));
    return isEverydayJob(job) && (!cure || cure.changesCode) ? [] : { text: summary, job };
  });
}

/** A call whose exit status was hidden may have failed again, so it shows nothing. */
function jobsThatWorked(call: CallEvent): string[] {
  return call.error || call.isUnwitnessed ? [] : jobsIn(call);
}
