// Bounds the work on sources in a hook that the host waits for. It counts work, not time, so every machine agrees.

/** Each of these costs about as much as half of Node's own start. */
export const BRIEF_PATHS = 1500;
const BRIEF_BYTES = 1 << 20;

export class OverBudget extends Error {}

export class Budget {
  #paths: number;
  #bytes: number;

  constructor(isBrief = false) {
    this.#paths = isBrief ? BRIEF_PATHS : Number.POSITIVE_INFINITY;
    this.#bytes = isBrief ? BRIEF_BYTES : Number.POSITIVE_INFINITY;
  }

  /** Counts paths to look at and bytes to read, and throws once there are too many of either. */
  spend(paths: number, bytes = 0): void {
    this.#paths -= paths;
    this.#bytes -= bytes;
    if (this.#paths < 0 || this.#bytes < 0) throw new OverBudget();
  }
}
