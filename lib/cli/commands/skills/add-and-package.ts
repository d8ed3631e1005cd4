// `atlas skills add` and `package`.

import { admitOutsideSkill, provenanceText } from '../../../library/admit-outside-skill.ts';
import { changeLibrary } from '../../../library/change-library.ts';
import { validationPromptIn } from '../../../library/files/edit-skill.ts';
import { mainFile } from '../../../library/files/tree.ts';
import { findingText, isBlocking, type LintFinding } from '../../../library/lint-finding.ts';
import { isLive, patchTargetOf, skillDisplayPath, storedSkills, storeFolder } from '../../../library/skill.ts';
import type { TargetOptions } from '../../../sources/download/add-target.ts';
import type { FetchOptions } from '../../../sources/download/fetch-skill.ts';
import { outboundRequestText, type Permits, permitsFor } from '../../../sources/permits.ts';
import { oneLine } from '../../../util/text.ts';
import { approvalPromptFor } from '../../approval-prompt.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions, type JsonOption } from '../../atlas-command.ts';
import { EXIT, print, printJson } from '../../terminal.ts';
import { openLibrary, printChange } from './change-output.ts';
import { refusalLines, unapprovedLines } from './consent-text.ts';
import { installationLines, packageLines } from './package-text.ts';

export function addDownloadCommands(skills: AtlasCommand): void {
  skills
    .define(
      'add <what>',
      'Add an outside skill as a pinned draft: a slug in a catalog, a result id, a git, archive or SKILL.md URL, owner/repo, or a folder',
    )
    .examples(
      'atlas skills add anthropics/skills@skill-creator',
      'atlas skills add ../team-skills --skill release-notes',
    )
    .option('--name <name>', 'its name in the store; its own by default')
    .option('--catalog <address>', 'the catalog that lists this slug; sources.catalogs by default')
    .option('--skill <skill>', 'which one, by name or path, where there are several')
    .option('--ref <ref>', 'a branch, a tag or a whole commit id')
    .option('--digest <sha256:hex>', 'what an archive or a SKILL.md must hash to')
    .option('--accept-licence', 'go on where no licence is found or recognised')
    .use(changeOptions)
    .action(runAdd);
  skills
    .define('package <name[@version]>', "Show an npm package's licence, install scripts, provenance and advisories")
    .examples('atlas skills package left-pad', 'atlas skills package left-pad@1.3.0 --install')
    .option('--install', 'install it once you approve: pinned, with no scripts, and in a scratch folder first')
    .option('--json', 'print as JSON')
    .action(runPackage);
}

function printRefusal(permits: Permits, { json }: JsonOption): void {
  process.exitCode = EXIT.refused;
  if (json)
    printJson({ refused: permits.refused.map(({ outbound, id }) => ({ id, summary: outboundRequestText(outbound) })) });
  else print(...refusalLines(permits));
}

function nextStep(name: string, findings: readonly LintFinding[], hasPrompt: boolean): string {
  const review = `Next, review it with \`atlas skills show ${name}\``;
  if (hasPrompt && !findings.some(isBlocking))
    return `${review}, try it on the validation prompt that it holds, and run \`atlas skills promote ${name}\`.`;
  return findings.some(isBlocking)
    ? `${review}. Its errors keep it from being promoted, and it is never edited, so put \`atlas skills patch ${name}\` over it and promote the patch.`
    : `${review}, validate it on a task, and run \`atlas skills promote ${name} --validation-prompt '<that task>'\`.`;
}

async function runAdd(what: string, options: TargetOptions & FetchOptions & ChangeOptions): Promise<void> {
  const { parseAddTarget: wantedBy } = await import('../../../sources/download/add-target.ts');
  const { fetchSkill } = await import('../../../sources/download/fetch-skill.ts');
  const library = await openLibrary();
  const ask = options.json ? undefined : approvalPromptFor(library.project);
  const fetched = await fetchSkill(library, wantedBy(what, library, options), options, ask);
  if ('refused' in fetched) return printRefusal(fetched, options);

  const { name, tree, provenance, digest } = fetched;
  let admitted = { findings: [] as LintFinding[], hash: '' };
  const admit = () => {
    const { step, ...rest } = admitOutsideSkill(library, name, tree, provenance, options.name !== undefined);
    admitted = rest;
    return [step];
  };
  const plan = await changeLibrary(library, admit, options.dryRun);
  const path = skillDisplayPath(library.project, { folder: storeFolder(library.project, name) });
  if (!options.json)
    print(
      oneLine(`${name}: from ${provenanceText(provenance)}, content ${admitted.hash.slice(0, 16)}.`),
      ...admitted.findings.map((found) => oneLine(findingText(found, path))),
    );
  const patch = storedSkills(library.project).find((skill) => patchTargetOf(skill) === name && isLive(skill));
  const reach = patch
    ? `, and ${patch.name} is held back until you promote it or mend the patch`
    : ', where no agent sees it';
  const outcome = [
    `${plan.decisions[0]?.from ? 'Updated' : 'Added'} as a draft in ${path}/${reach}.`,
    nextStep(name, admitted.findings, !!validationPromptIn(mainFile(tree).toString('utf8'))),
  ];
  const { findings, hash } = admitted;
  printChange(library, plan, options, outcome, { name, path, origin: { ...provenance, hash }, digest, findings });
}

async function runPackage(typed: string, options: JsonOption & { install?: boolean }): Promise<void> {
  const {
    inspectPackage,
    packageOutboundRequest: packageErrand,
    parseSpec,
  } = await import('../../../sources/packages/inspect.ts');
  const { registriesFor } = await import('../../../sources/packages/registry.ts');
  const library = await openLibrary();
  const ask = options.json ? undefined : approvalPromptFor(library.project);
  const spec = parseSpec(typed);
  const registries = registriesFor(spec.name);
  const outbound = packageErrand(spec, registries.own);
  const permits = await permitsFor(library.project, [outbound], ask);
  const permit = permits.granted.get(outbound);
  if (!permit) return printRefusal(permits, options);

  const report = await inspectPackage(spec, registries.own, permit, library.config.sources.timeoutSeconds);
  if (!options.json) print(...packageLines(report));
  if (!options.install) return options.json ? printJson({ package: report }) : undefined;

  const { installPackage } = await import('../../../sources/packages/install.ts');
  const outcome = await installPackage(library, report, registries, ask);
  const isRefused = 'id' in outcome;
  if (isRefused) process.exitCode = EXIT.refused;
  if (options.json) printJson({ package: report, ...(isRefused ? { refused: [outcome] } : { install: outcome }) });
  else print('', ...(isRefused ? unapprovedLines(outcome, 'installed') : installationLines(outcome)));
}
