import { resolve } from 'node:path';
import { asData } from '../../evals/ask-model.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { MAX_DRAFT_CHARACTERS } from '../../evolve/drafts/draft.ts';
import { reviewText } from '../../evolve/drafts/review-draft.ts';
import { withExclusiveLock } from '../../evolve/loop/exclusive-lock.ts';
import { escalationText } from '../../evolve/loop/work-log.ts';
import { type EvolveReport, evolve } from '../../evolve/tickets/evolve.ts';
import { fixFrom } from '../../evolve/tickets/fix.ts';
import { cheaperCures, openTicket } from '../../evolve/tickets/open-ticket.ts';
import { FORGE_STEP, submitDraft } from '../../evolve/tickets/submitted-draft.ts';
import { TicketJob, USUAL_RUNS } from '../../evolve/tickets/ticket-job.ts';
import { currentSession } from '../../hosts/agent-session.ts';
import { readTree } from '../../library/files/tree.ts';
import { splitSources } from '../../remedies/map/sections.ts';
import { UserError } from '../../util/errors.ts';
import { oneLine, withoutEscapes } from '../../util/text.ts';
import { systemClock } from '../../util/time.ts';
import { approvalPromptFor } from '../approval-prompt.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { initialisedProject, type ProjectWithConfig } from '../current-project.ts';
import { type SpendOptions, spend, spendOptions, wholeNumber } from '../spending.ts';
import { EXIT, print, printJson } from '../terminal.ts';
import { readInput, type TextOptions, textOptions } from '../text-input.ts';

const HEADLINES: Record<EvolveReport['outcome'], string> = {
  done: 'is DONE',
  closed: 'is DONE, with nothing spent',
  rejected: 'is REJECTED',
  inconclusive: 'is inconclusive, and PENDING again',
  'needs-draft': 'is IN_PROGRESS',
  'needs-approval': 'waits for your approval',
  interrupted: 'is still IN_PROGRESS',
};

interface DraftOptions extends TextOptions {
  name: string;
  description?: string;
  sources?: string;
  from?: string;
  test?: string;
  rule?: string;
}

export function addEvolve(program: AtlasCommand): void {
  const command = program
    .define('evolve', 'Forge a fix for one ticket, and install it if it measurably helps')
    .examples('atlas evolve', 'atlas evolve 3 --yes');
  command
    .defineDefault('run [ticket]', 'Take a ticket as far as it can go; the default')
    .examples('atlas evolve 3 --dry-run')
    .use(spendOptions)
    .option('--pairs <n>', 'pairs of runs for each case at the gate; 5 by default', wholeNumber)
    .action(runEvolve);
  command
    .define('draft', 'In an /evolve session, hand in a draft, with its instructions on standard input')
    .examples(
      "atlas evolve draft --name unit-tests --description 'Runs the unit tests. Use when asked to test.' < steps.md",
    )
    .requiredOption('--name <name>', "the skill's name, or the map section's title")
    .option('--description <text>', 'what the skill does and when to use it')
    .option('--sources <paths>', 'what the map section describes, separated by commas')
    .option('--from <folder>', "holds the skill's scripts/, tests/, references/ and assets/")
    .option('--test <command>', "tests a tool's script, from the skill's folder")
    .option('--rule <rule>', 'when it applies; only for a ticket whose pain gives no rule')
    .use(textOptions)
    .action(runDraft);
}

/** Works on one ticket. Undefined where no ticket waits, after a dry run, or when spending was declined. */
function evolveTicket(
  current: ProjectWithConfig,
  typed: string | undefined,
  options: SpendOptions & { pairs?: number },
): Promise<EvolveReport | undefined> {
  const { project, config } = current;
  const session = currentSession();
  const attempt = async (): Promise<EvolveReport | undefined> => {
    const work = await openTicket(project, config, systemClock, typed, session);
    if (!work) {
      const cures = await cheaperCures(project, config);
      const lines = [
        ...cures,
        'No ticket is waiting to be forged, that is, for a model to draft its fix. Name one by its number to forge it all the same.',
      ];
      process.stderr.write(`${lines.join('\n')}\n`);
      return options.json ? void printJson({ ticket: null }) : undefined;
    }
    const ask = options.json ? undefined : approvalPromptFor(project);
    const jobIn = (pool: RunPool): TicketJob => new TicketJob(pool, work, { session, ask, pairs: options.pairs });
    return spend(current, options, {
      plan: (pool) =>
        jobIn(pool).whyFree()
          ? undefined
          : `ticket #${work.ticket.number} (${work.artifact}), about ${USUAL_RUNS} runs in all`,
      notes(pool) {
        const reason = jobIn(pool).whyFree();
        return reason ? [reason] : jobIn(pool).terms();
      },
      work: (pool) => evolve(jobIn(pool)),
    });
  };
  return withExclusiveLock(project, 'evolve', attempt, options.dryRun);
}

async function runEvolve(typed: string | undefined, options: SpendOptions & { pairs?: number }): Promise<void> {
  const report = await evolveTicket(await initialisedProject(), typed, options);
  if (report?.outcome === 'interrupted') process.exitCode = EXIT.interrupted;
  if (report?.outcome === 'rejected' || report?.outcome === 'inconclusive') process.exitCode = EXIT.checkFailed;
  if (!report) return;
  if (options.json) printJson(report);
  else print(...evolveLines(report));
}

function evolveLines({
  ticket,
  outcome,
  reason,
  brief,
  approval,
  offer,
  escalation,
  review,
  attacks,
}: EvolveReport): string[] {
  const lines = [
    approval && withoutEscapes(approval.summary),
    approval && attacks && `It ${attacks.reason}.`,
    approval && review && `A model's review, as advice: ${reviewText(review)}`,
    `Ticket #${ticket} ${HEADLINES[outcome]}.${approval ? '' : ` ${oneLine(reason)}`}`,
    approval &&
      `Run \`atlas approve ${approval.id}\` at a terminal, or type /atlas approve ${approval.id} in Claude Code. Then run \`atlas evolve ${ticket}\` again.`,
    brief && `${asData('brief', brief)}\nHand it in with \`atlas evolve draft\`, then run this again.`,
    ...(escalation ? escalationText(escalation).map(oneLine) : []),
    offer && `A plain rule costs nothing, and may do: ${offer}`,
  ];
  return lines.filter((line) => typeof line === 'string');
}

async function runDraft({
  name,
  description = '',
  sources,
  from,
  test,
  rule,
  ...options
}: DraftOptions): Promise<void> {
  const { project, config } = await initialisedProject();
  const session = currentSession();
  if (!session)
    throw new UserError('This is for the agent of an /evolve session. At a terminal, `atlas evolve` drafts by itself.');
  const work = await openTicket(project, config, systemClock, undefined, session);
  if (!work?.log.passed('fail-first') || work.log.passed(FORGE_STEP))
    throw new UserError('No draft is wanted now. Run `atlas evolve --yes`, which says when one is.');
  const files = from
    ? [...readTree(resolve(from)).tree].map(([path, { content }]) => ({ path, content: content.toString('utf8') }))
    : undefined;
  if (files?.length === 0) throw new UserError(`${from} holds no files.`);
  const instructions = (await readInput(options, MAX_DRAFT_CHARACTERS)) ?? '';
  const draft = {
    name,
    description,
    instructions,
    files,
    test,
    rule,
    sources: sources === undefined ? undefined : splitSources(sources),
  };
  // Checks the draft now, so that a mistake which costs nothing to find does not use up an attempt.
  await fixFrom(project, work, draft, new Date());
  submitDraft(project, work.log, draft);
  print('Handed in. Run `atlas evolve --yes` to try it.');
}
