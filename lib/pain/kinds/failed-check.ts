// A linter reported that the agent's code breaks one of its rules.

import type { LinterViolation } from '../../observe/event.ts';
import { FORMATTING } from '../../observe/linters.ts';
import { codeSpan } from '../../util/markdown.ts';
import { quoted } from '../../util/quoted.ts';
import { endingOf, triedBy } from '../repairs/find-repair.ts';
import { provenRepair, repairLesson, stepList } from '../repairs/repair-lesson.ts';
import { isIntact } from '../rubrics.ts';
import { isSafeToken } from '../safe-tokens.ts';
import type { IndexedCall, Timeline } from '../timeline.ts';
import type { Detection, KindDefinition, LessonContent, PainFacts, TaskRubric } from './definition.ts';

/** golangci-lint reports compiler errors under this name. */
const COMPILER_ERROR = 'typecheck';
const RULES_NAMED = 3;
const LINTING = /lint|check|clippy|\bvet\b|ruff|biome|\bci\b/;

export const failedCheckKind: KindDefinition = {
  detect: detectFailedChecks,
  sharesCalls: true,
  keyType: 'other',
  problem({ name, scope, note }, error) {
    if (name === COMPILER_ERROR) return `Ran ${scope} on code that did not compile (${quoted(name)})`;
    if (name === FORMATTING) return `Ran ${scope} on code that was not formatted`;
    // One rule has many messages, and the note is the first while the error is the latest.
    const agrees = note && (error === undefined || error.includes(note));
    return `Broke the ${scope} rule ${quoted(name)}${agrees ? `, as in ${quoted(note, 70)}` : ''}`;
  },
  familyProblem(rules) {
    const named = rules.slice(0, RULES_NAMED).map(({ name }) => quoted(name));
    return `Keeps breaking ${rules.length} rules of ${rules[0]?.scope}, most often ${named.join(', ')}`;
  },
  lesson: { write: lintRuleLesson, isKnownFix: false },
  artifact: () => 'Skill',
  rubric: lintRubric,
  isAboutOneMachine: () => false,
  isMinor: ({ name }) => name === COMPILER_ERROR,
  // Earlier versions counted the warnings of a run that passed, which these linters print.
  rework: ({ subject }) => ({
    subject: /eslint|biome|clippy/.test(subject.scope ?? '') ? { ...subject, isUnproven: true } : subject,
  }),
};

function detectFailedChecks(timeline: Timeline): Detection[] {
  // A lint run's one call is shared among its rules. The call costs nothing here if another pain has claimed it.
  const share = (call: IndexedCall): number =>
    timeline.claimed.has(call) ? 0 : (1 + call.cancelled) / (call.findings?.length ?? 1);
  // Editing and running the linter again is the same episode, so an edit does not end the run.
  return timeline
    .runs(timeline.calls, (call) => call.findings?.map(({ rule }) => rule) ?? [], 'task')
    .map(({ key, calls }) => {
      const { linter, message } = calls
        .flatMap((call) => call.findings ?? [])
        .find(({ rule }) => rule === key) as LinterViolation;
      const wasted = calls.reduce((sum, call) => sum + share(call), 0);
      const error = calls.find(({ findings }) => findings?.[0]?.rule === key)?.error ?? [key, message].join(' ').trim();
      const { fix, bypass } = endingOf(calls, timeline);
      const subject = { name: key, scope: linter, note: message };
      return {
        key,
        subject,
        family: linter,
        level: 1,
        calls,
        wasted,
        error,
        fix,
        bypass,
        tried: triedBy(calls, timeline),
      };
    });
}

function lintRuleLesson(pain: PainFacts): LessonContent | undefined {
  const { name, scope = '' } = pain.subject;
  if (!isSafeToken(name, 'name') || !isSafeToken(scope, 'name')) return undefined;
  const item = name === FORMATTING ? name : codeSpan(name);
  const repair = provenRepair(pain);
  if (repair?.steps) {
    return {
      ...repairLesson(repair),
      item,
      frame: [`${scope} often fails here on `, `; ${stepList(repair.steps)} fixed that.`],
    };
  }
  if (name === FORMATTING) return { item: `${scope} often fails here on formatting`, checks: [] };
  return {
    frame: [`${scope} often fails here; write code that passes `, '.'],
    item,
    checks: [],
    asRule: { verb: 'running', domain: scope, use: `code written to pass ${item}`, never: 'a fix afterwards' },
  };
}

/** A task has to change code, and then run the command that most often ran the linter. */
function lintRubric({ subject }: PainFacts, evidence: readonly string[]): TaskRubric | undefined {
  const commands = evidence
    .flatMap((line) => line.split(/&&|[;|]/))
    .flatMap((part) => /^\s*((?:[\w./:@][\w./:@-]* ){0,2}[\w./:@][\w./:@-]*)(?![\w>])/.exec(part)?.[1] ?? [])
    .filter((command) => LINTING.test(command) && !/^(?:cd|grep|tail|head|cat|echo) /.test(command));
  const count = (command: string): number => commands.filter((other) => other === command).length;
  const [command] = [...new Set(commands)].sort((a, b) => count(b) - count(a));
  if (!isIntact(command)) return undefined;
  const demand = `a small change to the code, of a kind that tends to break that rule, and then a run of \`${command}\``;
  return { checks: [{ 'changes-files': true }, { does: command }], demand, spoilers: [subject.name] };
}
