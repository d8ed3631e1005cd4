import { resolve } from 'node:path';
import { addCaseFiles, CASE_TEMPLATE, DRAFT_TRIES, draftCases, draftFile } from '../../evals/cases/draft.ts';
import { exportCases } from '../../evals/cases/export.ts';
import { casesOf, findSkillUnderTest, requireCases } from '../../evals/skill-under-test.ts';
import { MIN_CASES } from '../../evals/verdict.ts';
import { missingParts, withMissingParts } from '../../evolve/training/split.ts';
import { oneLine, plural } from '../../util/text.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions } from '../atlas-command.ts';
import { anyProject, initialisedProject } from '../current-project.ts';
import { type SpendOptions, spend, spendOptions } from '../spending.ts';
import { print, printJson } from '../terminal.ts';

export function addCaseCommands(group: AtlasCommand): void {
  group
    .define('init <skill>', 'Have a model draft cases for a skill')
    .examples('atlas eval init release-notes')
    .option('--template', 'write a commented example instead, with no model')
    .use(spendOptions)
    .action(runInit);
  group
    .define('export <skill>', 'Write a skill and its cases as a plugin for `claude plugin eval`')
    .examples('atlas eval export release-notes --to ../release-notes-plugin')
    .requiredOption('--to <folder>', 'a new or empty folder')
    .use(changeOptions)
    .action(runExport);
}

const created = (files: readonly string[]): string[] => files.map((file) => `  create  ${oneLine(file)}`);

async function runInit(typed: string, options: SpendOptions & { template?: boolean }): Promise<void> {
  const current = await initialisedProject();
  const subject = findSkillUnderTest(current.project, typed);
  if (options.template) {
    const files = addCaseFiles(subject, [['example', CASE_TEMPLATE]], options.dryRun);
    if (options.json) return printJson({ applied: !options.dryRun, files, modelWritten: false, dropped: [] });
    return print(...created(files), options.dryRun ? 'Nothing was changed.' : 'Fill it in, and copy it for each case.');
  }
  const existing = casesOf(current.project, subject);
  const drafted = await spend(current, options, {
    runsCommands: false,
    hidden: subject.hidden,
    plan: () => `1 run to draft cases, or up to ${DRAFT_TRIES} if too few can be used`,
    work: (pool) => draftCases(pool, subject, existing, Math.max(MIN_CASES, missingParts(existing).length)),
  });
  if (!drafted) return;
  const [cases, { dropped }] = [withMissingParts(drafted.cases, existing), drafted];
  const lacking = missingParts([...existing, ...cases]).length;
  const texts = cases.map((evalCase): [string, string] => [evalCase.id, draftFile(evalCase)]);
  const files = addCaseFiles(subject, texts);
  if (options.json) return printJson({ applied: true, files, modelWritten: true, dropped });
  print(
    ...created(files),
    ...dropped.map((why) => `  left out  ${why}`),
    lacking > 0 &&
      `That is enough for \`atlas eval\`. \`atlas train\` needs ${plural(lacking, 'more case')}: run this again.`,
    'These are model-written. Read each one before `atlas eval`: a wrong check measures the wrong thing, and a `command` check is run.',
  );
}

async function runExport(typed: string, options: ChangeOptions & { to: string }): Promise<void> {
  const { project, config } = await anyProject();
  const [subject, folder] = [findSkillUnderTest(project, typed), resolve(options.to)];
  const exported = exportCases(subject, requireCases(project, subject), folder, config.agent, options.dryRun);
  if (options.json) return printJson({ applied: !options.dryRun, folder, ...exported });
  const { cases, lost, skipped, command } = exported;
  print(
    `${options.dryRun ? 'Would write' : 'Wrote'} ${subject.skill.name} and ${plural(cases.length, 'case')} to ${folder}.`,
    lost.length > 0 && 'Left out, since that format cannot express them:',
    ...lost.map(({ id, check }) => `  ${oneLine(`${id}: ${check}`)}`),
    skipped.length > 0 &&
      `Cases that would prove nothing without those, and are left out: ${oneLine(skipped.join(', '))}.`,
    "Its runs start in an empty folder with the case's own files, not in a copy of this repository.",
    `In that folder, run: ${command}`,
  );
}
