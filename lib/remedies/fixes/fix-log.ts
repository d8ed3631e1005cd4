// Records what `atlas fix` changed, so that it can be undone and its effect counted. docs/reference/files.md describes the format.
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { LessonCheck } from '../../pain/kinds/definition.ts';
import { perUserStateFolder } from '../../project/private-files/private-folder.ts';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import { realPath } from '../../storage/symlink-guard.ts';

function checkSchema(): z.ZodMiniType<LessonCheck> {
  const text = z.string();
  const optional = z.optional(text);
  return z.union([
    z.object({ is: z.enum(['there', 'missing']), path: text }),
    z.object({ is: z.literal('holding'), path: text, text }),
    z.object({ is: z.literal('not-installed'), program: text }),
    z.object({ is: z.enum(['script', 'no-script']), runner: text, name: text, folder: optional, workspace: optional }),
    z.object({ is: z.literal('no-skill'), name: text }),
  ]);
}

function entrySchema() {
  const text = z.string();
  const edit = z.object({
    /** From the checkout's root. For one of the user's own files, the full path. */
    file: text,
    at: z.number(),
    removed: text,
    added: text,
    isNewFile: z.boolean(),
    /** Whether the host gives the file to its agent, at the start or when it is needed. */
    isLoaded: z.boolean(),
  });
  return z.discriminatedUnion('type', [
    z.object({
      type: z.literal('fix'),
      id: text,
      /** The fixes of one command share this. */
      run: text,
      at: text,
      checkout: text,
      way: z.enum(['corrected', 'noted', 'added', 'zsh-options', 'rule']),
      pains: z.array(text),
      text,
      /** How many episodes the pains had had. */
      before: z.number(),
      /** What has to be true of the checkout for what we wrote to be true. */
      checks: z.array(checkSchema()),
      edits: z.array(edit),
    }),
    z.object({ type: z.literal('undo'), fix: text, at: text }),
  ]);
}

export type Fix = Extract<z.output<ReturnType<typeof entrySchema>>, { type: 'fix' }>;

/** The log lies beside the private folder, since making that folder would opt the project in. */
export const fixLog = defineLog({
  file: ({ checkout: { git, mainRoot } }: Project) =>
    git ? join(git.commonFolder, 'spiral-atlas-fixes.jsonl') : `${perUserStateFolder(realPath(mainRoot))}-fixes.jsonl`,
  schema: entrySchema,
});

/** The fixes that have not been undone, oldest first. */
export function readFixes(project: Project): Fix[] {
  const entries = fixLog(project).read();
  const undone = new Set(entries.flatMap((entry) => (entry.type === 'undo' ? entry.fix : [])));
  return entries.flatMap((entry) => (entry.type === 'fix' && !undone.has(entry.id) ? entry : []));
}
