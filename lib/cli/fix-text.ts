// Words the output of `atlas fix`.
import type { FixPlan } from '../remedies/fixes/apply-fix.ts';
import type { Unfixed } from '../remedies/fixes/plan-fixes.ts';
import type { Instructions } from '../remedies/instructions/instruction-files.ts';
import { plural } from '../util/text.ts';
import { styled } from './terminal.ts';
import { diffLines } from './views.ts';

const WAYS: Record<FixPlan['way'], (plan: FixPlan) => string> = {
  corrected: ({ text }) => `Correct the instructions: ${text}`,
  noted: () => 'Add the lesson beside the line that causes it, since no replacement is certain.',
  added: ({ edits }) =>
    edits.files().some(({ owner }) => owner === 'user')
      ? 'Add the lesson to your own instructions, since it is about this machine.'
      : "Add the lesson to the project's instructions.",
  'zsh-options': ({ text }) => `${text} That starts with the next session.`,
  rule: () => 'Make it a rule.',
};

export function planLines(plan: FixPlan, number: number): string[] {
  const { pains, problem, edits, way } = plan;
  const times = plural(
    pains.reduce((sum, { count }) => sum + count, 0),
    'time',
  );
  return [
    `${number}. ${styled('bold', problem)}`,
    `   ${styled('dim', `${times} · ${pains.map(({ id }) => id).join(', ')}`)}`,
    `   ${WAYS[way](plan)}`,
    '',
    ...diffLines(edits.diff()),
  ];
}

export function planJson({ pains, problem, way, text, edits }: FixPlan): object {
  const files = edits.files().map(({ name }) => name);
  return { pains: pains.map(({ id }) => id), problem, way, text, files, diff: edits.diff() };
}

interface Outcome {
  offered: number;
  applied: readonly FixPlan[];
  unfixed: readonly Unfixed[];
  /** Whether the user named one pain. */
  isNamed: boolean;
  instructions: Instructions;
}

export function closingLines({ offered, applied, unfixed, isNamed, instructions }: Outcome): (string | false)[] {
  const unread = instructions.problems.map((problem) => `Not read: ${problem}`);
  const left = unfixed.filter(({ isError }) => !isError);
  if (isNamed && left[0]) return [...unread, `There is nothing to fix for ${left[0].pain.id}: ${left[0].reason}.`];
  const files = [...new Set(applied.flatMap(({ edits }) => edits.files()))].filter(({ owner }) => owner === 'project');
  const names = files.map(({ name }) => name);
  const shared = names.filter((name) => instructions.canBeCommitted(name));
  return [
    ...unread,
    offered === 0 && left.length === unfixed.length && 'There is nothing to fix.',
    left.length > 0 &&
      `${plural(left.length, 'recurring pain')} got no fix. \`atlas fix <id>\` says why, as for ${left[0]?.pain.id}.`,
    applied.length > 0
      ? `Applied ${plural(applied.length, 'fix', 'fixes')}. \`atlas fix --undo\` takes that back.`
      : offered > 0 && 'Nothing was changed.',
    names.some((name) => /^\.(?:atlas|vibeflow)\/skills\//.test(name)) &&
      'Run `atlas skills sync` to update the mirrors.',
    shared.length > 0 && `Commit ${new Intl.ListFormat('en-GB').format(shared)}, so that teammates' agents get it too.`,
  ];
}
