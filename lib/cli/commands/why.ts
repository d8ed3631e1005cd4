import { isReadByAgent } from '../../hosts/agent-session.ts';
import { DEFAULT_HOST, hostTitles } from '../../hosts/host-names.ts';
import type { Episode } from '../../pain/episode.ts';
import { PAIN_KINDS } from '../../pain/kinds/table.ts';
import { findById } from '../../pain/ledger/find-pain.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import { readLessonEvidence } from '../../remedies/lessons/read-evidence.ts';
import { type PainReport, reportPain } from '../../report/pain-report.ts';
import { costOf, painDetails, shortTime } from '../../report/wording.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { compareText, oneLine, plural } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject, type ProjectWithConfig, refuseOtherProjectsToAgent } from '../current-project.ts';
import { chooseSessions, type SessionOptions, scanWithProgress, sessionOptions } from '../scan-sessions.ts';
import { print, printJson, styled } from '../terminal.ts';

const EPISODES_SHOWN = 5;

interface Evidence {
  pain: PainReport;
  episodes: Episode[];
}

export function addWhy(program: AtlasCommand): void {
  program
    .define('why <id> [paths...]', 'Show the evidence behind a pain')
    .examples('atlas why 3f9a1c07be', 'atlas why 3f9a1c07be exported-sessions/')
    .use(sessionOptions)
    .option('--json', 'print every episode as JSON')
    .action(runWhy);
}

async function runWhy(id: string, paths: string[], options: JsonOption & SessionOptions): Promise<void> {
  const current = await anyProject();
  const namesSessions = paths.length > 0 || options.sample || options.include || options.host;
  if (paths.length > 0 || options.include) refuseOtherProjectsToAgent();
  const recorded = namesSessions ? undefined : await recordedEvidence(current, id);
  const { pain, episodes } = recorded ?? replayedEvidence(current, id, paths, options);
  episodes.sort((a, b) => compareText(b.at, a.at));
  if (isReadByAgent()) for (const episode of episodes) delete episode.bypass;
  if (options.json) {
    const withHosts = episodes.map((episode) => ({ ...episode, host: episode.host ?? DEFAULT_HOST }));
    return printJson({ ...pain, episodes: withHosts, recorded: recorded !== undefined });
  }
  if (options.sample) print('This is from a bundled sample of made-up sessions.', '');
  printEvidence({ pain, episodes });
}

function isNamedBy(typed: string): (id: string) => boolean {
  const prefix = typed.trim().toLowerCase();
  return (id) => id.startsWith(prefix);
}

async function recordedEvidence({ project, config }: ProjectWithConfig, id: string): Promise<Evidence | undefined> {
  const { pains, episodes, tally } = await new Ledger(project, config.tickets).readAll(isNamedBy(id));
  const pain = findById(pains, id);
  return pain && { pain: reportPain(pain, readLessonEvidence(project, config, tally)), episodes };
}

/** Finds the pain as `atlas scan` did, since a scan keeps nothing. */
function replayedEvidence(current: ProjectWithConfig, id: string, paths: string[], options: SessionOptions): Evidence {
  const chosen = chooseSessions(current.project, paths, options);
  const isNamed = isNamedBy(id);
  const episodes: Episode[] = [];
  const onEpisode = (episode: Episode): void => {
    if (isNamed(episode.pain)) episodes.push(episode);
  };
  const pain = findById(scanWithProgress(current, chosen, { onEpisode }).pains, id);
  if (pain) return { pain, episodes };
  const missing = `There is no pain with the id ${quoted(id)}`;
  if (chosen.source !== 'own') throw new UserError(`${missing} in ${plural(chosen.sessions.length, 'session')} there.`);
  throw new UserError(
    `${missing} in this project's records or its ${plural(chosen.sessions.length, 'past session')}. \`atlas scan --all\` lists the ids. If a scan showed it, run this in that project, with the same paths, --include or --sample.`,
  );
}

function printEvidence({ pain, episodes }: Evidence): void {
  print(
    styled('bold', pain.problem),
    ...painDetails(pain),
    `${costOf(pain)} · ${pain.kind} ${pain.id} · ${pain.status}${pain.ticket ? ` · ticket #${pain.ticket}` : ''}`,
  );
  const namesHosts = pain.hosts.length > 1;
  for (const { at, host = DEFAULT_HOST, session, commit, evidence, error, fix, bypass } of episodes.slice(
    0,
    EPISODES_SHOWN,
  )) {
    print(
      '',
      styled(
        'dim',
        `${shortTime(at)}, ${namesHosts ? `${hostTitles([host])} ` : ''}session ${oneLine(session).slice(0, 8)}${commit ? `, commit ${commit.slice(0, 8)}` : ''}`,
      ),
      ...evidence.map((line) => `  ${quoted(line, 300)}`),
      error !== undefined && error !== pain.error && `  said ${quoted(error, 200)}`,
      bypass && `  then got round it with ${quoted(bypass.text, 200)}`,
      fix && !PAIN_KINDS[pain.kind].hasPlaceholderFixes ? `  then ${quoted(fix.text, 200)}` : undefined,
    );
  }
  if (episodes.length > EPISODES_SHOWN)
    print('', `Add --json for ${plural(episodes.length - EPISODES_SHOWN, 'earlier time')}.`);
}
