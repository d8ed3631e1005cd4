import { UserError } from '../util/errors.ts';

export type HaltCause = 'login' | 'quota' | 'budget' | 'outage' | 'interrupted';

/** No more runs can be made for now. It says nothing about what was being tried, and the finished runs are kept. */
export class Halt extends UserError {
  readonly why: HaltCause;

  constructor(why: HaltCause, message: string) {
    super(message);
    this.why = why;
  }
}
