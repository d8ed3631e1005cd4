import type { HookInput, Host } from '../hosts/host.ts';
import { DEFAULT_HOST } from '../hosts/host-names.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { SessionLog } from '../pain/session-log.ts';
import type { Config } from '../project/config/schema.ts';
import { type FaultCode, recordFault } from '../project/diagnostics/faults.ts';
import type { Project } from '../project/project.ts';
import type { ChangedFiles } from '../remedies/map/last-check.ts';
import { checkMap, type MapCheck, type MapCheckOptions, updateMap } from '../remedies/map/staleness.ts';
import { cachedRules, type RuleIndex } from '../remedies/rules/rule-index.ts';
import { Claims } from '../storage/claims.ts';
import { LOCK_WAIT_MS } from '../storage/lock.ts';
import { UserError } from '../util/errors.ts';

/** Two deliveries of an event within this time count as one. With two installs, the host starts both hooks at once. */
const SAME_OCCASION_MS = 10_000;

/** How long a synchronous hook waits for a lock. If it gives up, the catch-up records the event later. */
const SYNC_HOOK_WAIT_MS = 3000;

/** What one run of a hook works with: its input, the project, and the project's stores. */
export class HookContext {
  /** How long this hook may wait for a lock. */
  readonly waitMs: number;
  readonly claims: Claims;
  readonly ledger: Ledger;
  readonly log: SessionLog;
  #rules: RuleIndex | undefined;

  constructor(
    readonly host: Host,
    readonly project: Project,
    readonly config: Config,
    readonly input: HookInput,
    readonly now: Date,
  ) {
    this.waitMs = input.isAsync ? LOCK_WAIT_MS : SYNC_HOOK_WAIT_MS;
    this.claims = new Claims(project.local('claims'));
    this.ledger = new Ledger(project, config.tickets);
    this.log = SessionLog.of(project, input.session);
  }

  fault(code: FaultCode, detail: string): void {
    recordFault(this.project, code, detail, this.now);
  }

  /** Claims this event for a job. With two installs, only the first hook to ask gets true. */
  isFirstDelivery(job: string): boolean {
    return this.claims.take(`${job} ${this.input.occasion}`, this.input.session, this.now, SAME_OCCASION_MS);
  }

  /** Claims `what` for this agent of this session. Only the first call returns true. */
  isFirstForAgent(what: string): boolean {
    const { session, agent } = this.input;
    return this.claims.take(`${what} ${session} ${agent}`, session, this.now);
  }

  rules(): RuleIndex {
    this.#rules ??= cachedRules(this.project, (problem) => this.fault('bad-rules', problem));
    return this.#rules;
  }

  /** Notes where the transcript is, so that it is read even if the session never ends properly. */
  noteSession(): void {
    const { session: id, transcript } = this.input;
    const host = this.host.name === DEFAULT_HOST ? undefined : this.host.name;
    if (!this.log.note()) this.log.writeNote({ v: 1, id, host, transcript, root: this.project.checkout.root });
  }

  /** Updates the map's [STALE] tags. It costs little when no file has changed. */
  async updateMap(changed: ChangedFiles = 'anything'): Promise<void> {
    await this.#withMapFaults(updateMap(this.project, this.#mapOptions(), changed));
  }

  checkMap(more?: Partial<MapCheckOptions>): Promise<MapCheck | undefined> {
    return this.#withMapFaults(checkMap(this.project, { ...this.#mapOptions(), ...more }));
  }

  /** The options for a map check. A synchronous hook does only a brief one, and leaves long work to async hooks. */
  #mapOptions(): MapCheckOptions {
    const { waitMs } = this;
    return { tags: this.config.map.tags, writes: 'all', waitMs, effort: this.input.isAsync ? 'full' : 'brief' };
  }

  /** Awaits a map check, and logs each of its problems as a fault, once a session. A bad map does not stop the hook. */
  async #withMapFaults(checking: Promise<MapCheck | undefined>): Promise<MapCheck | undefined> {
    const report = (problem: string): void => {
      if (this.claims.take(`map problem ${this.input.session} ${problem}`, this.input.session, this.now))
        this.fault('bad-map', problem);
    };
    try {
      const check = await checking;
      // A source that matches nothing may be a file that is still to be written, which is no fault.
      for (const { problem, line, missing } of check?.sections ?? [])
        if (problem && missing.length === 0) report(`${check?.file}:${line}: ${problem}`);
      return check;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      report(error.message);
      return undefined;
    }
  }
}
