// The pause that all runs share while the model's service is busy.

const LONGEST_PAUSE_SECONDS = 60;

export class Backoff {
  /** The pauses since a run last got through, in all. */
  #pausedSeconds = 0;
  #pause: Promise<unknown> | undefined;

  constructor(
    private readonly limitSeconds: number,
    private readonly signal: AbortSignal,
    private readonly onPause?: (seconds: number, reason: string) => void,
  ) {}

  /** Starts a pause, twice as long as the last, unless one is under way. False once the limit has been waited out. */
  pause(reason: string): boolean {
    if (this.#pause) return true;
    const seconds = Math.min(this.#pausedSeconds + 1, LONGEST_PAUSE_SECONDS, this.limitSeconds - this.#pausedSeconds);
    if (seconds <= 0) return false;
    this.#pausedSeconds += seconds;
    this.onPause?.(seconds, reason);
    this.#pause = sleep(1000 * seconds, this.signal).then(() => (this.#pause = undefined));
    return true;
  }

  /** Resolves when no pause is under way, or the signal is aborted. */
  async wait(): Promise<void> {
    while (this.#pause) await this.#pause;
  }

  reset(): void {
    this.#pausedSeconds = 0;
  }
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', wake);
  });
}
