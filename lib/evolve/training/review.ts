// The trained text as a branch and a draft pull request. Nothing here merges, and nothing writes to the user's checkout.
import { applyChanges, changeTo } from '../../base/changes.ts';
import { diffOf } from '../../base/diff.ts';
import { UserError } from '../../base/errors.ts';
import { writeWhole } from '../../base/files.ts';
import type { Project } from '../../base/project.ts';
import { clip, plural } from '../../base/text.ts';
import type { Forge } from '../../forge/forge.ts';
import { commitOnBranch, treeAt } from '../../forge/workbench.ts';
import { withChangelogEntry, withOwnField } from '../../library/files/edit-skill.ts';
import { ownField } from '../../library/files/skill-text.ts';
import { LITTER, readTree, type Tree, treeHash } from '../../library/files/tree.ts';
import { SKILL_FILE } from '../../library/finding.ts';
import { nextVersion, validationPromptOf } from '../../library/lifecycle.ts';
import { planSync } from '../../library/mirrors/sync.ts';
import { isLive, placeOf, storedSkills } from '../../library/skill.ts';
import type { Lab } from '../../proving/lab.ts';
import type { WorkLog } from '../loop/work-log.ts';
import type { Ending } from './history.ts';
import { type Findings, findingLines, findingsIn, keptIn, scoresText } from './report.ts';
import type { Trainee } from './trainee.ts';

export interface Release {
  /** The SKILL.md as it is proposed. */
  file: Buffer;
  /** What its changelog gained, as a diff. */
  entry: string;
}

function isNewPatch({ name, current }: Trainee): boolean {
  return name !== current.skill.name;
}

/** It is dated by the test, so a run that resumes on another day proposes the file that was attacked. */
export async function releaseOf(trainee: Trainee, log: WorkLog): Promise<Release> {
  const { skill } = trainee.current;
  const [kept, { test }] = [keptIn(log), findingsIn(log)];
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

/** The commit to branch from. Were the skill different there, the branch would carry changes that nobody measured. */
export async function baseFor(project: Project, forge: Forge, { current, outside }: Trainee): Promise<string> {
  const base = await forge.base();
  const hashOf = (tree: Tree): string =>
    treeHash(new Map([...tree].filter(([path]) => !path.split('/').some((part) => LITTER.test(part)))));
  const changed = [current.skill, outside].find(
    (skill) => skill && hashOf(treeAt(project, base, placeOf(project, skill))) !== hashOf(readTree(skill.folder).tree),
  );
  if (!changed) return base;
  throw new UserError(
    `${placeOf(project, changed)}/ is not as the base branch has it. ${forge.kind === 'git' ? 'Commit it there' : 'Push it there, or pull'}, and run this again.`,
  );
}

/** With a fence that the text cannot close. */
function fenced(language: string, text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function bodyOf(name: string, findings: Findings, diff: string, entry: string): string {
  return [
    `\`atlas train\` proposes these edits to \`${name}\`. A model wrote them, so read them. It never merges this, and its next proposal replaces this branch.`,
    '## Scores',
    findingLines(findings)
      .map((line) => `- ${line}`)
      .join('\n'),
    'The edits were chosen by validation, which therefore flatters them. The test cases had no say.',
    '## Changelog entry',
    fenced('markdown', entry),
    '## Diff',
    `${fenced('diff', diff)}\n`,
  ].join('\n\n');
}

export async function offerForReview(
  { project, config, clock }: Lab,
  forge: Forge,
  trainee: Trainee,
  { file, entry }: Release,
  findings: Findings,
): Promise<NonNullable<Ending['review']>> {
  const { name, current, outside } = trainee;
  const [branch, title, path] = [
    `train/${name}`,
    `Train the skill ${name}`,
    `${project.skillStore()}/${name}/${SKILL_FILE}`,
  ];
  const diff = diffOf(path, isNewPatch(trainee) ? undefined : current.skill.text, file.toString('utf8'));
  const body = bodyOf(name, findings, diff, entry);
  const report = project.local('training', `${name}.md`);
  writeWhole(report, `# ${title}\n\n${body}`);

  const message = findings.test ? `${title}\n\nTest: ${scoresText(findings.test)}.` : title;
  // The armory and the decision log are left alone, since every other branch would conflict with this one over them.
  await commitOnBranch(
    project,
    { branch, from: await baseFor(project, forge, trainee), message, now: clock() },
    (bench) => {
      applyChanges(changeTo(bench.tracked(path), file));
      const only = outside ? [name, outside.name] : [name];
      applyChanges(planSync(bench, storedSkills(bench), { ...config.skills, acceptsEither: true, only }).changes);
    },
  );
  const { url } = await forge.propose({ branch, title, body, isDraft: true });
  return { branch, url, report, diff };
}
