// Exports a skill and its cases as a plugin that `claude plugin eval` can run.

import { join } from 'node:path';
import { HOST_PROGRAM } from '../../hosts/claude-code/headless.ts';
import {
  type HostCase,
  type HostGrader,
  hostGraders,
  pluginEvalArguments,
  pluginEvalFiles,
} from '../../hosts/claude-code/plugin-eval.ts';
import type { Config } from '../../project/config/schema.ts';
import { applyChanges, changeTo } from '../../storage/changes.ts';
import { listFolder, statOf } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { toolsFor } from '../compare-arms.ts';
import { isTypedOnly, offerSkills } from '../runners/offer-skills.ts';
import type { SkillUnderTest } from '../skill-under-test.ts';
import { MIN_PAIRS } from '../verdict.ts';
import { type CaseCheck, type EvalCase, provesWork, toolNamed } from './case.ts';
import { checkText, wholePathPattern } from './graders.ts';

interface ExportResult {
  cases: string[];
  /** Checks that the host's format cannot express. */
  lost: { id: string; check: string }[];
  /** The ids of cases that are left out, because they prove nothing without their lost checks. */
  skipped: string[];
  /** The command that runs the evaluation, from inside the exported folder. */
  command: string;
}

/** Translates a check into the host's graders. Undefined when they cannot express all of it. */
function gradersOf(check: CaseCheck, { files = {} }: EvalCase): HostGrader[] | undefined {
  if ('answer' in check) return [hostGraders.answerHolds(check.answer, true)];
  if ('answer-lacks' in check) return [hostGraders.answerHolds(check['answer-lacks'], false)];
  if ('answer-matches' in check) return [hostGraders.answerMatches(check['answer-matches'])];
  if ('names' in check) return [hostGraders.answerMatches(wholePathPattern(check.names))];
  if ('judge' in check) return [hostGraders.judge(check.judge)];
  if ('uses' in check || 'avoids' in check) {
    const tool = toolNamed('uses' in check ? check.uses : check.avoids);
    return tool && tool !== 'any' ? [hostGraders.calls(tool, check.with, 'uses' in check)] : undefined;
  }
  if (!('file' in check) || check.changed !== undefined) return undefined;
  const { file, contains = '', lacks, exists } = check;
  if (exists === false) return file in files ? undefined : [hostGraders.notCreated(file)];
  return [hostGraders.fileHolds(file, contains, true), ...(lacks ? [hostGraders.fileHolds(file, lacks, false)] : [])];
}

function hostCaseOf(evalCase: EvalCase, { skill: { name }, tree }: SkillUnderTest): HostCase | undefined {
  const { id, prompt, checks, trigger, files = {} } = evalCase;
  const kept = checks.filter((check) => gradersOf(check, evalCase));
  const graders = [
    ...(provesWork(kept) ? kept.flatMap((check) => gradersOf(check, evalCase) ?? []) : []),
    ...(trigger === undefined ? [] : [hostGraders.loads(name, trigger)]),
  ];
  if (graders.length === 0) return undefined;
  const typed = isTypedOnly({ name, tree }) ? `/${name} ${prompt}` : prompt;
  return { id, prompt: typed, tools: toolsFor(evalCase), graders, files };
}

export function exportCases(
  subject: SkillUnderTest,
  cases: readonly EvalCase[],
  folder: string,
  { maxTurns, runSeconds }: Config['agent'],
  dryRun = false,
): ExportResult {
  if (statOf(folder)?.isFile() || listFolder(folder).length > 0)
    throw new UserError(`${folder} is there already, and is no empty folder. Remove it, or give another --to.`);
  const hostCases = cases.flatMap((evalCase) => hostCaseOf(evalCase, subject) ?? []);
  if (hostCases.length === 0)
    throw new UserError(
      'No case has a check that `claude plugin eval` can express. Add an answer, file or uses check.',
    );
  const files = pluginEvalFiles(subject.skill.name, hostCases, { runs: MIN_PAIRS, maxTurns, seconds: runSeconds });
  const changes = [...files].flatMap(([path, text]) => changeTo(join(folder, path), text, path.endsWith('.sh')));
  if (!dryRun) applyChanges(changes, () => offerSkills(join(folder, 'skills'), subject.arm.skills));
  const ids = hostCases.map(({ id }) => id);
  return {
    cases: ids,
    lost: cases.flatMap((evalCase) =>
      evalCase.checks
        .filter((check) => !gradersOf(check, evalCase))
        .map((check) => ({ id: evalCase.id, check: checkText(check) })),
    ),
    skipped: cases.map(({ id }) => id).filter((id) => !ids.includes(id)),
    command: [HOST_PROGRAM, ...pluginEvalArguments(hostCases)].join(' '),
  };
}
