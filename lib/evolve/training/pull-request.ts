// Proposes the trained text as a branch and a draft pull request. It never merges, or writes to the user's checkout.

import type { RunPool } from '../../evals/run-pool.ts';
import { withChangelogEntry, withOwnField } from '../../library/files/edit-skill.ts';
import { ownField } from '../../library/files/skill-text.ts';
import { IGNORED_NAMES, readTree, type Tree, treeHash, withMainFile } from '../../library/files/tree.ts';
import { nextVersion, validationPromptOf } from '../../library/lifecycle.ts';
import { SKILL_FILE } from '../../library/lint-finding.ts';
import { isLive, skillDisplayPath, storeFolder } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { branchHead, treeAt } from '../../review/branches.ts';
import type { GitHost } from '../../review/git-host.ts';
import { isMergedInto } from '../../review/local-merge.ts';
import { writeAtomic } from '../../storage/files.ts';
import { diffOf } from '../../util/diff.ts';
import { UserError } from '../../util/errors.ts';
import { codeBlock } from '../../util/markdown.ts';
import { clip, plural } from '../../util/text.ts';
import { commitChange, foreignHead } from '../admission/commit-change.ts';
import { libraryOf } from '../loop/loop.ts';
import type { WorkLog } from '../loop/work-log.ts';
import { notesIn, type TrainingEnding, type TrainingHistory } from './history.ts';
import { findingLines, keptEditsIn, scoresText, type TrainingFindings, trainingFindingsIn } from './report.ts';
import type { Trainee } from './trainee.ts';

interface Release {
  /** The SKILL.md as it is proposed. */
  file: Buffer;
  /** The lines that were added to its changelog. */
  entry: string;
}

const BRANCHES = 'train';

const branchFor = ({ name }: Trainee): string => `${BRANCHES}/${name}`;

function isNewPatch({ name, current }: Trainee): boolean {
  return name !== current.skill.name;
}

/** Adds the version and a changelog entry, dated by the test step so that a resumed run gives the same file. */
export async function releaseOf(trainee: Trainee, log: WorkLog): Promise<Release> {
  const { skill } = trainee.current;
  const [kept, { test }] = [keptEditsIn(log), trainingFindingsIn(log)];
  let file: Buffer = Buffer.from(kept.at(-1)?.text ?? '');
  if (!isNewPatch(trainee)) file = await withOwnField(file, 'version', nextVersion(ownField(skill, 'version')));
  if (isNewPatch(trainee) ? isLive(skill) : skill.status === 'verified')
    file = await withOwnField(file, 'status', 'experimental');
  const entry = {
    problem: 'It failed some of its training cases.',
    cause: kept.map(({ cause }) => cause).join(' '),
    change: `${plural(kept.flatMap(({ edits }) => edits).length, 'edit')} by atlas train.`,
    validationPrompt: validationPromptOf(skill) ?? clip(trainee.split.training[0]?.prompt ?? 'None', 300),
    result: test ? `On held-out test cases, ${scoresText(test)}.` : 'Not tested.',
  };
  const released = withChangelogEntry(file, entry, new Date(log.passed('test')?.at ?? 0));
  const added = diffOf(SKILL_FILE, file.toString('utf8'), released.toString('utf8')).split('\n').slice(2);
  return {
    file: released,
    entry: added
      .flatMap((line) => (line.startsWith('+') ? line.slice(1) : []))
      .join('\n')
      .trim(),
  };
}

function requireFreeBranch(project: Project, branch: string, base: string): void {
  if (branchHead(project, BRANCHES))
    throw new UserError(`Git cannot make ${branch}. Rename the branch ${BRANCHES}, and run this again.`);
  const head = foreignHead(project, branch);
  if (head && !isMergedInto(project, head, base))
    throw new UserError(`${branch} holds a commit of yours, which would be lost. Merge, rename or delete that branch.`);
}

/** Gives the commit to branch from. Throws if the skill differs there, as the branch would hold unmeasured changes. */
export async function baseFor(project: Project, gitHost: GitHost, trainee: Trainee): Promise<string> {
  const { current, outside } = trainee;
  const base = await gitHost.base();
  requireFreeBranch(project, branchFor(trainee), base);
  const hashOf = (tree: Tree): string =>
    treeHash(new Map([...tree].filter(([path]) => !path.split('/').some((part) => IGNORED_NAMES.test(part)))));
  const changed = [current.skill, outside].find(
    (skill) =>
      skill && hashOf(treeAt(project, base, skillDisplayPath(project, skill))) !== hashOf(readTree(skill.folder).tree),
  );
  if (!changed) return base;
  throw new UserError(
    `${skillDisplayPath(project, changed)}/ is not as the base branch has it. ${gitHost.kind === 'git' ? 'Commit it there' : 'Push it there, or pull'}, and run this again.`,
  );
}

/** The address of the pull request in which this very text was turned down, if it was. */
export async function closedPullOf(
  gitHost: GitHost,
  trainee: Trainee,
  { earlier, log }: TrainingHistory,
): Promise<string | undefined> {
  const last = earlier.findLast((one) => notesIn(one).at(-1)?.ending?.outcome === 'proposed');
  if (!last || keptEditsIn(last).at(-1)?.text !== keptEditsIn(log).at(-1)?.text) return undefined;
  const pull = await gitHost.find(branchFor(trainee));
  return (pull?.state === 'closed' && pull.url) || undefined;
}

function bodyOf(name: string, findings: TrainingFindings, diff: string, entry: string): string {
  return [
    `\`atlas train\` proposes these edits to \`${name}\`. A model wrote them, so read them. It never merges this, and its next proposal replaces this branch.`,
    '## Scores',
    findingLines(findings)
      .map((line) => `- ${line}`)
      .join('\n'),
    'The edits were chosen by validation, which therefore flatters them. The test cases had no say.',
    '## Changelog entry',
    codeBlock('markdown', entry),
    '## Diff',
    `${codeBlock('diff', diff)}\n`,
  ].join('\n\n');
}

export async function offerForReview(
  pool: RunPool,
  gitHost: GitHost,
  trainee: Trainee,
  log: WorkLog,
): Promise<NonNullable<TrainingEnding['review']>> {
  const [{ project }, { name, current }] = [pool, trainee];
  const [{ file, entry }, findings] = [await releaseOf(trainee, log), trainingFindingsIn(log)];
  const [branch, title] = [branchFor(trainee), `Train the skill ${name}`];
  const path = `${project.skillStore()}/${name}/${SKILL_FILE}`;
  const diff = diffOf(path, isNewPatch(trainee) ? undefined : current.skill.text, file.toString('utf8'));
  const body = bodyOf(name, findings, diff, entry);
  const report = project.local('training', `${name}.md`);
  writeAtomic(report, `# ${title}\n\n${body}`);

  const message = findings.test ? `${title}\n\nTest: ${scoresText(findings.test)}.` : title;
  // The other files come from the base branch, so that no uncommitted case comes along.
  const filesIn = (checkout: Project): Tree => withMainFile(readTree(storeFolder(checkout, name)).tree, file);
  const change = { name, branch, base: await baseFor(project, gitHost, trainee), filesIn };
  await commitChange(libraryOf(pool), change, message);
  const { url } = await gitHost.propose({ branch, title, body, isDraft: true });
  return { branch, url, report, diff };
}
