import { Option } from 'commander';
import type { GraduateOptions, Graduation } from '../../../evolve/publishing/graduate.ts';
import { mainFile } from '../../../library/files/tree.ts';
import { shellQuote, withoutEscapes } from '../../../util/text.ts';
import { approvalPromptFor } from '../../approval-prompt.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions } from '../../atlas-command.ts';
import { EXIT, print, printJson } from '../../terminal.ts';
import { openLibrary } from './change-output.ts';
import { unapprovedLines } from './consent-text.ts';

export function addGraduating(skills: AtlasCommand): void {
  skills
    .define('graduate <name>', 'Propose a validated skill of yours to a shared git catalog; exit 1 if it is not ready')
    .examples(
      'atlas skills graduate release-notes --to ../team-catalog --licence MIT --dry-run',
      'atlas skills graduate release-notes --to acme/catalog --forge github',
    )
    .requiredOption('--to <catalog>', 'a git URL, owner/repo or a local repository')
    .addOption(new Option('--forge <kind>', 'open a pull request there').choices(['github', 'gitea', 'forgejo']))
    .option('--licence <licence>', 'the licence to share it under, if it states none')
    .option('--not-secret <file:line...>', 'lines that look like secrets and are none')
    .option('--validation-prompt <text>', 'the one to send with it; its latest by default')
    .use(changeOptions)
    .action(runGraduate);
}

function linesOf(name: string, graduation: Graduation): string[] {
  if (graduation.state === 'not-ready')
    return [`${name} cannot graduate yet:`, ...graduation.missing.map((gap) => `  ${gap.replaceAll('\n', '\n  ')}`)];
  if (graduation.state === 'unapproved') return unapprovedLines(graduation, 'sent');
  const { skillPackage, catalog, summary } = graduation;
  if (graduation.state === 'previewed')
    return [summary, '', mainFile(skillPackage.tree).toString(), 'Nothing was sent.'];
  const add = `atlas skills add ${name} --catalog ${shellQuote(catalog)}${skillPackage.licence.isRecognised ? '' : ' --accept-licence'}`;
  if (graduation.state === 'listed') return [`The catalog holds this revision already. Anyone can run \`${add}\`.`];
  const { url, branch } = graduation.pull;
  return [
    `Proposed ${name}: ${url ?? `the branch ${branch} of ${catalog}`}`,
    `Once it is merged, anyone can run \`${add}\`.`,
  ];
}

function jsonOf(name: string, graduation: Graduation): object {
  if (graduation.state === 'not-ready') return { name, ...graduation };
  const { state, catalog, summary, skillPackage } = graduation;
  return {
    name,
    state,
    catalog,
    hash: skillPackage.hash,
    licence: skillPackage.licence.label,
    files: [...skillPackage.tree.keys()],
    leftBehind: skillPackage.leftBehind,
    validationPrompt: skillPackage.validationPrompt ?? null,
    ...(graduation.state === 'proposed' && { pull: graduation.pull }),
    ...(graduation.state === 'unapproved' && { refused: [{ id: graduation.id, summary }] }),
  };
}

async function runGraduate(name: string, options: GraduateOptions & ChangeOptions): Promise<void> {
  const { graduate } = await import('../../../evolve/publishing/graduate.ts');
  const library = await openLibrary();
  const graduation = await graduate(
    library,
    name,
    options,
    options.json ? undefined : approvalPromptFor(library.project),
  );
  if (graduation.state === 'not-ready') process.exitCode = EXIT.checkFailed;
  if (graduation.state === 'unapproved') process.exitCode = EXIT.refused;
  if (options.json) printJson(jsonOf(name, graduation));
  else print(...linesOf(name, graduation).map(withoutEscapes));
}
