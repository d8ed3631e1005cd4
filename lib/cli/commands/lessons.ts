import { syncRulesMirrors } from '../../library/mirrors/rules-mirrors.ts';
import { findById } from '../../pain/ledger/find-pain.ts';
import { Ledger } from '../../pain/ledger/ledger.ts';
import { CONFIG_PATH } from '../../project/paths.ts';
import type { Project } from '../../project/project.ts';
import { standingFixes } from '../../remedies/fixes/in-force.ts';
import { Instructions } from '../../remedies/instructions/instruction-files.ts';
import { lessonsIn } from '../../remedies/instructions/marked-block.ts';
import { sharedRuleFor } from '../../remedies/lessons/lesson.ts';
import { readLessonEvidence } from '../../remedies/lessons/read-evidence.ts';
import { forget } from '../../remedies/remember.ts';
import { planRule, planRuleRemoval } from '../../remedies/rules/edit-rules.ts';
import { RULE_FORM, ruleSentence } from '../../remedies/rules/rule.ts';
import { methodologyPath, readMethodology } from '../../remedies/rules/rule-index.ts';
import { setLessonRetired } from '../../remedies/user-feedback.ts';
import { type LessonReport, reportLessons } from '../../report/lessons.ts';
import { percent, trialText } from '../../report/wording.ts';
import { applyChanges } from '../../storage/changes.ts';
import { LOCK_WAIT_MS } from '../../storage/lock.ts';
import { UserError } from '../../util/errors.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine, plural } from '../../util/text.ts';
import type { AtlasCommand, JsonOption } from '../atlas-command.ts';
import { anyProject, initialisedProject, type ProjectWithConfig, projectTakingPart } from '../current-project.ts';
import { print, printJson, styled } from '../terminal.ts';

export function addLessons(program: AtlasCommand): void {
  const lessons = program.define('lessons', 'List, adopt and retire lessons').examples('atlas lessons');
  lessons
    .defineDefault('list', 'List lessons and rules, with their evidence; the default')
    .examples('atlas lessons --json')
    .option('--json', 'print as JSON')
    .action(runList);
  lessons
    .define('adopt <id>', 'Write a lesson into retrieval-methodology as a rule, for teammates too')
    .examples('atlas lessons adopt 3f9a1c07be')
    .option('--dry-run', 'show the rule, and change nothing')
    .action(runAdopt);
  lessons
    .define('retire <id>', 'Stop showing a lesson, or take a rule out')
    .examples('atlas lessons retire 3f9a1c07be')
    .option('--undo', 'bring a lesson back')
    .action(runRetire);
}

async function load({ project, config }: ProjectWithConfig) {
  const ledger = new Ledger(project, config.tickets);
  const { tally, pains } = await ledger.readAll();
  return { ledger, tally, lessons: reportLessons(project, readLessonEvidence(project, config, tally), pains).lessons };
}

function findLesson(lessons: readonly LessonReport[], id: string): LessonReport {
  const lesson = findById(lessons, id);
  if (!lesson)
    throw new UserError(
      `No lesson has the id ${quoted(id)}. \`atlas lessons\` lists them; a pain needs two sessions to become one.`,
    );
  return lesson;
}

function stateText({ state, retirement, rule }: LessonReport): string {
  if (retirement) return `${retirement.cause === 'fixed' ? '' : 'retired: '}${oneLine(retirement.detail)}`;
  if (state === 'active') return 'told at session start';
  return rule === null ? 'not told: it would save too little' : 'not told: it does not fit in brief.maxCharacters';
}

/** Says which rules the brief has no room for. False if all of them fit. */
export async function crowdedOutWarning(current: ProjectWithConfig): Promise<string | false> {
  const left = (await load(current)).lessons.filter(({ rule, state }) => rule !== null && state === 'waiting');
  const names = new Intl.ListFormat('en-GB').format(left.map(({ rule }) => `Rule ${rule}`));
  return (
    left.length > 0 &&
    `The ${current.config.brief.maxCharacters} characters that a session is told at its start have no room for ${names}. Raise brief.maxCharacters in ${CONFIG_PATH}, retire a rule, or use \`atlas remember\`, which has no such limit.`
  );
}

/** The lessons that `atlas fix` wrote down. The ledger lacks them before `atlas init`, and in a teammate's clone. */
function writtenLessons(project: Project): { id: string; text: string; file: string }[] {
  return new Instructions(project)
    .all()
    .flatMap((file) =>
      lessonsIn(file).flatMap(({ ids: [id], text }) =>
        id ? { id, text: oneLine(text), file: oneLine(file.name) } : [],
      ),
    );
}

function noLessonLines(project: Project): (string | false)[] {
  const fixes = standingFixes(project).length;
  return [
    project.takesPart()
      ? 'No lessons yet. A lesson is one line that warns the agent of a mistake made in two sessions.'
      : 'Lessons are recorded from `atlas init` on. `atlas scan` shows those of past sessions.',
    fixes > 0 && `\`atlas fix\` has made ${plural(fixes, 'fix', 'fixes')} here, which \`atlas scan\` lists.`,
  ];
}

async function runList(options: JsonOption): Promise<void> {
  const current = await anyProject();
  const { lessons } = await load(current);
  const { malformed } = readMethodology(current.project);
  const written = writtenLessons(current.project).filter(({ id }) => !lessons.some((lesson) => lesson.id === id));
  if (options.json) return printJson({ lessons, written, malformedRuleLines: malformed });
  if (lessons.length + written.length === 0) print(...noLessonLines(current.project));
  for (const { id, text, file } of written) print(styled('bold', text), styled('dim', `  ${id} · written in ${file}`));
  for (const lesson of lessons) {
    const { id, text, scope, file, retirement, confidence, confirmations, contradictions, trial } = lesson;
    if (file !== null) {
      print(styled('bold', text), styled('dim', `  ${id} · remembered in ${file}`));
      continue;
    }
    const counts = `${plural(confirmations, 'confirmation')}, ${plural(contradictions, 'contradiction')}`;
    print(
      retirement?.cause === 'unsafe'
        ? '(A rule that is not fit to be shown.)'
        : styled(retirement ? 'dim' : 'bold', text),
      styled(
        'dim',
        `  ${id} · ${scope === 'machine' ? 'for this machine · ' : ''}${stateText(lesson)} · confidence ${percent(confidence)} (${counts})`,
      ),
      trial.shown.n + trial.withheld.n > 0 && styled('dim', `  Came back ${trialText(trial)}`),
    );
  }
  for (const line of malformed)
    print(`${methodologyPath(current.project)}:${line} is left out: it does not read "${RULE_FORM}".`);
}

async function runAdopt(typed: string, { dryRun }: { dryRun?: boolean }): Promise<void> {
  const current = await initialisedProject();
  const { ledger, tally, lessons } = await load(current);
  const { id, rule: number, scope, file, retirement } = findLesson(lessons, typed);
  if (file !== null) return print(`It is a rule in ${file} already.`);
  if (number !== null) return print(`It is Rule ${number} already.`);
  if (retirement?.cause === 'by-hand')
    throw new UserError(
      `You retired that lesson, or dismissed its pain. \`atlas lessons retire ${id} --undo\` or \`atlas dismiss ${id} --undo\` brings it back.`,
    );
  if (retirement) throw new UserError(`That lesson is retired: ${oneLine(retirement.detail)}.`);
  if (scope === 'machine')
    throw new UserError(
      'That lesson is about this machine. All of your projects get it already, and it is never committed.',
    );
  const pain = tally.tables.pains.get(id);
  const rule = pain && sharedRuleFor(pain, tally);
  if (!rule)
    throw new UserError(
      `That lesson is about this machine, or names nothing to use instead. Write a rule with \`atlas heal ${id} --rule\`.`,
    );
  const planned = await ledger.locked(LOCK_WAIT_MS, async () => {
    const plan = planRule(current.project, { ...rule, id, level: 'L2', date: new Date().toISOString().slice(0, 10) });
    if (!dryRun) applyChanges(plan.changes);
    return plan;
  });
  const mirrors = dryRun ? undefined : syncRulesMirrors(current.project, current.config.skills);
  const shared = `${methodologyPath(current.project)}${mirrors?.written.length ? ' and its mirrors' : ''}`;
  print(
    `Rule ${planned.number}: ${ruleSentence(rule)}.`,
    dryRun ? 'Nothing was changed.' : `Commit ${shared} to share it.`,
    mirrors?.warning ?? false,
    !dryRun && (await crowdedOutWarning(current)),
  );
}

async function runRetire(typed: string, { undo }: { undo?: boolean }): Promise<void> {
  const current = await anyProject();
  const { project, config } = current;
  const { ledger, lessons } = await load(current);
  const remembered = findById(
    lessons.filter(({ file }) => file !== null),
    typed,
  );
  if (remembered && !undo) {
    const files = (await forget(project, remembered.id)).map(({ name }) => name);
    return print(`Removed from ${files.join(' and ')}: ${remembered.text}`);
  }
  projectTakingPart();
  const { id, text, rule, retirement } = findLesson(lessons, typed);
  if (undo && !retirement) return print(`It was not retired: ${text}`);
  const removesRule = rule !== null && !undo;
  if (removesRule) await ledger.locked(LOCK_WAIT_MS, async () => applyChanges(planRuleRemoval(project, id)));
  await setLessonRetired(project, config, id, !undo, new Date());
  const unmirrored = removesRule && syncRulesMirrors(project, config.skills).warning;
  if (unmirrored) print(unmirrored);
  if (!undo && standingFixes(project).some(({ pains }) => pains.includes(id)))
    print(`Its fix stays in the instruction files. \`atlas fix --undo ${id}\` takes it out.`);
  const still = undo ? findLesson((await load(current)).lessons, id).retirement : undefined;
  if (still) print(`It stays retired: ${oneLine(still.detail)}.`);
  else
    print(`${undo ? 'Brought back' : removesRule ? `Removed from ${methodologyPath(project)}` : 'Retired'}: ${text}`);
}
