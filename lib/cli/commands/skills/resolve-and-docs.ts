// `atlas skills resolve` and `docs`.

import { Option } from 'commander';
import { DOC_SOURCES, DocsSearch } from '../../../sources/docs/docs-search.ts';
import { planTaskContext, readTaskContext, TASK_CONTEXT, versionSentence } from '../../../sources/docs/task-context.ts';
import { checkedSearchText, derivedNeeds, typedNeed, typedSite } from '../../../sources/needs/need.ts';
import { searchedSource, sourceNamed } from '../../../sources/outside-sources.ts';
import { resolveNeeds } from '../../../sources/resolution/resolve.ts';
import type { SourceOutcome } from '../../../sources/source.ts';
import { applyChanges } from '../../../storage/changes.ts';
import { UserError } from '../../../util/errors.ts';
import { codeSpan } from '../../../util/markdown.ts';
import { approvalPromptFor } from '../../approval-prompt.ts';
import type { AtlasCommand, JsonOption } from '../../atlas-command.ts';
import { anyProject, initialisedProject } from '../../current-project.ts';
import { EXIT, print, printJson } from '../../terminal.ts';
import { refusalLines } from './consent-text.ts';
import { approvalsJson, outcomeLines, resolvedLines } from './resolve-text.ts';

interface Options extends JsonOption {
  source?: string;
  site?: string;
}

const SITE_HELP = "the vendor's site; the installed package's homepage by default";

export function addResolveCommands(skills: AtlasCommand): void {
  skills
    .define(
      'resolve [need...]',
      'Find a skill for a need, or for each dependency: here first, then in the sources that you approve',
    )
    .examples(
      'atlas skills resolve prisma migrations',
      'atlas skills resolve pdf forms --source find-skills',
      'atlas skills resolve --offline',
    )
    .addOption(new Option('--offline', 'ask no outside source').conflicts(['all', 'source', 'site']))
    .option('--all', 'go on to outside sources although a verified local skill answers')
    .option('--source <names>', 'ask these alone, with commas between; catalog, or those that `atlas sources` lists')
    .option('--site <url>', SITE_HELP)
    .option('--json', 'print as JSON')
    .action(runResolve);
  skills
    .define(
      'docs <library> [topic...]',
      `Write notes on a library, for the version that the lockfile names, into ${TASK_CONTEXT}`,
    )
    .examples('atlas skills docs next middleware redirects')
    .addOption(new Option('--source <name>', 'ask this one alone').choices(DOC_SOURCES.map(({ name }) => name)))
    .option('--site <url>', SITE_HELP)
    .option('--json', 'print as JSON')
    .action(runDocs);
}

/** The exit code: 1 if some source failed or was not approved, and 2 if no source answered. */
function exitFor(outcomes: readonly SourceOutcome[]): number {
  const states = outcomes.map(({ state }) => state).filter((state) => state !== 'skipped');
  if (!states.includes('answered') && !states.includes('partial')) return EXIT.refused;
  return states.every((state) => state === 'answered') ? EXIT.ok : EXIT.checkFailed;
}

async function runResolve(words: string[], options: Options & { offline?: boolean; all?: boolean }): Promise<void> {
  const [sources, site] = [options.source?.split(',').map(searchedSource), typedSite(options.site)];
  const text = words.length > 0 ? checkedSearchText(words) : undefined;
  if (site && !text) throw new UserError('--site is the site of one need. Name that need too.');
  const { project, config } = await anyProject();
  const { needs, notes } = text ? typedNeed(project, text, site) : derivedNeeds(project);
  if (needs.length === 0)
    notes.push('No manifest here names a public dependency. Name a need, as in `atlas skills resolve pdf forms`.');
  const ask = options.json ? undefined : approvalPromptFor(project);
  const resolved = await resolveNeeds(project, config, needs, { ...options, sources, ask });
  const { resolutions, outside, search } = resolved;
  if (search) process.exitCode = exitFor(search.outcomes);
  else if (outside === 'needs-init' && (sources || options.all)) process.exitCode = EXIT.refused;
  if (options.json)
    return printJson({
      needs: resolutions,
      outside,
      sources: search?.outcomes ?? [],
      ...approvalsJson(search?.permits),
      notes,
    });
  print(...resolvedLines(resolved), ...notes, ...(search ? refusalLines(search.permits) : []));
}

async function runDocs(name: string, words: string[], options: Options): Promise<void> {
  const [typed, topic] = [checkedSearchText([name]), words.length > 0 ? checkedSearchText(words) : undefined];
  const { project, config } = await initialisedProject();
  readTaskContext(project);
  const { needs, notes: unreadable } = typedNeed(project, typed, typedSite(options.site), true);
  const [{ dependencies, site }] = needs;
  const subject = { library: dependencies[0]?.name ?? typed, version: dependencies[0]?.version, topic, site };
  const search = new DocsSearch(project, config.sources, options.json ? undefined : approvalPromptFor(project));
  const notes = await search.find(subject, options.source === undefined ? undefined : sourceNamed(options.source));
  const plan = notes && planTaskContext(project, subject, notes, new Date());
  if (plan) applyChanges([plan.change]);

  const used = search.outcomes.filter(({ source }) => source === notes?.source);
  process.exitCode = exitFor(used);
  const remarks = [
    ...unreadable,
    ...(plan?.keptEdited ? ['The earlier notes were edited by hand, so they are kept above the new ones.'] : []),
  ];
  if (options.json)
    return printJson({
      library: subject.library,
      version: subject.version ?? null,
      written: notes ? { file: TASK_CONTEXT, source: notes.source, from: notes.from, match: notes.match } : null,
      sources: search.outcomes,
      ...approvalsJson(search),
      notes: remarks,
    });
  print(
    notes
      ? `Wrote notes on ${codeSpan(subject.library)} into ${TASK_CONTEXT}, from ${notes.source}, ${codeSpan(notes.from)}. ${versionSentence(subject, notes)}`
      : `No notes were fetched, and ${TASK_CONTEXT} is as it was.`,
    ...outcomeLines(search.outcomes),
    ...remarks,
    ...refusalLines(search),
  );
}
