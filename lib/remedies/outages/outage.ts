// Records an outage (L4: a whole search channel is down) as JSON, with a Markdown page beside it for the user.

import { currentWords } from '../../hosts/agent-session.ts';
import type { Episode } from '../../pain/episode.ts';
import { recentHistory } from '../../pain/search-history.ts';
import { type ApprovalRequest, approvedAt, requestId, saveRequest } from '../../project/approvals.ts';
import type { Project } from '../../project/project.ts';
import { listFolder, readCache, writeAtomic, writeCache } from '../../storage/files.ts';
import { type Fields, fieldsOf, parseJson } from '../../util/json.ts';
import { quoted } from '../../util/quoted.ts';
import { compareText, plural } from '../../util/text.ts';
import { DAY_MS } from '../../util/time.ts';
import { type RecoveryOption, recoveryOptionsFor } from './recovery-options.ts';

const MAX_LISTED = 10;

interface Outage {
  v: 1;
  pain: string;
  channel: string;
  since: string;
  lastFaultAt: string;
  queries: string[];
  evidence: string[];
  /** What the last failed search said. */
  error?: string;
  blastRadius: {
    failedSearches: number;
    sessions: number;
    agents: number;
    /** Of the recent searches, how many there were and how many went through this channel. */
    recentSearches: number;
    throughChannel: number;
    workingChannels: string[];
  };
}

const answered = ({ outcome }: Fields): boolean => outcome === 'hit' || outcome === 'empty' || outcome === 'noise';

function readRecentSearches(project: Project): Fields[] {
  const lines = recentHistory(project).split('\n');
  return lines.map((line) => fieldsOf(parseJson(line))).filter((search) => search !== undefined);
}

function isOver({ channel, lastFaultAt }: Outage, searches: readonly Fields[]): boolean {
  return searches.some(
    (search) => search.channel === channel && answered(search) && String(search.timestamp) > lastFaultAt,
  );
}

/** The latest outage of each channel, and whether the channel has answered since. */
export function readOutages(project: Project): (Outage & { isOver: boolean })[] {
  const outages = listFolder(project.local('diagnoses'))
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readCache<Outage>(project.local('diagnoses', name)) ?? [])
    .filter(({ v }) => v === 1);
  const searches = outages.length > 0 ? readRecentSearches(project) : [];
  return outages.map((outage) => ({ ...outage, isOver: isOver(outage, searches) }));
}

/** The approval request for an option. It holds the outage's start, so an approval does not carry over to the next. */
function requestFor({ channel, since }: Outage, { title, changes, steps }: RecoveryOption): ApprovalRequest {
  const summary = `${title}, for ${quoted(channel)}. ${steps} It changes ${changes}.`;
  return { kind: 'recovery', summary, content: since };
}

/** Lists an outage's options, and marks the one approved last. That lapses after a day, so no later session acts on it. */
export function optionsWithChoice(project: Project, outage: Outage, now: Date) {
  const options = recoveryOptionsFor(outage.channel).map((option) => {
    const request = requestFor(outage, option);
    return { id: requestId(request), ...option, at: approvedAt(project, request) ?? '' };
  });
  const latest = options.toSorted((a, b) => compareText(b.at, a.at))[0];
  const isRecent = now.getTime() - Date.parse(latest?.at ?? '') < DAY_MS;
  return options.map(({ at: _, ...option }) => ({ ...option, approved: isRecent && option.id === latest?.id }));
}

/** Writes the diagnosis for an L4 episode, or brings it up to date. */
export function recordOutage(project: Project, episode: Episode): Outage {
  const { pain, key: channel } = episode;
  const earlier = readOutages(project).find((outage) => outage.pain === pain);
  const since = earlier && (!earlier.isOver || episode.at <= earlier.lastFaultAt) ? earlier.since : episode.at;
  const searches = readRecentSearches(project);
  const through = searches.filter((search) => search.channel === channel);
  const failed = through.filter(
    ({ outcome, timestamp }) => (outcome === 'crash' || outcome === 'timeout') && String(timestamp) >= since,
  );
  const distinct = (lines: readonly Fields[], pick: (line: Fields) => unknown): string[] => [
    ...new Set(lines.map((line) => String(pick(line)))),
  ];
  const answering = distinct(searches.filter(answered), (search) => search.channel);
  const outage: Outage = {
    v: 1,
    pain,
    channel,
    since,
    lastFaultAt: String(failed.at(-1)?.timestamp ?? episode.at),
    queries: distinct(failed, ({ query }) => query).slice(-MAX_LISTED),
    evidence: episode.evidence,
    error: episode.error ?? earlier?.error,
    blastRadius: {
      failedSearches: Math.max(failed.length, episode.calls.length),
      sessions: Math.max(1, distinct(failed, ({ session }) => session).length),
      agents: Math.max(1, distinct(failed, ({ session, agent }) => `${session} ${agent}`).length),
      recentSearches: searches.length,
      throughChannel: through.length,
      workingChannels: answering.filter((other) => other !== channel),
    },
  };
  for (const option of recoveryOptionsFor(channel)) saveRequest(project, requestFor(outage, option));
  writeCache(project.local('diagnoses', `${pain}.json`), outage);
  writeAtomic(project.local('diagnoses', `${pain}.md`), `${diagnosisText(outage)}\n`);
  return outage;
}

export function diagnosisText(outage: Outage): string {
  const { failedSearches, sessions, agents, recentSearches, throughChannel, workingChannels } = outage.blastRadius;
  const list = (items: readonly string[]): string[] => items.map((item) => `- ${quoted(item, 200)}`);
  return [
    `# Diagnosis: searches through ${quoted(outage.channel)} keep failing`,
    '',
    `Pain ${outage.pain}, from ${outage.since} to ${outage.lastFaultAt}.`,
    ...(outage.error ? [`The error: ${quoted(outage.error, 200)}`] : []),
    '',
    '## Queries affected',
    ...list(outage.queries),
    '',
    '## Blast radius',
    `- ${plural(failedSearches, 'search', 'searches')} failed, for ${plural(agents, 'agent')} in ${plural(sessions, 'session')}.`,
    `- This channel carried ${throughChannel} of the last ${plural(recentSearches, 'search', 'searches')}.`,
    `- Other channels that have answered lately: ${workingChannels.map((other) => quoted(other)).join(', ') || 'none'}.`,
    '',
    '## Evidence',
    ...list(outage.evidence),
    '',
    '## Options',
    currentWords().hasOurCommands
      ? `To choose one, type \`/atlas approve <id>\` in ${currentWords().title}, or run \`atlas approve <id>\` at a terminal.`
      : 'To choose one, run `atlas approve <id>` at a terminal.',
    ...recoveryOptionsFor(outage.channel).map(
      (option) =>
        `- ${requestId(requestFor(outage, option))}: ${option.title}. ${option.steps} It changes ${option.changes}.`,
    ),
  ].join('\n');
}
