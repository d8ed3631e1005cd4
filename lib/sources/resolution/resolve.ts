// Answers `atlas skills resolve` for each need: is there a verified local skill, which versions does the project use,
// is a skill missing or outdated, and is there a trusted source? `--json` prints these shapes as they are.

import type { ApprovalPrompt } from '../../project/approvals.ts';
import type { Config } from '../../project/config/schema.ts';
import { preparePrivateFiles } from '../../project/private-files/keep-out-of-git.ts';
import type { Project } from '../../project/project.ts';
import { parseWebUrl } from '../../util/lenient-schemas.ts';
import { rememberLocation } from '../location.ts';
import type { Need } from '../needs/need.ts';
import { SOURCES } from '../outside-sources.ts';
import { SOURCE_ORDER, type Source, type SourceOffer } from '../source.ts';
import { shownLine } from '../untrusted-text.ts';
import { planCatalogSearches } from './search-catalogs.ts';
import { type LocalSkill, localSkills } from './search-local.ts';
import { type OutsideSearch, searchOutside } from './search-outside.ts';

export interface ResolveResult extends Pick<SourceOffer, 'source' | 'kind' | 'trust'> {
  /** The id to pass to `atlas skills add`. Null if there is nothing to download. */
  id: string | null;
  name: string;
  description: string;
  publisher: string | null;
  version: string | null;
  url: string | null;
  /** `status` and `path` are set only for a local skill. */
  status: LocalSkill['status'] | null;
  path: string | null;
  notes: string[];
}

export interface Resolution {
  need: string;
  /** The name of a verified local skill that covers the need and is not outdated. */
  verified: string | null;
  versions: { name: string; ecosystem: string; version: string | null; file: string }[];
  skill: { state: 'current' | 'unverified' | 'outdated' | 'missing'; name: string | null; reasons: string[] };
  trusted: ResolveResult | null;
  results: ResolveResult[];
}

interface ResolveOptions {
  offline?: boolean;
  /** Searches outside sources even if a verified local skill covers the need. Naming `sources` does the same. */
  all?: boolean;
  sources?: readonly (Source | 'catalog')[];
  ask?: ApprovalPrompt;
}

export interface Resolved {
  resolutions: Resolution[];
  /** Whether outside sources were searched, or else why not. */
  outside: 'searched' | 'not-needed' | 'offline' | 'needs-init';
  search?: OutsideSearch;
}

function isCurrent({ covers, status, outdated }: LocalSkill): boolean {
  return covers && status === 'verified' && outdated.length === 0;
}

function stateOf(local: readonly LocalSkill[]): Resolution['skill'] {
  const covering = local.filter(({ covers }) => covers);
  const usable = covering.filter(({ status }) => status !== 'draft');
  const best =
    covering.find(isCurrent) ?? usable.find(({ outdated }) => outdated.length === 0) ?? usable[0] ?? covering[0];
  if (!best) return { state: 'missing', name: null, reasons: [] };
  const name = shownLine(best.name, 100);
  if (best.outdated.length > 0) return { state: 'outdated', name, reasons: best.outdated };
  return isCurrent(best)
    ? { state: 'current', name, reasons: [] }
    : { state: 'unverified', name, reasons: [`its status is ${best.status}`] };
}

function resultOf(project: Project, offer: SourceOffer): ResolveResult {
  const { source, kind, trust, name, description = '', publisher, version, url, notes = [], location } = offer;
  const shown = (text: string | undefined, limit: number): string | null => (text ? shownLine(text, limit) : null);
  return {
    source,
    kind,
    trust,
    id: location ? rememberLocation(project, location) : null,
    name: shownLine(name, 100),
    description: shownLine(description, 200),
    publisher: shown(publisher, 100),
    version: shown(version, 40),
    url: shown(parseWebUrl(url)?.href, 300),
    status: null,
    path: null,
    notes,
  };
}

function resolutionOf(
  project: Project,
  need: Need,
  local: readonly LocalSkill[],
  offers: readonly SourceOffer[],
): Resolution {
  const own = local.map(({ source, name, description, status, path, covers, outdated }): ResolveResult => {
    const notes = [...(covers ? [] : ['matches in part']), ...outdated];
    return { ...resultOf(project, { source, kind: 'skill', trust: 'local', name, description, notes }), status, path };
  });
  const results = [...own, ...offers.map((offer) => resultOf(project, offer))].sort(
    (a, b) => SOURCE_ORDER.indexOf(a.source) - SOURCE_ORDER.indexOf(b.source),
  );
  const skill = stateOf(local);
  return {
    need: need.text,
    verified: skill.state === 'current' ? skill.name : null,
    versions: need.dependencies.map(({ name, ecosystem, version, file }) => ({
      name,
      ecosystem,
      version: version ?? null,
      file,
    })),
    skill,
    trusted:
      own[local.findIndex(isCurrent)] ??
      results.find(({ trust }) => trust === 'listed' || trust === 'official' || trust === 'indexed') ??
      null,
    results,
  };
}

function outsideState(project: Project, open: readonly Need[], { offline }: ResolveOptions): Resolved['outside'] {
  if (offline) return 'offline';
  if (open.length === 0) return 'not-needed';
  // Searching outside needs `atlas init`: it writes to the private folder, and creating that would opt the project in.
  return project.takesPart() ? 'searched' : 'needs-init';
}

export async function resolveNeeds(
  project: Project,
  config: Config,
  needs: readonly Need[],
  options: ResolveOptions,
): Promise<Resolved> {
  const local = localSkills(project, needs);
  const open = needs.filter((_, at) => options.all || options.sources || !local[at]?.some(isCurrent));
  const outside = outsideState(project, open, options);
  let search: OutsideSearch | undefined;
  if (outside === 'searched') {
    preparePrivateFiles(project);
    const sources = SOURCES.filter((source) => options.sources?.includes(source) ?? true);
    const isNamed = options.sources?.includes('catalog');
    const catalogs = isNamed === false ? [] : await planCatalogSearches({ project, config }, isNamed === true);
    search = await searchOutside(project, config.sources, sources, catalogs, open, options.ask);
  }
  const resolutions = needs.map((need, at) => {
    const offers = (search?.offers ?? []).flatMap(([owner, offer]) => (owner === need ? offer : []));
    return resolutionOf(project, need, local[at] ?? [], offers);
  });
  return { resolutions, outside, search };
}
