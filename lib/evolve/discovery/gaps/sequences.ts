// Finds the commands that sessions keep running one after the other, and keep stumbling over.

import type { Episode } from '../../../pain/episode.ts';
import type { Habits, Turn } from '../../../remedies/habits/habit-log.ts';
import { BARE_RUNNER } from '../../../remedies/habits/same-request.ts';
import { shortHash } from '../../../util/hash.ts';
import { quoted } from '../../../util/quoted.ts';
import { compareText, plural } from '../../../util/text.ts';
import { CALLS_PER_WRONG_TURN, type GapLead, MIN_SESSIONS, type Sighting, sessionsIn } from './counting.ts';
import { walkthroughsOf } from './walkthroughs.ts';

const LENGTHS = [2, 3, 4, 5, 6];
/** A sequence is troubled if at least this many sessions, and this share of its own, stumbled over it. */
const TROUBLED_SESSIONS = 3;
const TROUBLED_SHARE = 1 / 3;

interface Sequence {
  commands: string[];
  sightings: Sighting[];
}

export function sequenceLeads(habits: readonly Habits[], episodes: readonly Episode[]): GapLead[] {
  // Longer sequences weigh more, so that a whole routine wins over its parts unless it is rare.
  const weight = ({ commands, sightings }: Sequence): number => (commands.length - 1) * sessionsIn(sightings);
  const repeated = sequencesIn(habits)
    .filter(({ sightings }) => sessionsIn(sightings) >= MIN_SESSIONS)
    .filter(({ commands }) => !commands.some((command) => BARE_RUNNER.test(command)))
    .sort((a, b) => weight(b) - weight(a) || compareText(a.commands.join(), b.commands.join()));
  const chosen: Sequence[] = [];
  for (const sequence of repeated) {
    const isVariant = ({ commands }: Sequence): boolean =>
      sequence.commands.filter((command) => commands.includes(command)).length > 1;
    if (!chosen.some(isVariant)) chosen.push(sequence);
  }
  // A summary from before turns were kept does not say what went wrong, so the ledger is asked.
  const unsummed = new Set(habits.filter(({ turns }) => !turns).map(({ session }) => session));
  const repaired = episodes.filter(
    ({ session, kind, fix }) => unsummed.has(session) && fix && kind === 'failed-command',
  );
  return chosen.flatMap((sequence) => leadOf(sequence, repaired) ?? []);
}

const stumblesOver = (commands: readonly string[], turn: Turn | undefined): boolean =>
  turn?.stumbles?.some((job) => commands.includes(job)) ?? false;

function sequencesIn(habits: readonly Habits[]): Sequence[] {
  const sequences = new Map<string, Sequence>();
  for (const { session, at, runs, turns = [] } of habits) {
    for (const [example, commands] of runs.flatMap((run) => [...stretchesOf(run)])) {
      const sequence = sequences.get(example) ?? { commands, sightings: [] };
      const holding = turns.filter(({ jobs }) => commands.every((command) => jobs.includes(command)));
      const turn = holding.find((one) => stumblesOver(commands, one)) ?? holding[0];
      sequence.sightings.push({ session, at, example, turn });
      sequences.set(example, sequence);
    }
  }
  return [...sequences.values()];
}

/** Every stretch of consecutive commands in which none comes twice, by its text. */
function stretchesOf(run: readonly string[]): Map<string, string[]> {
  const stretches = LENGTHS.flatMap((length) =>
    run.map((_, at) => run.slice(at, at + length)).filter((stretch) => new Set(stretch).size === length),
  );
  return new Map(stretches.map((commands) => [commands.join(' && '), commands]));
}

function leadOf({ commands, sightings }: Sequence, episodes: readonly Episode[]): GapLead | undefined {
  const naming = episodes.filter(({ evidence }) => commands.some((command) => evidence[0]?.includes(command)));
  const troubled = sessionsIn(
    sightings.filter(
      ({ session, turn }) => stumblesOver(commands, turn) || naming.some((one) => one.session === session),
    ),
  );
  if (troubled < Math.max(TROUBLED_SESSIONS, TROUBLED_SHARE * sessionsIn(sightings))) return undefined;
  return {
    id: shortHash(`sequence\n${[...commands].sort().join('\n')}`),
    kind: 'sequence',
    topic: `Runs ${commands.map((command) => quoted(command)).join(', then ')}`,
    sightings,
    saving: troubled * (CALLS_PER_WRONG_TURN + (commands.length - 2) / 2),
    why: `In ${plural(troubled, 'session')} one of its ${commands.length} steps went wrong, and no edit was the cure.`,
    walkthroughs: walkthroughsOf(sightings, commands),
    commands,
    rubric: {
      checks: commands.map((command) => ({ uses: 'Bash', with: command })),
      demand: 'the work after which, or for which, those commands are run, by its purpose alone',
      spoilers: commands,
    },
  };
}
