// Judges a refusal that version 0.2 or earlier recorded. Those took the next similar command for the fix, and could blame
// the wrong program. The output is gone, so only what the stored commands prove is kept.
import { innerProgram, jobOf, typedWords, unquoted } from '../../observe/shell/command-words.ts';
import { parseScript } from '../../observe/shell/parse-script.ts';
import { onlyInspects } from '../../observe/shell/programs.ts';
import { bypassIn } from '../repairs/bypass.ts';
import { repairOf } from '../repairs/find-repair.ts';
import { partsOf } from '../repairs/repair.ts';
import { type Blame, differenceBetween } from '../repairs/same-job.ts';
import { shownCommand } from '../repairs/shown-command.ts';
import type { StoredFinding } from './definition.ts';

export function reworkedRefusal({ subject, fix, evidence }: StoredFinding): Pick<StoredFinding, 'subject' | 'fix'> {
  const { name, cause, scope = name } = subject;
  if (cause === 'unquoted') return { subject, fix };
  const pipelines = parseScript(evidence.at(-1) ?? '').pipelines;
  const holdsName = (text: string): boolean =>
    typedWords(text).some((word) => unquoted(word).replace(/=.*/, '') === name.split(' ')[0]);
  const pipeline = pipelines.find(({ steps }) => steps.some(({ source }) => holdsName(source)));
  const step = pipeline?.steps.find(({ source }) => holdsName(source));
  // A wrapper may have spoken for a program that only looks at files, and a module may exist in another folder.
  const isSpeaker =
    step &&
    (cause === 'program' ||
      cause === 'script' ||
      (innerProgram(typedWords(step.source)) === scope.split(' ')[0] &&
        !(onlyInspects(step) && step.program !== 'git') &&
        !/^(?:node|python)/.test(scope)));
  if (
    !step ||
    !isSpeaker ||
    cause === 'module' ||
    /^[A-Z]\w+-[A-Z]/.test(name) ||
    (cause === 'script' && pipeline?.folder !== '.')
  )
    return { subject: { ...subject, isUnproven: true }, fix: undefined };

  const failed = { text: step.withoutData };
  const reworked = { ...subject, command: shownCommand(failed.text) };
  const difference =
    fix && differenceBetween(failed, { text: fix.text }, { cause: cause as Blame['cause'], word: name });
  const isRepair =
    fix &&
    difference &&
    partsOf(difference).length > 0 &&
    !bypassIn(failed, { text: fix.text }, { wasGuarded: /^git (?:commit|push)/.test(jobOf(fix.text)), steps: [] });
  return {
    subject: reworked,
    fix: isRepair
      ? { ...fix, token: difference.word ?? difference.opening ?? fix.token, repair: repairOf(failed, difference) }
      : undefined,
  };
}
