// Graduates a skill: packages it, gets the user's approval, and proposes it to a shared catalog.
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { changeLibrary, type LibraryContext, type LibraryStep } from '../../library/change-library.ts';
import { readDecisions, stampDecision } from '../../library/decisions.ts';
import { type ApprovalPrompt, type ApprovalRequest, isApproved, saveRequest } from '../../project/approvals.ts';
import type { PullRequest } from '../../review/git-host.ts';
import { identityVariables } from '../../review/local-git.ts';
import { resolveRemoteUrls } from '../../review/temp-clone.ts';
import { TOKEN_VARIABLES } from '../../review/token.ts';
import { catalogUrl } from '../../sources/download/add-target.ts';
import { parseSourceAddress } from '../../sources/download/address.ts';
import { localSource } from '../../sources/download/folder.ts';
import { UserError } from '../../util/errors.ts';
import { contentHash } from '../../util/hash.ts';
import { codeSpan } from '../../util/markdown.ts';
import { oneLine } from '../../util/text.ts';
import { branchFor } from './catalog-branch.ts';
import { type CatalogDestination, descriptionFor, sendToCatalog } from './send-to-catalog.ts';
import { type PackageOptions, packageSkill, type SkillPackage } from './skill-package.ts';

export interface GraduateOptions extends PackageOptions {
  to: string;
  forge?: keyof typeof TOKEN_VARIABLES;
  dryRun?: boolean;
}

export type Graduation =
  | { state: 'not-ready'; missing: string[] }
  | ({ skillPackage: SkillPackage; catalog: string; summary: string } & (
      | { state: 'previewed' }
      | { state: 'listed' }
      | { state: 'unapproved'; id: string }
      | { state: 'proposed'; pull: PullRequest }
    ));

function destinationOf(library: LibraryContext, { to, forge, dryRun }: GraduateOptions): CatalogDestination {
  const { shown, protocol, authorization, query } = parseSourceAddress(catalogUrl(to, library));
  if (authorization || query)
    throw new UserError(
      "Give the catalog's address with no login or query. git uses your credential helper, and --forge a token.",
    );
  if (forge && protocol === 'file') throw new UserError('A local repository has no pull requests. Leave out --forge.');
  if (forge && !dryRun && !TOKEN_VARIABLES[forge].some((name) => process.env[name]?.trim()))
    throw new UserError(
      `--forge ${forge} needs a token. Set ${TOKEN_VARIABLES[forge].join(' or ')}, or leave out --forge.`,
    );
  const { GIT_AUTHOR_NAME: name = '', GIT_AUTHOR_EMAIL: email = '' } = identityVariables(library.project);
  return { url: shown, gitHost: forge ?? 'git', author: { name, email } };
}

async function requestFor(
  skillPackage: SkillPackage,
  { url, gitHost, author }: CatalogDestination,
): Promise<ApprovalRequest> {
  const routes = Object.values(await resolveRemoteUrls(url)).map((route) =>
    isAbsolute(route) ? route : parseSourceAddress(route).shown,
  );
  const files = [...skillPackage.tree];
  const summary = [
    `Publish the skill ${skillPackage.name} (content ${skillPackage.hash.slice(0, 16)}, licence ${skillPackage.licence.label}) to ${[...new Set(routes)].join(' and ')}, on the branch ${branchFor(skillPackage)}${gitHost === 'git' ? '' : `, with a pull request that your ${gitHost} token opens`}.`,
    `Sent: ${files.map(([path]) => path).join(', ')}, its entry in the catalog, and ${author.name} <${author.email}> as the author. An empty repository also gets an empty first commit.`,
    skillPackage.validationPrompt
      ? `Its validation prompt is sent too, unless --validation-prompt gives another: ${codeSpan(skillPackage.validationPrompt)}`
      : 'It has no validation prompt, which others need to promote it. --validation-prompt sends one.',
    ...(skillPackage.vouchedFor.length > 0
      ? [`Sent though it looks like a secret: ${skillPackage.vouchedFor.join(', ')}.`]
      : []),
    ...(skillPackage.leftBehind.length > 0 ? [`Left behind: ${skillPackage.leftBehind.join(', ')}.`] : []),
  ];
  const bytes = files.map(([path, { content, executable = false }]) => [path, contentHash(content), executable]);
  return {
    kind: 'graduation',
    summary: summary.map(oneLine).join('\n'),
    content: JSON.stringify([bytes, descriptionFor(skillPackage)]),
  };
}

/** Plans the decision log's entry for the proposal, unless the same entry is there already. */
function logSteps(
  { project, now }: LibraryContext,
  skillPackage: SkillPackage,
  url: string,
  pull: PullRequest,
): LibraryStep[] {
  // The decision log is committed, so a local catalog is named without this machine's absolute path.
  const catalog = url.startsWith('file:') ? `a local catalog (${localSource(project, fileURLToPath(url))})` : url;
  const reason = `Proposed to ${catalog} as ${pull.url ?? pull.branch}, at ${pull.head.slice(0, 12)}.`;
  const decision = { skill: skillPackage.name, action: 'graduate', reason, content: skillPackage.content } as const;
  const logged = stampDecision(decision, now).reason;
  return readDecisions(project).some((earlier) => earlier.reason === logged) ? [] : [{ decision }];
}

/** Proposes the skill to the catalog. Until the user has approved, the catalog is not even read. */
export async function graduate(
  library: LibraryContext,
  name: string,
  options: GraduateOptions,
  ask?: ApprovalPrompt,
): Promise<Graduation> {
  const { project, now } = library;
  const destination = destinationOf(library, options);
  const skillPackage = await packageSkill(project, name, options);
  if ('missing' in skillPackage) return { state: 'not-ready', missing: skillPackage.missing };
  const request = await requestFor(skillPackage, destination);
  const common = { skillPackage, catalog: destination.url, summary: request.summary };
  if (options.dryRun) return { state: 'previewed', ...common };
  if (!isApproved(project, request) && !(await ask?.(request)))
    return { state: 'unapproved', id: saveRequest(project, request), ...common };

  const pull = await sendToCatalog(skillPackage, destination, now);
  if (!pull) return { state: 'listed', ...common };
  if (pull.state !== 'open')
    throw new UserError(
      `This revision was proposed before, and ${pull.url} was ${pull.state}. Reopen it, or change the skill.`,
    );
  await changeLibrary(library, () => logSteps(library, skillPackage, destination.url, pull));
  return { state: 'proposed', pull, ...common };
}
