// What a pain names, in the form in which an instruction file might name it too.
import { isAbsolute } from '../util/portable-path.ts';
import type { CountedFix, NamedThing, PainFacts } from './kinds/definition.ts';
import { partsOf, type Repair } from './repairs/repair.ts';
import { provenRepair } from './repairs/repair-lesson.ts';
import { isSafeToken } from './safe-tokens.ts';

/** The fix that the agents agreed on: it worked in more sessions than all others together. */
function agreedFix([first, ...others]: readonly CountedFix[]): CountedFix | undefined {
  const isStanding = first && (first.failedAt ?? '') <= first.lastAt;
  return isStanding && first.sessions > others.reduce((sum, { sessions }) => sum + sessions, 0) ? first : undefined;
}

export function namedPath({ subject: { name, cause }, fixes }: PainFacts): NamedThing | undefined {
  if (cause !== 'missing' || isAbsolute(name) || name.startsWith('..')) return undefined;
  const fix = agreedFix(fixes);
  const stem = (path: string): string => path.replace(/^.*\/|(?<=[^/])\.\w+$/g, '').toLowerCase();
  // The folder above a dead one is where the agent looked next, and is no new name for it.
  const isRenamed =
    fix &&
    !name.startsWith(`${fix.text}/`) &&
    (stem(fix.text) === stem(name) || fix.sessions > 1) &&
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
  return repair && { sort: 'command', word: repair.job, checks: [], repair };
}

export function namedSkillOrAgent({ subject: { name: word, cause } }: PainFacts): NamedThing | undefined {
  if (cause === 'unknown-skill') return { sort: 'skill', word, checks: [{ is: 'no-skill', name: word }] };
  return cause === 'unknown-agent' ? { sort: 'agent', word, checks: [] } : undefined;
}
