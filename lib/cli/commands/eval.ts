import type { Command } from 'commander';
import { readTree } from '../../library/files/tree.ts';
import { placeOf, requireStored } from '../../library/skill.ts';
import { readCases } from '../../proving/cases/case.ts';
import { compare, NOTHING } from '../../proving/evaluate.ts';
import { initialisedProject } from '../current-project.ts';
import { define } from '../define.ts';
import { type SpendOptions, spend, withSpendOptions } from '../spending.ts';
import { printJson } from '../terminal.ts';

export function addEval(program: Command): void {
  withSpendOptions(
    define(program, 'eval <skill>', "Run a skill's cases with and without it", 'atlas eval release-notes'),
  ).action(async (name: string, options: SpendOptions) => {
    const current = await initialisedProject();
    const skill = requireStored(current.project, name);
    const cases = readCases(skill.folder, placeOf(current.project, skill));
    const candidate = { skills: [{ name, tree: readTree(skill.folder).tree }] };
    const work = (lab: Parameters<typeof compare>[0]) =>
      compare(lab, { scope: '', cases, candidate, baseline: NOTHING, pairs: 5 });
    printJson(await spend(current, options, { plan: () => 'its cases', work }));
  });
}
