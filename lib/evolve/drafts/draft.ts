// A draft, as a headless run or a session's agent hands it in, and the skill files that are made from it.
import * as z from 'zod/mini';
import { asData, askModel, contractSection, type ModelAnswer } from '../../evals/ask-model.ts';
import type { RunPool } from '../../evals/run-pool.ts';
import { offerSkills } from '../../evals/runners/offer-skills.ts';
import { runCheckCommand } from '../../evals/sandbox.ts';
import { newSkillFile } from '../../library/files/edit-skill.ts';
import { isDelivered, type Tree } from '../../library/files/tree.ts';
import { lintTree } from '../../library/lint/lint.ts';
import { findingText, isBlocking, SKILL_FILE } from '../../library/lint-finding.ts';
import { draftMetadata } from '../../library/proposals.ts';
import { checkedName, skillOfTree } from '../../library/skill.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { redact } from '../../util/redact.ts';
import { oneLine } from '../../util/text.ts';

export const MAX_DRAFT_CHARACTERS = 256 * 1024;
const FILE_PATH = /^(?:scripts|tests|references|assets)(?:\/\w[\w.-]{0,80}){1,3}$/;

export const draftSchema = z.object({
  /** A skill's name, or a map section's title. */
  name: z.string(),
  description: z.string(),
  instructions: z.string(),
  files: z.optional(z.array(z.object({ path: z.string(), content: z.string() }))),
  /** For a tool: the command that tests its script, from the skill's folder. */
  test: z.optional(z.string()),
  /** For a map section: the paths that it describes. */
  sources: z.optional(z.array(z.string())),
  rule: z.optional(z.string()),
});

export type SkillDraft = z.output<typeof draftSchema>;

/** Asks a headless run for a draft. The run knows only `brief` and what it reads in the project. */
export function askForDraft(
  pool: RunPool,
  key: readonly unknown[],
  approach: string,
  brief: object,
): Promise<ModelAnswer<SkillDraft>> {
  const prompt = [
    contractSection('skill-creator', 'Drafting'),
    `This time, aim for ${approach}.`,
    asData('brief', brief),
  ].join('\n\n');
  return askModel(pool, { key: ['draft', ...key], prompt, shape: draftSchema, mayLook: true });
}

/** Builds and lints a draft's files, and throws if unfit. We write the frontmatter, so it can claim no permissions. */
export function treeOfDraft(draft: SkillDraft, metadata: Record<string, string | undefined>): Tree {
  const { name, description, instructions, files = [] } = draft;
  if (JSON.stringify(draft).length > MAX_DRAFT_CHARACTERS) throw new UserError('The draft is larger than 256 KB.');
  const stray = files.find(({ path }) => !FILE_PATH.test(path) || !isDelivered(path));
  if (stray)
    throw new UserError(`${quoted(stray.path)} is not a plain path below scripts/, tests/, references/ or assets/.`);
  const main = newSkillFile(checkedName(name), redact(oneLine(description)), draftMetadata(metadata), instructions);
  const tree: Tree = new Map([[SKILL_FILE, { content: main }]]);
  for (const { path, content } of files)
    tree.set(path, { content: Buffer.from(content), executable: content.startsWith('#!') });
  // Inline commands are refused too, since one would run as the skill loads, before anybody has seen it.
  const problems = lintTree(skillOfTree(name, tree), tree).filter(
    (found) => isBlocking(found) || found.rule === 'inline-command',
  );
  if (problems.length > 0)
    throw new UserError(`It fails lint: ${problems.map((found) => findingText(found, name)).join(' ')}`);
  return tree;
}

const isScript = (path: string): boolean => path.startsWith('scripts/');

export function hasScripts({ files = [] }: SkillDraft): boolean {
  return files.some(({ path }) => isScript(path));
}

/** Runs a tool's test, and says what is wrong, if anything. The test must also fail once the scripts are emptied. */
export async function toolTestFailure(
  pool: RunPool,
  name: string,
  tree: Tree,
  test: string | undefined,
): Promise<string | undefined> {
  if (!test?.trim() || ![...tree.keys()].some(isScript))
    return 'a tool needs a script under scripts/, and a command that tests it';
  const run = (files: Tree) =>
    pool.withCopy(({ folder }) => {
      offerSkills(`${folder}/.atlas/skills`, [{ name, tree: files }]);
      return runCheckCommand(pool, `cd .atlas/skills/${name} && ${test}`, folder);
    });
  const { status, stdout, stderr } = await run(tree);
  pool.signal.throwIfAborted();
  if (status !== 0) return `its test fails: ${quoted(redact((stderr || stdout).slice(-300)), 300)}`;
  const emptied: Tree = new Map(
    [...tree].map(([path, file]) => [path, isScript(path) ? { ...file, content: Buffer.alloc(0) } : file]),
  );
  return (await run(emptied)).status === 0
    ? 'its test passes with the scripts emptied, so it tests nothing'
    : undefined;
}
