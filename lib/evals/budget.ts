// Caps on the number of runs and on money. They are checked before each run, so runs in flight may overshoot a cap.

import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Config } from '../project/config/schema.ts';
import { atlasHome } from '../project/paths.ts';
import { defineLog } from '../storage/define-log.ts';
import { plural } from '../util/text.ts';
import { type Clock, DAY_MS } from '../util/time.ts';
import { HaltError } from './halt.ts';

export function dollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}

/** The log of what unattended runs cost. There is one per user, since one person pays for all their projects. */
const spendLog = defineLog({
  file: () => join(atlasHome(), 'unattended-spend.jsonl'),
  schema: () => z.object({ at: z.string(), usd: z.number() }),
  rotateBytes: 1 << 20,
});

export function spentThisWeek(now: Date): number {
  return spendLog()
    .read()
    .filter(({ at }) => now.getTime() - Date.parse(at) < 7 * DAY_MS)
    .reduce((sum, { usd }) => sum + usd, 0);
}

export class RunBudget {
  runs = 0;
  usd = 0;
  #isForbidden = false;

  constructor(
    private readonly limits: Config['agent'],
    private readonly isUnattended: boolean,
    private readonly clock: Clock,
  ) {}

  /** Makes any run halt. Called when the user was told that no run is needed, and so has agreed to none. */
  forbidRuns(): void {
    this.#isForbidden = true;
  }

  /** Counts a run that is about to start. Throws a `HaltError` if a cap has been reached. */
  admit(): void {
    const { maxRuns, maxUsd, weeklyUsd } = this.limits;
    const stop = (cap: string, remedy: string): never => {
      throw new HaltError('budget', `Stopped at ${cap}. ${remedy} to go on from the finished runs.`);
    };
    if (this.#isForbidden) stop('a run that was not foreseen', 'Run it again to hear the terms, or add --yes,');
    if (this.runs >= maxRuns) stop(`the cap of ${plural(maxRuns, 'run')}`, 'Run it again, or raise --max-runs,');
    if (this.usd >= maxUsd) stop(`the cap of ${dollars(maxUsd)}`, 'Run it again, or raise --max-usd,');
    if (this.isUnattended && spentThisWeek(this.clock()) >= weeklyUsd)
      stop(
        `the weekly ceiling of ${dollars(weeklyUsd)} for unattended work`,
        'Run it at a terminal, or raise agent.weeklyUsd,',
      );
    this.runs++;
  }

  /** Takes back the count of a run that the model never answered. */
  refund(): void {
    this.runs--;
  }

  charge(usd: number): void {
    this.usd += usd;
    if (!this.isUnattended || usd === 0) return;
    spendLog().append([{ at: this.clock().toISOString(), usd }]);
  }
}
