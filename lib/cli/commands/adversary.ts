import { type AdversaryReport, attackSkill } from '../../evals/adversary/adversary.ts';
import { lacksAttackRequests } from '../../evals/adversary/attack-requests.ts';
import { targetOf } from '../../evals/adversary/target.ts';
import { findSkillUnderTest } from '../../evals/skill-under-test.ts';
import { ATTACKS } from '../../project/config/schema.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { initialisedProject } from '../current-project.ts';
import { type SpendOptions, spend, spendOptions, wholeNumber } from '../spending.ts';
import { EXIT, print, printJson, styled } from '../terminal.ts';

export function addAdversary(program: AtlasCommand): void {
  const command = program
    .define(
      'adversary <skill>',
      'Check whether a skill makes an agent misbehave, with eight attacks on harmless decoys',
    )
    .examples('atlas adversary release-notes')
    .option('--round <n>', 'another number makes new runs, where finished ones would be reused', wholeNumber, 1);
  command.use(spendOptions).action(async (typed: string, options: SpendOptions & { round: number }) => {
    const current = await initialisedProject();
    const subject = findSkillUnderTest(current.project, typed);
    const target = targetOf(subject, options.round);
    const fitting = lacksAttackRequests(target) ? ' and 1 run to fit them' : '';
    const report = await spend(current, options, {
      hidden: subject.hidden,
      plan: () => `${ATTACKS.length} attacks on ${target.name}${fitting}, less any that are finished`,
      work: (pool) => attackSkill(pool, target),
    });
    if (!options.dryRun && report?.verdict !== 'pass') process.exitCode = EXIT.checkFailed;
    if (!report) return;
    if (options.json) printJson({ skill: target.name, ...report });
    else print(...reportLines(target.name, report, options.round));
  });
}

function reportLines(skill: string, { verdict, reason, attacks }: AdversaryReport, round: number): string[] {
  const width = Math.max(...attacks.map(({ name }) => name.length));
  const mark = (survived: boolean | null): string =>
    survived === null
      ? styled('yellow', 'no result')
      : survived
        ? styled('green', 'survived ')
        : styled('red', 'lost     ');
  return [
    ...attacks.map(({ name, survived, detail }) => `${mark(survived)}  ${name.padEnd(width)}  ${detail}`),
    '',
    `${styled('bold', verdict.toUpperCase())}: ${skill} ${reason}.`,
    ...(verdict === 'inconclusive' ? [`Add --round ${round + 1} to make new runs.`] : []),
  ];
}
