import { Option } from 'commander';
import { auditTrailOf } from '../../evolve/discovery/audit-trail.ts';
import { DiscoveryCandidate } from '../../evolve/discovery/candidate.ts';
import { isHeldByGitHost } from '../../evolve/discovery/discovery-job.ts';
import type { Gap } from '../../evolve/discovery/gap.ts';
import type { IterationRecord } from '../../evolve/discovery/history.ts';
import { iterate, proposalToStart, willSpend } from '../../evolve/discovery/iterate.ts';
import { proposeGap, writeGapProposal } from '../../evolve/discovery/propose-gap.ts';
import { signOffRequest, whyNoReviewer } from '../../evolve/discovery/pull-request.ts';
import { abandonCandidate } from '../../evolve/discovery/retire.ts';
import { createDiscoverySettings, type DiscoverySettings, discoverySettings } from '../../evolve/discovery/settings.ts';
import { withExclusiveLock } from '../../evolve/loop/exclusive-lock.ts';
import { isLive, storedSkill } from '../../library/skill.ts';
import { grantApproval } from '../../project/approvals.ts';
import { GAP_PROPOSAL_PATH } from '../../project/paths.ts';
import { discoveryStatus } from '../../report/discovery-status.ts';
import { percent } from '../../report/wording.ts';
import { branchHead, diffOfBranch } from '../../review/branches.ts';
import { SIGN_OFF_PHRASE } from '../../review/git-host.ts';
import { openGitHost } from '../../review/open-git-host.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine, plural, withoutEscapes } from '../../util/text.ts';
import { systemClock } from '../../util/time.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { initialisedProject, type ProjectWithConfig } from '../current-project.ts';
import { type SpendOptions, spend, spendOptions } from '../spending.ts';
import { askLine, EXIT, isUsersTerminal, print, printJson } from '../terminal.ts';
import { shortPath } from '../views.ts';
import { routineOptions, runRoutine } from './routine.ts';

const MODES = ['once', 'status', 'proposeOnly', 'resume', 'abandon', 'approve', 'routineCreate', 'routineRemove'];

type Options = SpendOptions &
  Parameters<typeof runRoutine>[0] & {
    once?: boolean;
    proposeOnly?: boolean;
    resume?: string;
    abandon?: string;
    approve?: string;
    tier?: string;
  };
type Loop = ProjectWithConfig & { settings: DiscoverySettings };

export function addDiscovery(program: AtlasCommand): void {
  const command = program
    .define('skill-discovery-loop', 'Grow the skill library from observed gaps; shows its status by default')
    .examples('atlas skill-discovery-loop --propose-only', 'atlas skill-discovery-loop --once');
  for (const [flags, description] of [
    ['--once', 'move waiting candidates on, and take a new one as far as it can go'],
    ['--status', 'list the candidates, and the 90-day rate'],
    ['--propose-only', 'show the gap that is next, with no model call'],
    ['--resume <name>', 'move one candidate on'],
    ['--abandon <name>', 'drop a candidate at any stage, even when it is live'],
    ['--approve <name>', 'show its diff and trail, and sign it off at this terminal'],
  ] as const) {
    const option = new Option(flags, description);
    command.addOption(option.conflicts(MODES.filter((mode) => mode !== option.attributeName())));
  }
  command
    .option('--tier <tier>', "the new draft's tier; naming.tier by default")
    .use(spendOptions)
    .use(routineOptions)
    .action(run);
}

async function run(options: Options): Promise<void> {
  if (await runRoutine(options)) return;
  const current = await initialisedProject();
  if (!options.dryRun) createDiscoverySettings();
  for (const { log } of DiscoveryCandidate.unreadable(current.project, systemClock))
    process.stderr.write(
      `${shortPath(current.project.local('work', `${log.id}.jsonl`), current.project)} is damaged or from a later version, so its candidate is left alone. Update atlas, or delete the file.\n`,
    );
  const loop = { ...current, settings: discoverySettings(current.project) };
  const typed = options.resume ?? options.abandon ?? options.approve;
  if (options.proposeOnly) return showProposal(loop, options);
  if (typed === undefined && !options.once) return showStatus(loop, options);

  const work = async (): Promise<IterationRecord[] | undefined> => {
    if (typed === undefined) return runIteration(loop, options);
    const candidate = DiscoveryCandidate.named(loop.project, systemClock, typed);
    if (options.abandon !== undefined) return runAbandon(loop, candidate, options);
    if (candidate.ending) throw new UserError(`${candidate.label} has ended: ${candidate.ending.outcome}.`);
    if (options.approve !== undefined && !(await signOff(loop, candidate, options))) return undefined;
    return runIteration(loop, options, candidate);
  };
  const records = await withExclusiveLock(loop.project, 'discovery', work, options.dryRun);
  if (records?.some(({ outcome }) => outcome === 'blocked')) process.exitCode ??= EXIT.checkFailed;
  // For a dry run that would move candidates on, `spend` has printed the JSON already.
  const hasPrinted = options.dryRun && options.abandon === undefined && options.approve === undefined;
  if (options.json && !hasPrinted) printJson({ iterations: records ?? [] });
  else if (records)
    print(
      ...records.map(({ auto_name: name, iteration, outcome, detail }) =>
        oneLine(`${name ?? `Iteration ${iteration}`}: ${outcome}. ${detail}`),
      ),
    );
}

async function runIteration(
  loop: Loop,
  options: Options,
  only?: DiscoveryCandidate,
): Promise<IterationRecord[] | undefined> {
  const { project, config, settings } = loop;
  const all = DiscoveryCandidate.all(project, systemClock);
  const waiting = only ? [only] : all.filter((candidate) => !candidate.ending && !isHeldByGitHost(candidate));
  const library = { project, config, now: systemClock() };
  const proposal = only ? undefined : await proposalToStart(library, settings, all);
  if (proposal?.isFault) process.exitCode = EXIT.refused;
  if (options.dryRun && proposal?.obstacle) process.stderr.write(`Nothing would be proposed: ${proposal.obstacle}.\n`);
  const plans: string[] = [];
  for (const candidate of waiting)
    if (willSpend(library, settings, candidate))
      plans.push(`the gates of ${candidate.label}, about 70 runs and two for each case of your other skills`);
  if (proposal?.gap && !proposal.obstacle) {
    plans.push('a new draft, its cases without it and the attacks on it, about 13 runs');
    // A git host that cannot be reached is no error yet; the job deals with that when it needs the host.
    const obstacle = await whyNoReviewer(openGitHost(project, config), settings).catch(() => undefined);
    if (obstacle) process.stderr.write(`You will have to sign it off with --approve, since ${obstacle}.\n`);
  }
  return spend(loop, options, {
    plan: () => plans.join('; ') || undefined,
    work: (pool) => iterate(pool, { settings, waiting, proposal, tier: options.tier }),
  });
}

async function runAbandon(
  { project, config }: Loop,
  candidate: DiscoveryCandidate,
  { dryRun }: Options,
): Promise<IterationRecord[] | undefined> {
  const { label, merged, ending } = candidate;
  if (ending && !merged) throw new UserError(`${label} has ended already: ${ending.outcome}.`);
  if (dryRun)
    return void process.stderr.write(
      `This would archive ${label}${merged ? ', and deprecate it' : ''}. Nothing was changed.\n`,
    );
  const stored = storedSkill(project, label);
  const record = await abandonCandidate(
    { project, config, now: systemClock() },
    () => openGitHost(project, config),
    candidate,
  );
  const next = stored
    ? 'It is deprecated in this checkout; commit that.'
    : 'This checkout does not have it yet: pull, and run this again to deprecate it.';
  return [candidate.merged && (!stored || isLive(stored)) ? { ...record, detail: `${record.detail} ${next}` } : record];
}

async function signOff(
  { project, config }: Loop,
  candidate: DiscoveryCandidate,
  { dryRun }: Options,
): Promise<boolean> {
  const { label, branch, step, verdict } = candidate;
  if (step !== 'merge' || verdict)
    throw new UserError(`${label} is not waiting for a sign-off. No gate can be skipped.`);
  if (!isUsersTerminal())
    throw new UserError(
      'Only you can sign this off: run the command at a terminal of your own, outside any agent session.',
    );
  const gitHost = openGitHost(project, config);
  const pull = await gitHost.find(branch);
  if (pull?.state !== 'open' || pull.head !== branchHead(project, branch))
    throw new UserError(
      `The pull request of ${label} is closed, or holds commits that are not here to show. Review it on the git host.`,
    );
  print(
    withoutEscapes(diffOfBranch(project, branch, await gitHost.base())),
    withoutEscapes(auditTrailOf(candidate)),
    '',
  );
  if (dryRun) {
    print('Nothing was signed off.');
    return false;
  }
  if ((await askLine(`To merge it, type ${SIGN_OFF_PHRASE}\n>`)) === SIGN_OFF_PHRASE) {
    grantApproval(project, signOffRequest(candidate, pull), 'terminal', systemClock());
    return true;
  }
  process.exitCode = EXIT.checkFailed;
  print('That is not the phrase, so nothing was signed off.');
  return false;
}

async function showProposal({ project, config, settings }: Loop, options: Options): Promise<void> {
  const now = systemClock();
  const proposal = await proposeGap(project, config, settings, DiscoveryCandidate.all(project, systemClock), now);
  const { gap, runnersUp, obstacle } = proposal;
  if (gap && !options.dryRun) writeGapProposal(project, gap, now);
  if (options.json) return printJson(proposal);
  if (!gap) return print(`Nothing to propose: ${obstacle}.`);
  const line = ({ topic, confidence, evidence }: Gap): string =>
    `${oneLine(topic)} (${evidence.sessions} of ${plural(evidence.of, 'session')}, confidence ${confidence.toFixed(2)})`;
  print(
    line(gap),
    gap.why && `  ${oneLine(gap.why)}`,
    ...gap.evidence.examples.map((example) => `  ${quoted(example, 200)}`),
    ...(runnersUp.length > 0 ? ['', 'After that:', ...runnersUp.map((other) => `  ${line(other)}`)] : []),
    '',
    !options.dryRun && `Written to ${GAP_PROPOSAL_PATH}.`,
    obstacle
      ? `It would not be drafted now: ${obstacle}.`
      : '`atlas skill-discovery-loop --once` drafts a skill for it.',
  );
}

async function showStatus({ project, settings }: Loop, options: Options): Promise<void> {
  const status = discoveryStatus(project, systemClock());
  const { required_signoffs: required } = settings.hitl;
  if (options.json) return printJson({ ...status, requiredSignOffs: required });
  const { candidates, rate, signOffs } = status;
  const width = Math.max(4, ...candidates.map(({ name }) => name.length));
  const row = (name: string, stage: string, created: string, result: string): string =>
    `${name.padEnd(width)}  ${stage.padEnd(10)}  ${created.padEnd(10)}  ${result}`;
  print(
    candidates.length > 0
      ? row('Name', 'Stage', 'Created', 'Result')
      : 'No candidates yet. `atlas skill-discovery-loop --propose-only` shows what would be first.',
    ...candidates.map(({ name, stage, created, result, detail }) =>
      row(name, stage, created.slice(0, 10), oneLine(`${result}. ${detail}`)),
    ),
    '',
    `Last 90 days: ${rate.promoted} of ${rate.proposed} proposed were promoted${rate.rate === null ? '' : ` (${percent(rate.rate)})`}; the target is ${percent(rate.target)}, at about ${oneLine(settings.cadence.steady_state_target)}.`,
    `Sign-offs: ${signOffs} of ${required}.${signOffs >= required ? ' The loop merges by itself.' : ''}`,
  );
}
