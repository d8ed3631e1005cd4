import type { HookInput, Host } from '../hosts/host.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { SessionLog } from '../pain/session-log.ts';
import type { Config } from '../project/config/schema.ts';
import { type FaultCode, recordFault } from '../project/faults.ts';
import type { Project } from '../project/project.ts';
import type { Changed } from '../remedies/map/last-look.ts';
import { type CheckOptions, checkMap, type MapCheck, updateMap } from '../remedies/map/staleness.ts';
import { cachedRules, type RuleIndex } from '../remedies/rules/rule-index.ts';
import { Claims } from '../storage/claims.ts';
import { PATIENT_MS } from '../storage/lock.ts';
import { UserError } from '../util/errors.ts';

/** Both installs start their hooks together, so a second delivery comes within this. */
const SAME_OCCASION_MS = 10_000;

/** How long a hook that the host waits for may wait for a lock. The catch-up records what it gives up on. */
const BRIEFLY_MS = 3000;

/** One run of one hook, in a project that takes part. */
export class HookContext {
  readonly host: Host;
  readonly project: Project;
  readonly config: Config;
  readonly input: HookInput;
  readonly now: Date;
  /** How long it may wait for a lock. */
  readonly waitMs: number;
  readonly claims: Claims;
  readonly ledger: Ledger;
  readonly log: SessionLog;
  #rules: RuleIndex | undefined;

  constructor({
    host,
    project,
    config,
    input,
    now,
  }: Pick<HookContext, 'host' | 'project' | 'config' | 'input' | 'now'>) {
    this.host = host;
    this.project = project;
    this.config = config;
    this.input = input;
    this.now = now;
    this.waitMs = input.isAsync ? PATIENT_MS : BRIEFLY_MS;
    this.claims = new Claims(project.local('claims'));
    this.ledger = new Ledger(project, config.tickets);
    this.log = SessionLog.of(project, input.session);
  }

  fault(code: FaultCode, detail: string): void {
    recordFault(this.project, code, detail, this.now);
  }

  /** True for one of the hooks that the host started for this same occasion. */
  isFirstDelivery(job: string): boolean {
    return this.claims.take(`${job} ${this.input.occasion}`, this.input.session, this.now, SAME_OCCASION_MS);
  }

  /** True once for each agent of a session. */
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
    if (!this.log.note()) this.log.writeNote({ v: 1, id, transcript, root: this.project.checkout.root });
  }

  /** Brings the tags up to date, at little cost when nothing has moved. */
  async updateMap(changed: Changed = 'anything'): Promise<void> {
    await this.#withMapFaults(updateMap(this.project, this.#mapOptions(), changed));
  }

  checkMap(more?: Partial<CheckOptions>): Promise<MapCheck | undefined> {
    return this.#withMapFaults(checkMap(this.project, { ...this.#mapOptions(), ...more }));
  }

  /** A hook that the host waits for has less patience, and leaves long work to the async ones. */
  #mapOptions(): CheckOptions {
    const { waitMs } = this;
    return { tags: this.config.map.tags, writes: 'all', waitMs, effort: this.input.isAsync ? 'full' : 'brief' };
  }

  /** A map that cannot be checked is a fault, and stops nothing else. */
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
