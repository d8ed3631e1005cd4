import { Option } from 'commander';
import { planRulesMirrors, syncRulesMirrors } from '../../library/mirrors/rules-mirrors.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import { findHealTarget, type HealRequest, heal, planHealing, sectionToHeal } from '../../remedies/heal.ts';
import { MAX_SECTION_BYTES } from '../../remedies/map/edit-sections.ts';
import { RULE_FORM } from '../../remedies/rules/rule.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import type { AtlasCommand, ChangeOptions } from '../atlas-command.ts';
import { initialisedProject } from '../current-project.ts';
import { print, printJson } from '../terminal.ts';
import { readInput, type TextOptions, textOptions } from '../text-input.ts';
import { changeList, shortPath } from '../views.ts';
import { crowdedOutWarning } from './lessons.ts';

export function addHeal(program: AtlasCommand): void {
  program
    .define('heal <id>', 'Resolve a pain with a rule and, where it concerns the map, a rewritten section')
    .examples(
      "atlas heal 3f9a1c07be --rule 'When running the unit tests, use `npm run unit`, never `npm run test:unit`'",
      "atlas heal 3f9a1c07be --rule 'When searching for login code, use src/auth/, never src/routes/' --section Auth --sources src/auth/ < auth.md",
    )
    .option('--rule <rule>', `"${RULE_FORM}", or "When running …"; required. \`atlas remember\` takes plain words`)
    .option(
      '--section <title>',
      "the map section to write, with its text on standard input; a stale-read's own by default",
    )
    .option('--sources <paths>', 'the files, folders or globs that the section describes, separated by commas')
    .use(textOptions)
    .addOption(
      new Option('--level <level>', 'L3 for a rule that comes with a forged skill or tool').choices(['L2', 'L3']),
    )
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--json', 'print as JSON')
    .action(runHeal);
}

async function runHeal(id: string, options: HealRequest & ChangeOptions & TextOptions): Promise<void> {
  const { project, config } = await initialisedProject();
  const pain = findHealTarget(project, (await new Ledger(project, config.tickets).readAll()).pains, id);
  const needsText = options.rule && sectionToHeal(pain, options) !== undefined;
  if (options.rule && !needsText && (options.text ?? options.textFile) !== undefined)
    throw new UserError('The text is for a section of the map. Name it with --section, or leave the text out.');
  const request = { ...options, text: needsText ? await readInput(options, MAX_SECTION_BYTES) : undefined };
  const { changes, ...healing } = options.dryRun
    ? await planHealing(project, pain, request, new Date())
    : await heal(project, config, pain, request, new Date());
  const mirrors = options.dryRun
    ? { written: planRulesMirrors(project, config.skills, changes), warning: false }
    : syncRulesMirrors(project, config.skills);
  changes.push(...mirrors.written);
  const files = changes.map(({ file }) => shortPath(file, project));
  const crowdedOut = !options.dryRun && (await crowdedOutWarning({ project, config }));
  const warning = [crowdedOut, mirrors.warning].filter(Boolean).join(' ') || false;
  if (options.json) return printJson({ ...healing, files, applied: !options.dryRun, warning: warning || null });
  print(
    `Rule ${healing.rule.number}: ${healing.rule.text}.`,
    healing.section !== null && `Map section: ${quoted(healing.section)}.`,
    ...changeList(changes, project, []),
    options.dryRun ? 'Nothing was changed.' : `Resolved ${pain.id}.`,
    warning,
  );
}
