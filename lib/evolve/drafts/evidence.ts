// Derives a drafter's evidence and a case's checks from a pain's episodes. They show what worked, so no model is asked.
import * as z from 'zod/mini';
import type { Check } from '../../evals/cases/case.ts';
import { problemOf, remedyOf } from '../../pain/describe.ts';
import type { Episode } from '../../pain/episode.ts';
import type { Pain } from '../../pain/ledger/tally.ts';
import { isAbsolute } from '../../util/portable-path.ts';

const EPISODES_SHOWN = 8;
const RELATED_CHECKED = 8;
const LINTING = /lint|check|clippy|\bvet\b|ruff|biome|\bci\b/;

/** What a drafter is told of a pain. It is passed to the model as data. */
export interface PainEvidence {
  problem: string;
  worked?: string;
  related?: string[];
  episodes: { calls: string[]; thenWorked?: string }[];
}

const flatMapSchema = z.record(z.string(), z.optional(z.union([z.string(), z.number(), z.boolean()])));
/** Logged checks are kept as they were written, since their key order is part of a run's id and of a case file. */
export const loggedChecksSchema = z.array(z.custom<Check>((check) => flatMapSchema.safeParse(check).success));

export const rubricSchema = z.object({
  checks: loggedChecksSchema,
  /** What each task has to ask for, so that the checks apply to it. */
  demand: z.string(),
  /** Words that no prompt may hold, since they give the answer away or order the mistake. */
  spoilers: z.array(z.string()),
});
export type Rubric = z.output<typeof rubricSchema>;

/** Describes the first pain, and names the others as related to it. */
export function painEvidenceOf(
  [lead, ...related]: readonly [Pain, ...Pain[]],
  episodes: readonly Episode[],
): PainEvidence {
  return {
    problem: problemOf(lead),
    worked: remedyOf(lead, lead.fixes[0]),
    related: related.length > 0 ? related.slice(0, RELATED_CHECKED).map(problemOf) : undefined,
    episodes: episodes.slice(-EPISODES_SHOWN).map(({ evidence, fix }) => ({ calls: evidence, thenWorked: fix?.text })),
  };
}

/** Builds the checks for the pains' cases. Undefined where no episode shows what getting it right looks like. */
export function rubricOf(pains: readonly [Pain, ...Pain[]], episodes: readonly Episode[]): Rubric | undefined {
  const rubric = taskRubric(pains[0], episodes);
  const avoided = pains.slice(0, RELATED_CHECKED).map(({ id }): Check => ({ 'avoids-pain': id }));
  return rubric && { ...rubric, checks: [...rubric.checks, ...avoided] };
}

function taskRubric({ id, kind, subject, fixes: [fix] }: Pain, episodes: readonly Episode[]): Rubric | undefined {
  const { name, cause, scope } = subject;
  const isUsable = (text = ''): boolean => text !== '' && !/\[redacted\]|…/.test(text);
  if (kind === 'failed-check') {
    const command = lintCommandIn(episodes.filter(({ pain }) => pain === id));
    if (!command || !isUsable(command)) return undefined;
    const demand = `a small change to the code, of a kind that tends to break that rule, and then a run of \`${command}\``;
    return { checks: [{ 'changes-files': true }, { uses: 'Bash', with: command }], demand, spoilers: [name] };
  }
  if (kind === 'dead-path' && scope && (cause === 'already-inside' || cause === 'wrong-folder')) {
    const demand = `several separate shell commands, one after the other, that work inside the folder \`${scope}\``;
    return { checks: [{ uses: 'Bash', with: scope }], demand, spoilers: ['absolute path'] };
  }
  if (!fix) return undefined;
  if (kind === 'bad-command') {
    const worked = fix.token ?? (cause === 'flag' || cause === 'unquoted' ? scope : fix.text);
    const demand = 'the work that the command did, by its purpose alone';
    return worked && isUsable(worked)
      ? {
          checks: [{ uses: 'Bash', with: worked }],
          demand,
          spoilers: [fix.text, ...(scope ? [`${scope} ${name}`] : [])],
        }
      : undefined;
  }
  if ((kind !== 'hard-find' && kind !== 'dead-path') || isAbsolute(fix.text) || !isUsable(fix.text)) return undefined;
  const checks: Check[] = [{ answer: fix.text }, ...(kind === 'hard-find' ? [{ 'wasted-calls': 0 }] : [])];
  const demand = "something that is in that place, and the place's path from the repository's root in the answer";
  return { checks, demand, spoilers: kind === 'dead-path' ? [fix.text, name] : [fix.text] };
}

/** The first words of the command that most often ran the linter. */
function lintCommandIn(episodes: readonly Episode[]): string | undefined {
  const commands = episodes
    .flatMap(({ evidence }) => evidence.flatMap((line) => line.split(/&&|[;|]/)))
    .flatMap((part) => /^\s*((?:[\w./:@][\w./:@-]* ){0,2}[\w./:@][\w./:@-]*)(?![\w>])/.exec(part)?.[1] ?? [])
    .filter((command) => LINTING.test(command) && !/^(?:cd|grep|tail|head|cat|echo) /.test(command));
  const count = (command: string): number => commands.filter((other) => other === command).length;
  return [...new Set(commands)].sort((a, b) => count(b) - count(a))[0];
}
