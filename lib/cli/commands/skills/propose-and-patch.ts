// `atlas skills propose` and `patch`.

import { changeLibrary, type LibraryContext, type LibraryStep } from '../../../library/change-library.ts';
import { promotionCandidate } from '../../../library/lifecycle.ts';
import { lintSkill } from '../../../library/lint/lint.ts';
import { findingText } from '../../../library/lint-finding.ts';
import { looseningFindings } from '../../../library/patch-restrictions.ts';
import { proposePatch, proposeSkill, type SkillProposal } from '../../../library/proposals.ts';
import { skillDisplayPath } from '../../../library/skill.ts';
import { oneLine } from '../../../util/text.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions } from '../../atlas-command.ts';
import { readInput, type TextOptions, textOptions } from '../../text-input.ts';
import { openLibrary, printChange } from './change-output.ts';

const MAX_TEXT_BYTES = 256 * 1024;
const EXAMPLE_FLAGS = "--problem '…' --cause '…' --change '…' --validation-prompt '…'";

type Options = SkillProposal & ChangeOptions & { as?: string };

function entryOptions(command: AtlasCommand): void {
  command
    .requiredOption('--problem <text>', 'what went wrong')
    .requiredOption('--cause <text>', 'why the skill fell short, or why there was none')
    .requiredOption('--change <text>', 'the smallest change that mends it')
    .requiredOption('--validation-prompt <text>', 'a request on which you can see it work')
    .option('--description <text>', 'what it does and when to use it')
    .use(textOptions)
    .use(changeOptions);
}

export function addProposeCommands(skills: AtlasCommand): void {
  skills
    .define('propose <name>', 'Draft a skill, or a change to one, with its instructions on standard input')
    .examples(
      `atlas skills propose release-notes --description 'Tidies release notes. Use when cutting a release.' ${EXAMPLE_FLAGS} < steps.md`,
    )
    .use(entryOptions)
    .option('--niche <niche>', 'for a new skill, the job that it competes for; its name by default')
    .action((name: string, options: Options) =>
      runDraft(name, options, (library, proposal) => proposeSkill(library, name, proposal)),
    );
  skills
    .define('patch <name>', 'Draft a local patch over an outside skill, with what it adds on standard input')
    .examples(`atlas skills patch pdf-forms ${EXAMPLE_FLAGS} < notes.md`)
    .use(entryOptions)
    .option('--as <name>', "the patch's own name; <name>-patch by default")
    .action((base: string, options: Options) => {
      const name = options.as ?? `${base}-patch`;
      return runDraft(name, options, (library, proposal) => proposePatch(library, base, name, proposal));
    });
}

async function runDraft(
  name: string,
  options: Options & TextOptions,
  draft: (library: LibraryContext, proposal: SkillProposal) => LibraryStep | Promise<LibraryStep>,
): Promise<void> {
  const library = await openLibrary();
  const text = await readInput(options, MAX_TEXT_BYTES);
  const plan = await changeLibrary(library, async () => [await draft(library, { ...options, text })], options.dryRun);
  if (options.dryRun) return printChange(library, plan, options, []);
  const { skill } = promotionCandidate(library.project, name);
  const path = skillDisplayPath(library.project, skill);
  const findings = [...lintSkill(skill), ...looseningFindings(library.project, skill)];
  const outcome = [
    ...findings.map((found) => oneLine(findingText(found, path))),
    `Proposed in ${path}/, where no agent sees it. \`atlas skills promote ${name}\` makes it live.`,
  ];
  printChange(library, plan, options, outcome, { path, findings });
}
