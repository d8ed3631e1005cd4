import { isApproved, revokeApproval, saveRequest } from '../../project/approvals.ts';
import { typedSite } from '../../sources/needs/need.ts';
import { SOURCES, sourceNamed } from '../../sources/outside-sources.ts';
import { alwaysAllowRequest } from '../../sources/permits.ts';
import { addressesOf, sourceOrigins } from '../../sources/source.ts';
import { UserError } from '../../util/errors.ts';
import { approvalPromptFor } from '../approval-prompt.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject, initialisedProject } from '../current-project.ts';
import { EXIT, print, printJson, styled } from '../terminal.ts';

interface SiteOption {
  site?: string;
}

export function addSources(program: AtlasCommand): void {
  const sources = program
    .define('sources', 'See which outside sources may be asked, and allow or revoke one')
    .examples('atlas sources');
  const siteOption = (command: AtlasCommand): AtlasCommand =>
    command.option('--site <url>', 'for vendor-docs, which site');
  sources
    .defineDefault('list', 'List each source, its address and what it is sent; the default')
    .examples('atlas sources list')
    .use(siteOption)
    .option('--json', 'print as JSON')
    .action(runList);
  sources
    .define('allow <source>', 'Let a source be asked in this project without your word each time')
    .examples('atlas sources allow context7')
    .use(siteOption)
    .action(runAllow);
  sources
    .define('revoke <source>', 'Go back to being asked for each new search')
    .examples('atlas sources revoke context7')
    .use(siteOption)
    .action(runRevoke);
}

async function runList(options: JsonOption & SiteOption): Promise<void> {
  const { project, config } = await anyProject();
  const site = typedSite(options.site);
  const sources = SOURCES.map((source) => {
    const { addresses, problem = null } = addressesOf(source, config.sources, [{ site }]);
    const [address] = addresses;
    const alwaysAllowed =
      address !== undefined && isApproved(project, alwaysAllowRequest(sourceOrigins(source, address)));
    return { name: source.name, address: address ?? null, receives: source.receives, alwaysAllowed, problem };
  });
  if (options.json) return printJson({ sources });
  print(
    ...sources.flatMap(({ name, address, receives, alwaysAllowed, problem }) => [
      `${styled('bold', name.padEnd(12))}  ${address ? `${address}  ${alwaysAllowed ? 'always allowed' : 'asks first'}` : (problem ?? "the vendor's site; add --site <url> to see whether one is always allowed")}`,
      `${' '.repeat(14)}Is sent ${receives}.`,
    ]),
  );
}

async function standingFor(name: string, { site }: SiteOption) {
  const source = sourceNamed(name);
  const { project, config } = await initialisedProject();
  const address = source.address(config.sources, { site: typedSite(site) });
  if (!address) throw new UserError(`Each site of ${source.name} is approved on its own. Name one with --site <url>.`);
  const request = alwaysAllowRequest(sourceOrigins(source, address));
  return {
    project,
    request,
    label: `${source.name} (${new URL(address).origin})`,
    isAllowed: isApproved(project, request),
  };
}

async function runAllow(name: string, options: SiteOption): Promise<void> {
  const { project, request, label, isAllowed } = await standingFor(name, options);
  const ask = approvalPromptFor(project);
  if (isAllowed || (await ask?.(request))) return print(`${label} is always allowed in this project.`);
  process.exitCode = ask ? EXIT.checkFailed : EXIT.refused;
  if (ask) return print('Not approved.');
  const id = saveRequest(project, request);
  print(
    `Only you can allow this: ${request.summary}`,
    `Run \`atlas approve ${id}\` at a terminal, or type /atlas approve ${id} in Claude Code.`,
  );
}

async function runRevoke(name: string, options: SiteOption): Promise<void> {
  const { project, request, label, isAllowed } = await standingFor(name, options);
  if (isAllowed) revokeApproval(project, request, new Date());
  print(
    isAllowed
      ? `${label} needs your word again for each new search.`
      : `${label} was not always allowed, so nothing changed.`,
  );
}
