// Chooses and words the brief: the few lessons that a starting agent is given. Hooks and the backtest share this.

import { DEFAULT_HOST } from '../../hosts/host-names.ts';
import { haveSameAdvice, type Lesson, lessonSentence, sentenceKey } from './lesson.ts';
import { type LessonEvidence, type LessonStatus, lessonStatusOf } from './lesson-status.ts';

const LEARNT_HEADER = 'spiral-atlas, from earlier sessions here:';
const REPOSITORY_HEADER = "spiral-atlas, from the repository's rules:";
export const CHARACTERS_PER_TOKEN = 4;
/** A hook reads no more lessons than could fill the brief this many times, and no more than these counts. */
const BRIEFS_WORTH = 2;
const MAX_LESSONS_READ = 60;
const MAX_MACHINE_LESSONS_READ = 8;
const MAX_RULES_READ = 30;

/** Groups the lessons that share a line of the brief, in the order given. */
export function groupByLine(lessons: readonly Lesson[]): Lesson[][] {
  const lines = new Map<string, Lesson[]>();
  for (const lesson of lessons) {
    const key = sentenceKey(lesson);
    lines.set(key, [...(lines.get(key) ?? []), lesson]);
  }
  return [...lines.values()];
}

function headerOf({ isFromRepository }: Lesson): string {
  return isFromRepository ? REPOSITORY_HEADER : LEARNT_HEADER;
}

export function briefText(lessons: readonly Lesson[]): string {
  const parts = [...new Set(lessons.map(headerOf))].flatMap((header) => {
    const lines = groupByLine(lessons.filter((lesson) => headerOf(lesson) === header));
    return [header, ...lines.map((line) => `- ${lessonSentence(line)}`)];
  });
  return parts.join('\n');
}

function itemCost({ item }: Lesson): number {
  return item.length + ', '.length;
}

function lineCost(lesson: Lesson): number {
  return lessonSentence([lesson]).length + '\n- '.length;
}

function candidates(evidence: LessonEvidence, maxCharacters: number): LessonStatus[] {
  const inForce = (id: string): LessonStatus[] => {
    const status = lessonStatusOf(id, evidence);
    return status && !status.retirement ? [status] : [];
  };
  const ruleIds = new Set(evidence.rules.slice(-MAX_RULES_READ).map(({ id }) => id));
  const found = [...ruleIds].flatMap(inForce);
  let characters = 0;
  const machinePains = evidence.machine?.recurringPains().slice(0, MAX_MACHINE_LESSONS_READ) ?? [];
  for (const id of new Set([...machinePains, ...evidence.tally.recurringPains().slice(0, MAX_LESSONS_READ)])) {
    if (characters > BRIEFS_WORTH * maxCharacters) break;
    for (const one of ruleIds.has(id) ? [] : inForce(id)) {
      if (found.some(({ lesson }) => haveSameAdvice(lesson, one.lesson))) continue;
      found.push(one);
      characters += itemCost(one.lesson);
    }
  }
  return found;
}

/** The rules, and then the lessons whose expected saving exceeds their cost: as many as fit, best first. */
export function chooseLessons(evidence: LessonEvidence, maxCharacters: number): LessonStatus[] {
  const isWorth = (saving: number, characters: number): boolean => saving > characters / CHARACTERS_PER_TOKEN;
  const found = candidates({ ...evidence, host: evidence.host ?? DEFAULT_HOST }, maxCharacters);
  const bySaving = (a: LessonStatus, b: LessonStatus): number => b.expectedSaving - a.expectedSaving;
  const rules = found.filter(({ rule }) => rule).sort(bySaving);
  const worthy = found.filter(({ lesson, rule, expectedSaving }) => !rule && isWorth(expectedSaving, itemCost(lesson)));
  // Related lessons share the cost of their sentence.
  const sharers = new Map(
    groupByLine(worthy.map(({ lesson }) => lesson)).flatMap((line) => line.map(({ id }) => [id, line.length])),
  );
  const fairCost = ({ lesson }: LessonStatus): number =>
    itemCost(lesson) + (lineCost(lesson) - itemCost(lesson)) / (sharers.get(lesson.id) ?? 1);
  const bySavingPerCharacter = worthy
    .filter((status) => isWorth(status.expectedSaving, fairCost(status)))
    .sort((a, b) => b.expectedSaving / fairCost(b) - a.expectedSaving / fairCost(a));

  const sentences = new Set<string>();
  const headers = new Set<string>();
  // Each header is charged a line break before it, which the first does not have.
  let room = maxCharacters + '\n'.length;
  const chosen = [...rules, ...bySavingPerCharacter].filter(({ lesson }) => {
    const header = headerOf(lesson);
    const headerCost = headers.has(header) ? 0 : header.length + '\n'.length;
    const cost = headerCost + (sentences.has(sentenceKey(lesson)) ? itemCost(lesson) : lineCost(lesson));
    if (cost > room) return false;
    room -= cost;
    headers.add(header);
    sentences.add(sentenceKey(lesson));
    return true;
  });
  return chosen.sort((a, b) => Number(!a.rule) - Number(!b.rule) || bySaving(a, b));
}
