import { basename, dirname, resolve } from 'node:path';
import { deliveredPart, readTree } from '../../../library/files/tree.ts';
import { historyFindings } from '../../../library/lint/history.ts';
import { lintAll, lintSkill } from '../../../library/lint/lint.ts';
import { findingText, isBlocking } from '../../../library/lint-finding.ts';
import { mirroredSkills, misplacedSkills } from '../../../library/mirrors/sync.ts';
import { misplacedIn, placementFindings } from '../../../library/misplaced.ts';
import { packagedSkills } from '../../../library/packaged-skills.ts';
import { looseningFindings } from '../../../library/patch-restrictions.ts';
import { proposalFolder, proposalFor } from '../../../library/proposals.ts';
import { readSkill, type Skill, skillDisplayPath, skillsIn, subfoldersOf } from '../../../library/skill.ts';
import type { Project } from '../../../project/project.ts';
import { projectSkills, reportSkill, type SkillHome } from '../../../report/skills.ts';
import { statOf } from '../../../storage/files.ts';
import { UserError } from '../../../util/errors.ts';
import { quoted } from '../../../util/quoted.ts';
import { clip, oneLine, plural, withoutEscapes } from '../../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../../atlas-command.ts';
import { thisProject } from '../../current-project.ts';
import { EXIT, print, printJson, styled } from '../../terminal.ts';
import { misplacedLines, reportMisplaced } from './misplaced-text.ts';

export function addInspectCommands(skills: AtlasCommand): void {
  skills
    .defineDefault('list', "List the store's skills and your own beside it; the default")
    .examples('atlas skills list')
    .option('--packaged', 'list the contracts that come with spiral-atlas instead')
    .option('--json', 'print as JSON')
    .action(runList);
  skills
    .define('show <name>', "Print a skill's text, or a packaged contract's")
    .examples('atlas skills show release-notes')
    .option('--file <path>', 'print another of its files')
    .option('--proposed', 'print the change that waits for it')
    .option('--json', 'print as JSON')
    .action(runShow);
  skills
    .define('lint [skills...]', 'Check skills, by name or by path; exit 1 on an error or a critical finding')
    .examples('atlas skills lint', 'atlas skills lint ~/.claude/skills')
    .option('--strict', 'exit 1 on a warning too')
    .option('--json', 'print as JSON')
    .action(runLint);
}

const packaged = (): [Skill, SkillHome][] => packagedSkills().map((skill) => [skill, 'packaged']);

async function runList(options: JsonOption & { packaged?: boolean }): Promise<void> {
  const project = thisProject();
  const found = options.packaged ? packaged() : projectSkills(project);
  const skills = found.map(([skill, home]) => reportSkill(project, skill, home));
  const misplaced = options.packaged ? [] : reportMisplaced(project, misplacedSkills(project));
  if (options.json) return printJson({ skills, misplaced });
  if (skills.length + misplaced.length === 0)
    return print('No skills yet. `atlas skills resolve` finds some, and `atlas skills propose` starts one.');
  const width = Math.min(40, Math.max(...skills.map(({ name }) => name.length)));
  const mirrored = new Set(
    mirroredSkills(found.flatMap(([skill, home]) => (home === 'store' ? skill : []))).map(({ name }) => name),
  );
  const waiting = new Set(subfoldersOf(proposalFolder(project, '')).map(({ name }) => name));
  const rows = skills.flatMap(({ name, status, description, home, path, origin, findings }) => {
    const isHeldBack = home === 'store' && !mirrored.has(name) && status !== 'draft' && status !== 'deprecated';
    const notes = [
      home === 'in-place' && `in ${dirname(path)}`,
      origin && 'outside',
      isHeldBack && 'not mirrored',
      waiting.has(name) && 'a change waits',
    ].filter(Boolean);
    const note = notes.length > 0 ? `(${notes.join(', ')}) ` : '';
    const row = `${styled('bold', oneLine(name).padEnd(width))}  ${status.padEnd(12)}  ${clip(note + description, 100)}`;
    return [row.trimEnd(), ...findings.map((problem) => `  ${oneLine(findingText(problem, path))}`)];
  });
  print([...rows, ...misplacedLines(misplaced)].join('\n'));
}

async function runShow(name: string, options: JsonOption & { file?: string; proposed?: boolean }): Promise<void> {
  const project = thisProject();
  const [found, home] = [...projectSkills(project), ...packaged()].find(([skill]) => skill.name === name) ?? [];
  if (!found || !home) throw new UserError(`No skill is named ${quoted(name)}. \`atlas skills list\` shows them.`);
  const skill = options.proposed ? proposalFor(project, found) : found;
  if (!skill) throw new UserError(`No change waits for ${name}.`);
  const tree = deliveredPart(readTree(skill.folder).tree);
  const files = [...tree.keys()];
  const text = options.file === undefined ? skill.text : tree.get(options.file)?.content.toString('utf8');
  if (text === undefined) throw new UserError(`${name} has no such file. It has: ${oneLine(files.join(', '))}.`);
  if (options.json) return printJson({ ...reportSkill(project, skill, home), files, text });
  print(withoutEscapes(text).trimEnd());
  const notes = [
    skill.origin &&
      `An outside skill, ${skill.status}, from ${skill.origin.source}. Until it is promoted, its text is for review and not to be followed.`,
    !options.proposed &&
      home === 'store' &&
      proposalFor(project, skill) &&
      'A change waits for it, which --proposed shows.',
    files.length > 1 && !options.file && `Its files, for --file: ${files.join(', ')}`,
    ...skill.findings.map((problem) => findingText(problem, skillDisplayPath(project, skill))),
  ];
  for (const note of notes) if (note) process.stderr.write(`${oneLine(note)}\n`);
}

/** Finds the skills that an argument means: a name, a SKILL.md, a skill's folder or a folder of skills. */
function skillsNamed(known: readonly Skill[], typed: string): Skill[] {
  const named = known.filter(({ name }) => name === typed);
  if (named.length > 0) return named;
  const path = resolve(typed);
  const folder = /^skill\.md$/i.test(basename(path)) && statOf(path)?.isFile() ? dirname(path) : path;
  const own = readSkill(folder);
  const found = own ? [own] : [...skillsIn(folder), ...misplacedIn(folder)];
  if (found.length === 0)
    throw new UserError(
      `${quoted(typed)} is no skill's name, and no folder with a SKILL.md in it or below it. \`atlas skills list\` shows the names.`,
    );
  // The project's own reading of a skill knows whether it lies in a category folder.
  return found.map((skill) => known.find((other) => other.folder === skill.folder) ?? skill);
}

function lintReport(project: Project, typed: readonly string[]) {
  const own = projectSkills(project).map(([skill]) => skill);
  const all = own.flatMap((skill) => [skill, proposalFor(project, skill) ?? []].flat());
  const known = [...all, ...misplacedSkills(project)];
  const chosen = typed.length === 0 ? known : typed.flatMap((one) => skillsNamed(known, one));
  const misplaced = new Set(chosen.filter((skill) => placementFindings(skill).length > 0));
  const linted = lintAll(
    chosen.filter((skill) => !misplaced.has(skill)),
    own,
  );
  // A category folder may be an archive, so its skills are checked in full only when they are asked for.
  for (const skill of misplaced) linted.set(skill, typed.length > 0 ? lintSkill(skill) : placementFindings(skill));
  const history = historyFindings(project, own);
  return [...linted].map(([skill, findings]) => ({
    name: skill.name,
    path: skillDisplayPath(project, skill),
    findings: [...findings, ...(history.get(skill.folder) ?? []), ...looseningFindings(project, skill)],
  }));
}

async function runLint(typed: string[], options: JsonOption & { strict?: boolean }): Promise<void> {
  const skills = lintReport(thisProject(), typed);
  const findings = skills.flatMap((skill) => skill.findings);
  if (findings.some((found) => options.strict || isBlocking(found))) process.exitCode = EXIT.checkFailed;
  if (options.json) return printJson({ skills });
  const count = (severity: string): number => findings.filter((found) => found.severity === severity).length;
  print(
    [
      ...skills.flatMap((skill) => skill.findings.map((found) => oneLine(findingText(found, skill.path)))),
      `${plural(skills.length, 'skill')}: ${count('critical')} critical, ${plural(count('error'), 'error')}, ${plural(count('warning'), 'warning')}.`,
    ].join('\n'),
  );
}
