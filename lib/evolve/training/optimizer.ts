// Asks a model for edits. The model knows only its prompt: it has no tools, and runs in an empty folder.
import * as z from 'zod/mini';
import { asData, askModel, contractSection, type ModelAnswer } from '../../evals/ask-model.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { instructionsIn } from '../../library/files/edit-skill.ts';
import { parseSkillText } from '../../library/files/skill-text.ts';
import { redact } from '../../util/redact.ts';
import { clip } from '../../util/text.ts';
import { editSchema } from './edits.ts';
import type { Rollout } from './rollouts.ts';

const REJECTIONS_SHOWN = 20;
const FAILURES_OF_A_CASE = 2;
const FILES_OF_A_CASE = 5;
const MAX_SHOWN = 2000;

export const suggestionSchema = z.object({ cause: z.string(), edits: z.array(editSchema) });
export type EditSuggestion = z.output<typeof suggestionSchema>;

/** The optimizer reads `why`, so it must name no held-out case, check or score. */
export const rejectionSchema = z.object({ id: z.optional(z.string()), edits: z.array(editSchema), why: z.string() });
export type RejectedEdits = z.output<typeof rejectionSchema>;

interface OptimizerInput {
  file: Buffer;
  /** The text of the outside skill below a patch. */
  outside?: string;
  /** Runs of training cases only, never of held-out ones. */
  rollouts: readonly Rollout[];
  rejected: readonly RejectedEdits[];
  aimFor: string;
  /** Part of the run's key. A new number gets a new answer, where the kept one would be reused. */
  round: number;
}

function shown({ one, runs }: Rollout): object {
  const cut = (text: string): string => clip(redact(text), MAX_SHOWN);
  const failures = runs.filter(({ passed }) => !passed);
  const files = Object.entries(one.files ?? {}).slice(0, FILES_OF_A_CASE);
  return {
    task: cut(one.prompt),
    files: Object.fromEntries(files.map(([path, text]) => [path, cut(text)])),
    passed: `${runs.length - failures.length} of ${runs.length}`,
    failures: failures.slice(0, FAILURES_OF_A_CASE).map(({ checks, triggered, calls, answer }) => ({
      failedChecks: checks.flatMap(({ check, passed }) => (passed ? [] : check)),
      loadedSkill: triggered,
      calls,
      answer,
    })),
  };
}

export function suggestEdits(
  pool: RunPool,
  { file, outside, rollouts, rejected, aimFor, round }: OptimizerInput,
): Promise<ModelAnswer<EditSuggestion>> {
  const { maxEdits, maxEditCharacters } = pool.config.training;
  const { description } = parseSkillText(file.toString('utf8'));
  const recent = rejected.slice(-REJECTIONS_SHOWN).map(({ edits, why }) => ({ edits, why }));
  const prompt = [
    contractSection('skill-train', 'Proposing edits'),
    `Make at most ${maxEdits} edits, each of at most ${maxEditCharacters} characters in \`find\` and \`text\` together. Aim for ${aimFor}.`,
    asData('skill', { description, instructions: instructionsIn(file), outsideSkill: outside }),
    asData('rollouts', rollouts.map(shown)),
    asData('rejected', recent),
  ];
  return askModel(pool, { key: ['optimizer', round], prompt: prompt.join('\n\n'), shape: suggestionSchema });
}
