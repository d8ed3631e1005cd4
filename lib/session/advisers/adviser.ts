import type { HookContext } from '../hook-context.ts';
import type { RecordedActivity } from '../record.ts';

type Sentences = readonly (string | undefined)[];

/** Decides what to say about an event that was just recorded. Nearly always that is nothing. */
export type Adviser = (context: HookContext, recorded: RecordedActivity) => Sentences | Promise<Sentences>;

/** Joins sentences into one message that says who is speaking. Undefined if there are none. */
export function signedMessage(sentences: readonly (string | false | undefined)[]): string | undefined {
  const text = sentences.filter(Boolean).join(' ');
  return text ? `spiral-atlas: ${text}` : undefined;
}
