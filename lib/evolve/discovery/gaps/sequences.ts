// Finds the commands that sessions keep running one after the other.

import type { Habits } from '../../../remedies/habits/habit-log.ts';
import { shortHash } from '../../../util/hash.ts';
import { quoted } from '../../../util/quoted.ts';
import { compareText } from '../../../util/text.ts';
import { type GapLead, MIN_SESSIONS, type Sighting, sessionsIn } from './counting.ts';

const LENGTHS = [2, 3, 4];

interface Sequence {
  commands: string[];
  sightings: Sighting[];
}

export function sequenceLeads(habits: readonly Habits[]): GapLead[] {
  // Longer sequences weigh more, so that a whole routine wins over its parts unless it is rare.
  const weight = ({ commands, sightings }: Sequence): number => (commands.length - 1) * sessionsIn(sightings);
  const repeated = sequencesIn(habits)
    .filter(({ sightings }) => sessionsIn(sightings) >= MIN_SESSIONS)
    .sort((a, b) => weight(b) - weight(a) || compareText(a.commands.join(), b.commands.join()));
  const chosen: Sequence[] = [];
  for (const sequence of repeated) {
    const isVariant = ({ commands }: Sequence): boolean =>
      sequence.commands.filter((command) => commands.includes(command)).length > 1;
    if (!chosen.some(isVariant)) chosen.push(sequence);
  }
  return chosen.map(leadOf);
}

function sequencesIn(habits: readonly Habits[]): Sequence[] {
  const sequences = new Map<string, Sequence>();
  for (const { session, runs } of habits) {
    for (const commands of runs.flatMap(stretchesOf)) {
      const example = commands.join(' && ');
      const sequence = sequences.get(example) ?? { commands, sightings: [] };
      sequence.sightings.push({ session, example });
      sequences.set(example, sequence);
    }
  }
  return [...sequences.values()];
}

/** Every run of two to four consecutive commands in which none comes twice. */
function stretchesOf(run: readonly string[]): string[][] {
  return LENGTHS.flatMap((length) =>
    run.map((_, at) => run.slice(at, at + length)).filter((stretch) => new Set(stretch).size === length),
  );
}

function leadOf({ commands, sightings }: Sequence): GapLead {
  return {
    id: shortHash(`sequence\n${[...commands].sort().join('\n')}`),
    kind: 'sequence',
    topic: `Runs ${commands.map((command) => quoted(command)).join(', then ')}`,
    sightings,
    rubric: {
      checks: commands.map((command) => ({ uses: 'Bash', with: command })),
      demand: 'the work after which, or for which, those commands are run, by its purpose alone',
      spoilers: commands,
    },
  };
}
