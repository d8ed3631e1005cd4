// One iteration's candidate, as its work log tells it.

import { type Case, caseFile } from '../../evals/cases/case.ts';
import { CASES_FOLDER, type Tree } from '../../library/files/tree.ts';
import { quoted } from '../../pain/describe.ts';
import type { Project } from '../../project/project.ts';
import { UserError } from '../../util/errors.ts';
import { type Clock, DAY_MS } from '../../util/time.ts';
import { type Draft, treeOfDraft } from '../drafts/draft.ts';
import { WorkLog } from '../loop/work-log.ts';
import type { Gap } from './gap.ts';
import { isSound } from './sound-log.ts';

/** The steps of the job, each with the stage that it belongs to. */
export const STAGES = {
  draft: 'draft',
  branch: 'draft',
  adversary: 'adversary',
  canary: 'canary',
  regression: 'regression',
  pull: 'promote',
  merge: 'promote',
  survive: 'promote',
} as const;

export type StepName = keyof typeof STAGES;
export type Stage = 'propose' | (typeof STAGES)[StepName];

export type Failure =
  | 'draft-malformed'
  | 'adversary-failed'
  | 'canary-failed'
  | 'regression-failed'
  | 'inconclusive'
  | 'stale'
  | 'closed'
  | 'abandoned'
  | 'rolled-back';

export interface Ending {
  outcome: Failure | 'survived';
  reason: string;
  /** Of the gate that ended it. */
  result?: object;
  isByHand?: boolean;
}

export interface Drafted {
  draft: Draft;
  /** Those that the drafter saw, and those that it did not. */
  development: Case[];
  heldOut: Case[];
  /** Where the evidence gave none, a model wrote the checks too. */
  checksFrom: 'evidence' | 'model';
}

export interface Merged {
  commit: string;
  /** The person who signed it off. Null where the loop merged it by itself, or somebody merged it without the phrase. */
  by: string | null;
}

interface Origin {
  gap: Gap;
  tier: string;
}

const PREFIX = 'discovery-';
/** The step under which a failure is logged, before anything is put away. */
const VERDICT = 'verdict';

function logsOf(project: Project, clock: Clock): WorkLog[] {
  return WorkLog.all(project, clock, PREFIX).filter(({ id }) => /^\d+$/.test(id.slice(PREFIX.length)));
}

export class Candidate {
  readonly log: WorkLog;

  constructor(log: WorkLog) {
    this.log = log;
  }

  /** Oldest first, and without those that cannot be read. */
  static all(project: Project, clock: Clock): Candidate[] {
    const logs = logsOf(project, clock).filter((log) => isSound(log, VERDICT));
    return logs.map((log) => new Candidate(log)).sort((a, b) => a.iteration - b.iteration);
  }

  /** Nothing more is known of these, and they are left alone. */
  static unreadable(project: Project, clock: Clock): Pick<Candidate, 'iteration' | 'log'>[] {
    return logsOf(project, clock)
      .filter((log) => (log.entries.length > 0 ? !isSound(log, VERDICT) : log.hasLaterVersion()))
      .map((log) => new Candidate(log));
  }

  static begin(project: Project, clock: Clock, iteration: number, origin: Origin): Candidate {
    const log = new WorkLog(project, PREFIX + iteration, clock);
    log.start(`A skill for: ${origin.gap.topic}`, undefined, origin);
    return new Candidate(log);
  }

  /** By its skill's name or its iteration. A name may be used again after a failure, and then means the latest. */
  static named(project: Project, clock: Clock, typed: string): Candidate {
    const found = Candidate.all(project, clock).findLast(({ name, label, iteration }) =>
      [name, label, String(iteration)].includes(typed),
    );
    if (!found)
      throw new UserError(
        `The loop has no candidate ${quoted(typed)}. \`atlas skill-discovery-loop --status\` lists them.`,
      );
    return found;
  }

  get iteration(): number {
    return Number(this.log.id.slice(PREFIX.length));
  }

  get origin(): Origin {
    return this.log.starts[0]?.data as Origin;
  }

  get createdAt(): string {
    return this.log.starts[0]?.at ?? '';
  }

  get drafted(): Drafted | undefined {
    return this.log.made<Drafted>('draft');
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

  get merged(): Merged | undefined {
    return this.log.made<Merged>('merge');
  }

  /** The failure that it is being put away for, or was. */
  get verdict(): Ending | undefined {
    return this.log.made<Ending>(VERDICT);
  }

  /** One that has survived can still be rolled back by hand. */
  get ending(): Ending | undefined {
    const first = this.log.ending<Ending>();
    return first && (this.verdict ?? first);
  }

  get hasSurvived(): boolean {
    return this.log.ending<Ending>()?.outcome === 'survived';
  }

  /** For what happened outside the control loop's own turn. */
  record(step: StepName | typeof VERDICT, action: string, data: unknown): void {
    this.log.attempt({ step, approach: action, action, result: 'passed' }, data);
  }

  condemn(ending: Ending): void {
    if (this.verdict?.reason !== ending.reason) this.record(VERDICT, ending.outcome, ending);
  }

  /** The first that has not passed. */
  get step(): StepName {
    return (Object.keys(STAGES) as StepName[]).find((step) => !this.log.passed(step)) ?? 'survive';
  }

  daysSince(step: StepName | 'end', now: Date): number {
    const attempt = step === 'end' ? this.log.attempts.at(-1) : this.log.passed(step);
    return (now.getTime() - Date.parse(attempt?.at ?? '')) / DAY_MS;
  }

  /** The skill as drafted, with its cases. */
  tree(drafted = this.drafted as Drafted): Tree {
    const tree = treeOfDraft(drafted.draft, {
      tier: this.origin.tier,
      niche: `gap-${this.origin.gap.id}`,
      iteration: String(this.iteration),
    });
    for (const one of [...drafted.development, ...drafted.heldOut])
      tree.set(`${CASES_FOLDER}/${one.id}.md`, { content: Buffer.from(caseFile(one)) });
    return tree;
  }
}

/** Distinct skills that a person signed off, and that then survived. A later rollback takes none back. */
export function signOffsOf(candidates: readonly Candidate[]): number {
  return new Set(candidates.filter(({ hasSurvived, merged }) => hasSurvived && merged?.by).map(({ name }) => name))
    .size;
}
