// What a pain names, in the form in which an instruction file might name it too.
import { isCheck, jobOf } from '../observe/shell/command-words.ts';
import { isAbsolute } from '../util/portable-path.ts';
import type { CountedFix, NamedThing, PainFacts } from './kinds/definition.ts';
import { partsOf, type Repair } from './repairs/repair.ts';
import { provenRepair, repeatedCommand } from './repairs/repair-lesson.ts';
import { isSafeToken } from './safe-tokens.ts';

const COMMON_NAME = /^(?:index|main|mod|lib|__init__|readme|package|cargo|makefile|types|utils|page|route|skill)$/;

/** The fix that the agents agreed on: it worked in more sessions than all others together. */
function agreedFix([first, ...others]: readonly CountedFix[]): CountedFix | undefined {
  const isStanding = first && (first.failedAt ?? '') <= first.lastAt;
  return isStanding && first.sessions > others.reduce((sum, { sessions }) => sum + sessions, 0) ? first : undefined;
}

/** A file's name without its extension. A name that many folders hold, such as `index`, keeps its folder's too. */
export function ownName(path: string): string {
  const parts = path
    .toLowerCase()
    .replace(/(?<=[^/])\.\w+$/, '')
    .split('/');
  return parts.slice(COMMON_NAME.test(parts.at(-1) ?? '') ? -2 : -1).join('/');
}

export function namedPath({ subject: { name, cause }, fixes }: PainFacts): NamedThing | undefined {
  if (cause !== 'missing' || isAbsolute(name) || name.startsWith('..')) return undefined;
  const fix = agreedFix(fixes);
  // The folder above a dead one is where the agent looked next, and is no new name for it.
  const isRenamed =
    fix &&
    !name.startsWith(`${fix.text}/`) &&
    (ownName(fix.text) === ownName(name) || fix.sessions > 1) &&
    !isAbsolute(fix.text);
  const replacement = isRenamed && isSafeToken(fix.text, 'path') ? fix.text : undefined;
  return { sort: 'path', word: name, checks: [{ is: 'missing', path: name }], replacement };
}

export function namedWord(pain: PainFacts): NamedThing | undefined {
  const { name: word, cause, scope: program, folder, isUntyped } = pain.subject;
  if (isUntyped) return namedCommand(pain);
  const repair = provenRepair(pain);
  const replacement = repair && repair === agreedFix(pain.fixes)?.repair ? swappedWord(repair, pain) : undefined;
  if (cause === 'program' && !program) {
    if (!word.includes('/')) return { sort: 'program', word, checks: [{ is: 'not-installed', program: word }], repair };
    const path = word.replace(/^\.\//, '');
    if (folder || isAbsolute(path) || path.startsWith('..')) return undefined;
    return {
      sort: 'path',
      word: path,
      checks: [{ is: 'missing', path }],
      replacement: replacement?.replace(/^\.\//, ''),
    };
  }
  if (cause === 'script') {
    const isFile = /\.\w+$/.test(word);
    if (!isFile) return { sort: 'script', word, program, checks: [], replacement, repair };
    return folder ? undefined : { sort: 'path', word, checks: [{ is: 'missing', path: word }], replacement };
  }
  if (cause === 'wrapped') return { sort: 'argument', word, program, checks: [], repair };
  const isArgument = cause === 'flag' || cause === 'subcommand' || cause === 'unquoted';
  return isArgument ? { sort: 'argument', word, program, checks: [], replacement, repair } : undefined;
}

/** The one word that stood in the refused one's place. Another flag may do another job, so it needs two sessions. */
function swappedWord(repair: Repair, { subject: { name }, fixes }: PainFacts): string | undefined {
  const { word, opening, added = [], dropped = [] } = repair;
  const parts = partsOf(repair).join();
  const isFlagSwap = /^added(?:,dropped)?$/.test(parts) && added.length === 1 && dropped.every((flag) => flag === name);
  const swapped = parts === 'word' || parts === 'opening' ? (word ?? opening) : isFlagSwap ? added[0] : undefined;
  const isSeenEnough = !name.startsWith('-') || (fixes[0]?.sessions ?? 0) > 1;
  const isSameSort =
    swapped?.startsWith('-') === name.startsWith('-') && (parts !== 'opening' || swapped.includes('/'));
  return isSeenEnough && isSameSort && !swapped?.includes(' ') ? swapped : undefined;
}

export function namedCommand(pain: PainFacts): NamedThing | undefined {
  const repair = provenRepair(pain);
  return pathInCommand(pain, repair) ?? (repair && { sort: 'command', word: repair.job, checks: [], repair });
}

/** The path that gave way to another, or the only one that a check kept failing on. If it is missing, it is the cause. */
function pathInCommand(pain: PainFacts, repair: Repair | undefined): NamedThing | undefined {
  const { command = '' } = repeatedCommand(pain) ?? {};
  const operands = isCheck(command) ? command.slice(jobOf(command).length).split(' ').filter(Boolean) : [];
  const lost = repair ? (repair.word && !repair.added && repair.dropped) || [] : operands;
  const [path = '', other] = [lost[0], repair?.word].map((word) => word?.replace(/^\.\/|\/$/g, ''));
  if (lost.length !== 1 || pain.subject.folder || !/^\w[\w.-]*(?:\/\w[\w.-]*)+$/.test(path)) return undefined;
  const replacement = repair === agreedFix(pain.fixes)?.repair && !repair?.folder ? other : undefined;
  return { sort: 'path', word: path, checks: [{ is: 'missing', path }], replacement };
}

export function namedSkillOrAgent({ subject: { name: word, cause } }: PainFacts): NamedThing | undefined {
  if (cause === 'unknown-skill') return { sort: 'skill', word, checks: [{ is: 'no-skill', name: word }] };
  return cause === 'unknown-agent' ? { sort: 'agent', word, checks: [] } : undefined;
}
