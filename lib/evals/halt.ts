import { UserError } from '../util/errors.ts';

type HaltCause = 'login' | 'quota' | 'budget' | 'outage' | 'interrupted';

/** Thrown when no more runs can be made for now. It is no verdict on the skill, and finished runs stay cached. */
export class HaltError extends UserError {
  constructor(
    readonly why: HaltCause,
    message: string,
  ) {
    super(message);
  }
}
