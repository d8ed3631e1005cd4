// What `skills resolve` and `skills docs` print. Whatever a source wrote is in backticks.

import { outboundRequestText, type Permits } from '../../../sources/permits.ts';
import type { Resolution, Resolved, ResolveResult } from '../../../sources/resolution/resolve.ts';
import type { SourceOutcome } from '../../../sources/source.ts';
import { codeSpan } from '../../../util/markdown.ts';
import { oneLine } from '../../../util/text.ts';
import { styled } from '../../terminal.ts';
import { refusalLines } from './consent-text.ts';

const KINDS: Record<ResolveResult['kind'], string> = {
  skill: 'skill',
  plugin: 'plugin',
  docs: 'docs',
  'mcp-server': 'MCP server, not a skill',
  dependency: 'dependency, not a skill',
};

const WHY_NOT_OUTSIDE: Record<Exclude<Resolved['outside'], 'searched'>, string> = {
  offline: 'No outside source was asked, because of --offline.',
  'not-needed': 'No outside source was asked, since a verified local skill answers. Add --all to ask them.',
  'needs-init': 'No outside source was asked: they need `atlas init` in this project first.',
};

function resultLines(result: ResolveResult): string[] {
  const { source, kind, trust, id, name, description, publisher, version, url, status, path, notes } = result;
  const facts = [
    KINDS[kind],
    status ?? (trust === 'unreviewed' ? 'needs review' : trust),
    publisher && `by ${codeSpan(publisher)}`,
    path && `in ${oneLine(path)}`,
    ...notes,
    id && `id ${id}`,
  ];
  const about = [description, url].flatMap((text) => (text ? codeSpan(text) : [])).join(' ');
  return [
    `  ${source.padEnd(12)}  ${codeSpan(version ? `${name} ${version}` : name)}: ${facts.filter(Boolean).join('; ')}`,
    ...(about ? [`${' '.repeat(16)}${about}`] : []),
  ];
}

function resolutionLines(
  { need, verified, versions, skill, trusted, results }: Resolution,
  wasSearched: boolean,
): string[] {
  const locked = versions.map(({ name, version, file }) =>
    version
      ? `${name} ${version} (${oneLine(file)})`
      : `${name} (${oneLine(file)}), though no lockfile names its version`,
  );
  const which = `${codeSpan(skill.name ?? '')}: ${skill.reasons.join('; ')}`;
  const states = {
    current: 'Neither',
    missing: 'Missing',
    outdated: `Outdated, ${which}`,
    unverified: `Neither, but not verified, ${which}`,
  };
  return [
    styled('bold', `Need: ${need}`),
    `  Verified local skill?  ${verified ? `Yes, ${codeSpan(verified)}` : 'No'}`,
    `  Depends on a version?  ${locked.length > 0 ? `Yes, ${locked.join('; ')}` : 'It names no public dependency of this project'}`,
    `  Missing or outdated?   ${states[skill.state]}`,
    `  Trusted source?        ${trusted ? `${trusted.source}, ${codeSpan(trusted.name)}` : wasSearched ? 'None found' : 'None here, and no outside source has answered'}`,
    '',
    ...(results.length > 0 ? [...results.flatMap(resultLines), ''] : []),
  ];
}

/** Formats one line for each source's outcome. Unapproved sources are left to `refusalLines`. */
export function outcomeLines(outcomes: readonly SourceOutcome[]): string[] {
  return outcomes
    .filter(({ state }) => state !== 'not-approved')
    .map(({ source, origin, state, details }) => {
      const said = `${source}${origin ? ` (${origin})` : ''} ${state === 'partial' ? 'answered in part' : state}`;
      return oneLine(details.length > 0 ? `${said}: ${details.join('; ').replace(/\.$/, '')}.` : `${said}.`);
    });
}

export function resolvedLines({ resolutions, outside, search }: Resolved): string[] {
  if (resolutions.length === 0) return [];
  const outcomes = search?.outcomes ?? [];
  const wasSearched = outcomes.some(({ state }) => state === 'answered' || state === 'partial');
  const results = resolutions.flatMap((resolution) => resolution.results);
  const steps: [isOffered: boolean, step: string][] = [
    [results.some(({ id }) => id), '`atlas skills add <id>` fetches a skill as a draft, for review.'],
    [results.some(({ kind }) => kind === 'docs'), '`atlas skills docs <library> <topic>` fetches notes.'],
    [results.some(({ kind }) => kind === 'dependency'), '`atlas skills package <name>` checks a dependency.'],
  ];
  return [
    ...resolutions.flatMap((resolution) => resolutionLines(resolution, wasSearched)),
    ...(outside === 'searched' ? outcomeLines(outcomes) : [WHY_NOT_OUTSIDE[outside]]),
    ...steps.flatMap(([isOffered, step]) => (isOffered ? step : [])),
  ];
}

export function approvalsJson(permits: Pick<Permits, 'refused' | 'allId'> = { refused: [] }) {
  return {
    refused: permits.refused.map(({ outbound, id }) => ({
      id,
      source: outbound.source,
      text: outboundRequestText(outbound),
    })),
    allId: permits.allId ?? null,
    refusal: refusalLines(permits),
  };
}
