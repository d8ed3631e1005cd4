// `atlas skills promote`, `record`, `reject`, `deprecate` and `rollback`.

import { Option } from 'commander';
import { changeLibrary, type LibraryContext, type LibraryStep } from '../../../library/change-library.ts';
import { readTree } from '../../../library/files/tree.ts';
import {
  deprecateSkill,
  type PromoteOptions,
  promoteSkill,
  promotionCandidate,
  rejectSkill,
  rollBackSkill,
} from '../../../library/lifecycle.ts';
import { findingText, type LintFinding } from '../../../library/lint-finding.ts';
import { looseningFindings } from '../../../library/patch-restrictions.ts';
import { runContentId } from '../../../library/promotion-gates.ts';
import { recordRun, SKILL_RUN_RESULTS, type SkillRun } from '../../../library/run-log.ts';
import { isLive, patchTargetOf, storedSkills } from '../../../library/skill.ts';
import { unstoredSkill } from '../../../library/unstored-skill.ts';
import type { Project } from '../../../project/project.ts';
import { UserError } from '../../../util/errors.ts';
import { oneLine, withoutEscapes } from '../../../util/text.ts';
import { approvalPromptFor } from '../../approval-prompt.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions } from '../../atlas-command.ts';
import { EXIT, print, printJson } from '../../terminal.ts';
import { shortPath } from '../../views.ts';
import { openLibrary, printChange } from './change-output.ts';

type WithdrawalStep = LibraryStep & { keptAt?: string };
type Withdrawal = (library: LibraryContext, name: string, reason: string) => WithdrawalStep | Promise<WithdrawalStep>;

const WITHDRAWALS: [verb: string, description: string, past: string, withdraw: Withdrawal][] = [
  ['reject', 'Turn down a draft, or the change that waits for a skill', 'Rejected', rejectSkill],
  ['deprecate', 'Retire a skill, and take it out of the mirrors', 'Deprecated', deprecateSkill],
  ['rollback', "Restore a skill's previous revision exactly", 'Rolled back', rollBackSkill],
];

export function addLifecycle(skills: AtlasCommand): void {
  skills
    .define(
      'promote <name>',
      'Make a draft or a proposed change experimental, or an experimental skill verified; exit 1 if a gate fails',
    )
    .examples("atlas skills promote release-notes --validation-prompt 'Tidy the notes for 2.1'")
    .addOption(new Option('--to <status>', 'the next one by default').choices(['experimental', 'verified']))
    .option('--validation-prompt <text>', 'a request on which you can see it work, if the skill holds none')
    .option('--reason <text>', 'for the decision log')
    .use(changeOptions)
    .action(runPromote);
  skills
    .define('record <name>', 'Record how this exact content did on a task')
    .examples(
      "atlas skills record release-notes --result pass --evidence 'Grouped all 14 entries; npm run lint:notes exits 0'",
    )
    .addOption(new Option('--result <result>', 'how it did').choices(SKILL_RUN_RESULTS).makeOptionMandatory())
    .requiredOption('--evidence <text>', 'the task, and what showed the result')
    .action(runRecord);
  for (const [verb, description, past, withdraw] of WITHDRAWALS) {
    skills
      .define(`${verb} <name>`, description)
      .examples(`atlas skills ${verb} release-notes --reason 'It drops security fixes'`)
      .option('--reason <text>', 'for the decision log', 'No reason was given.')
      .use(changeOptions)
      .action((name: string, options: ChangeOptions & { reason: string }) =>
        runWithdrawal(name, options, past, withdraw),
      );
  }
}

/** The patches that this promotion makes live, and that are looser than their outside skill. */
function loosenedBy(project: Project, name: string): { path: string; findings: LintFinding[] }[] {
  const patches = storedSkills(project).filter((skill) => patchTargetOf(skill) === name && isLive(skill));
  return [promotionCandidate(project, name).skill, ...patches]
    .map((skill) => ({ path: `${project.skillStore()}/${skill.name}`, findings: looseningFindings(project, skill) }))
    .filter(({ findings }) => findings.length > 0);
}

async function runPromote(name: string, options: PromoteOptions & ChangeOptions): Promise<void> {
  const library = await openLibrary();
  let promotion = await promoteSkill(library, name, options);
  const ask = options.json || options.dryRun ? undefined : approvalPromptFor(library.project);
  if (promotion.request && (await ask?.(promotion.request))) promotion = await promoteSkill(library, name, options);
  const { from, to, gates } = promotion;
  if (promotion.step) {
    const judgedAgain = async (): Promise<LibraryStep[]> => {
      const { step } = await promoteSkill(library, name, options);
      if (!step) throw new UserError(`${name} changed in the meantime. Run the command again.`);
      return [step];
    };
    const loosened = loosenedBy(library.project, name);
    const plan = await changeLibrary(library, judgedAgain, options.dryRun);
    for (const { path, findings } of options.json ? [] : loosened)
      print(...findings.map((found) => oneLine(findingText(found, path))));
    return printChange(library, plan, options, [`${name} is ${to} now.`], { from, to, gates, loosened });
  }
  process.exitCode = EXIT.checkFailed;
  if (options.json) return printJson({ applied: false, decisions: [], files: [], blocked: [], from, to, gates });
  print(
    `${name} cannot become ${to} yet:`,
    ...gates
      .filter(({ passed }) => !passed)
      .map((gate) => `  ${gate.name}: ${withoutEscapes(gate.detail).replaceAll('\n', '\n    ')}`),
  );
}

async function runRecord(name: string, { result, evidence }: Pick<SkillRun, 'result' | 'evidence'>): Promise<void> {
  const { project, now } = await openLibrary();
  if (evidence.trim() === '') throw new UserError('Say in --evidence what the task was, and what showed the result.');
  const own = unstoredSkill(project, name);
  const { stored, skill, tree } = own
    ? { stored: own, skill: own, tree: readTree(own.folder).tree }
    : promotionCandidate(project, name);
  const content = runContentId(project, skill, tree);
  recordRun(project, { skill: name, content, result, by: 'reported', evidence }, now);
  print(
    `Recorded: ${result}, for ${skill === stored ? '' : 'the change that waits for '}${name} at content ${content}.`,
  );
}

async function runWithdrawal(
  name: string,
  options: ChangeOptions & { reason: string },
  past: string,
  withdraw: Withdrawal,
): Promise<void> {
  const library = await openLibrary();
  let keptAt: string | undefined;
  const plan = await changeLibrary(
    library,
    async () => {
      const step = await withdraw(library, name, options.reason);
      keptAt = step.keptAt && shortPath(step.keptAt, library.project);
      return [step];
    },
    options.dryRun,
  );
  const status = plan.decisions[0]?.to;
  const outcome = [
    `${past}: ${name}${status && status !== past.toLowerCase() ? `, which is ${status} now` : ''}.`,
    ...(keptAt ? [`What was set aside is in ${keptAt}.`] : []),
  ];
  printChange(library, plan, options, outcome, { keptAt: keptAt ?? null });
}
