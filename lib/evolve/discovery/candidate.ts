// A skill on its way through the discovery loop. All of its state is read from its work log.

import type { RunPool } from '../../evals/run-pool.ts';
import type { Tree } from '../../library/files/tree.ts';
import type { Project } from '../../project/project.ts';
import type { GitHost } from '../../review/git-host.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { type Clock, DAY_MS } from '../../util/time.ts';
import { withCaseFiles } from '../admission/admit-skill.ts';
import { treeOfDraft } from '../drafts/draft.ts';
import { WorkLog } from '../loop/work-log.ts';
import type { DiscoverySettings } from './settings.ts';
import {
  type CandidateEnding,
  type CandidateOrigin,
  candidateEndingSchema,
  candidateOriginSchema,
  type DraftedCandidate,
  isValidCandidateLog,
  type LoggedResults,
  STEP_RESULTS,
} from './step-results.ts';

/** The discovery job's steps in order, each with the stage under which it is shown. */
export const STAGE_OF_STEP = {
  draft: 'draft',
  branch: 'draft',
  adversary: 'adversary',
  canary: 'canary',
  regression: 'regression',
  pull: 'promote',
  merge: 'promote',
  survive: 'promote',
} as const;

export type DiscoveryStep = keyof typeof STAGE_OF_STEP;
export type DiscoveryStage = 'propose' | (typeof STAGE_OF_STEP)[DiscoveryStep];

const PREFIX = 'discovery-';

/** What each step of a candidate works with. The git host is opened when a step first asks for it. */
export interface CandidateRun {
  pool: RunPool;
  candidate: DiscoveryCandidate;
  settings: DiscoverySettings;
  gitHost(): GitHost;
}

export class DiscoveryCandidate {
  constructor(readonly log: WorkLog) {}

  /** Every candidate whose log is readable, oldest first. */
  static all(project: Project, clock: Clock): DiscoveryCandidate[] {
    return WorkLog.numbered(project, clock, PREFIX)
      .filter(isValidCandidateLog)
      .map((log) => new DiscoveryCandidate(log));
  }

  /** The candidates whose logs are damaged or from a later version. The loop leaves them alone. */
  static unreadable(project: Project, clock: Clock): Pick<DiscoveryCandidate, 'iteration' | 'log'>[] {
    return WorkLog.numbered(project, clock, PREFIX)
      .filter((log) => (log.entries.length > 0 ? !isValidCandidateLog(log) : log.hasLaterVersion()))
      .map((log) => new DiscoveryCandidate(log));
  }

  static begin(project: Project, clock: Clock, iteration: number, origin: CandidateOrigin): DiscoveryCandidate {
    const log = new WorkLog(project, PREFIX + iteration, clock);
    log.start(`A skill for: ${origin.gap.topic}`, undefined, origin);
    return new DiscoveryCandidate(log);
  }

  /** Finds a candidate by its skill's name or its iteration. Where a name was used again, the latest wins. */
  static named(project: Project, clock: Clock, typed: string): DiscoveryCandidate {
    const found = DiscoveryCandidate.all(project, clock).findLast(({ name, label, iteration }) =>
      [name, label, String(iteration)].includes(typed),
    );
    if (!found)
      throw new UserError(
        `The loop has no candidate ${quoted(typed)}. \`atlas skill-discovery-loop --status\` lists them.`,
      );
    return found;
  }

  get iteration(): number {
    return this.log.number;
  }

  get origin(): CandidateOrigin {
    return this.log.parse(candidateOriginSchema, this.log.starts[0]?.data);
  }

  get createdAt(): string {
    return this.log.starts[0]?.at ?? '';
  }

  get drafted(): DraftedCandidate | undefined {
    return this.log.resultOf('draft', STEP_RESULTS.draft);
  }

  get name(): string | undefined {
    return this.drafted?.draft.name;
  }

  get label(): string {
    return this.name ?? this.log.id;
  }

  get branch(): string {
    return `draft/${this.label}`;
  }

  get merged(): LoggedResults['merge'] | undefined {
    return this.log.resultOf('merge', STEP_RESULTS.merge);
  }

  /** The failure for which the candidate is being archived, or was. */
  get verdict(): CandidateEnding | undefined {
    return this.log.resultOf('verdict', candidateEndingSchema);
  }

  /** How the candidate ended. A later verdict wins, since a survivor can still be rolled back by hand. */
  get ending(): CandidateEnding | undefined {
    const first = this.log.ending(candidateEndingSchema);
    return first && (this.verdict ?? first);
  }

  /** Whether it is still on its way, or has survived. Nothing else is made for its gap meanwhile. */
  get isInHand(): boolean {
    return !this.ending || this.ending.outcome === 'survived';
  }

  get hasSurvived(): boolean {
    return this.log.ending(candidateEndingSchema)?.outcome === 'survived';
  }

  /** Logs a step as passed from outside the job loop, as when a pull request turns out to be merged already. */
  record<Step extends keyof LoggedResults>(step: Step, action: string, data: LoggedResults[Step]): void {
    this.log.attempt({ step, approach: action, action, result: 'passed' }, data);
  }

  recordVerdict(ending: CandidateEnding): void {
    const { outcome, isByHand } = this.verdict ?? {};
    if (outcome !== ending.outcome || isByHand !== ending.isByHand) this.record('verdict', ending.outcome, ending);
  }

  /** The first step that has not passed. */
  get step(): DiscoveryStep {
    return (Object.keys(STAGE_OF_STEP) as DiscoveryStep[]).find((step) => !this.log.passed(step)) ?? 'survive';
  }

  /** Every candidate so far for the same gap, this one included. */
  triesAtGap({ project, clock }: RunPool): DiscoveryCandidate[] {
    const { id } = this.origin.gap;
    return DiscoveryCandidate.all(project, clock).filter(({ origin }) => origin.gap.id === id);
  }

  daysSince(step: DiscoveryStep | 'end', now: Date): number {
    const attempt = step === 'end' ? this.log.attempts.at(-1) : this.log.passed(step);
    return (now.getTime() - Date.parse(attempt?.at ?? '')) / DAY_MS;
  }

  /** The files of the skill as drafted, with its cases. */
  tree({ draft, development, heldOut } = this.log.requireResult('draft', STEP_RESULTS.draft)): Tree {
    const { tier, gap } = this.origin;
    const tree = treeOfDraft(draft, { tier, niche: `gap-${gap.id}`, iteration: String(this.iteration) });
    return withCaseFiles(tree, [...development, ...heldOut]);
  }
}

/** Counts the distinct skills that a person signed off and that then survived. A later rollback takes none back. */
export function signOffsOf(candidates: readonly DiscoveryCandidate[]): number {
  return new Set(candidates.filter(({ hasSurvived, merged }) => hasSurvived && merged?.by).map(({ name }) => name))
    .size;
}
