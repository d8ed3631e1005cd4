// The lessons for a refused word. Each states the fact, and gives advice only where a repair was seen.
import { typedWords, WORKSPACE_OPTIONS } from '../../observe/shell/command-words.ts';
import { codeSpan } from '../../util/markdown.ts';
import { isAbsolute } from '../../util/portable-path.ts';
import { partsOf, type Repair } from '../repairs/repair.ts';
import {
  folderName,
  howItWorked,
  laterEvidence,
  provenRepair,
  repairChecks,
  repairLesson,
} from '../repairs/repair-lesson.ts';
import { knownWords } from '../repairs/shown-command.ts';
import { areSafeNames, isSafeCommand, isSafeToken } from '../safe-tokens.ts';
import type { LessonCheck, LessonContent, PainFacts, PainSubject, RelatedPains } from './definition.ts';

export function badCommandLesson(pain: PainFacts, related: RelatedPains): LessonContent | undefined {
  const { name, scope, cause, folder, isUntyped } = pain.subject;
  if ((scope && !areSafeNames(scope)) || (folder && !isSafeToken(folder, 'path'))) return undefined;
  const shellFact = shellLesson(pain);
  if (shellFact !== null) return shellFact;

  // Advice that was itself refused afterwards is withdrawn.
  const fixes = pain.fixes.filter(({ token = '', lastAt }) =>
    [token, `${scope} ${token}`, token.split(' ')[0] ?? ''].every((key) => (related(key)?.lastAt ?? '') <= lastAt),
  );
  const repair = provenRepair({ ...pain, fixes });
  // A name that only the output holds is never shown, so the lesson is about the command.
  if (isUntyped) return repair && repairLesson(repair, folder);
  if (!areSafeNames(name) || (isAbsolute(folder ?? '') && cause === 'script')) return undefined;
  const { fact, checks, words } = factOf(pain.subject, repair);
  const use = repair && replacementIn(repair, name, cause);
  const isAboutFolder = cause === 'script' || cause === 'module' || name.includes('/');
  const evidence = laterEvidence(words, isAboutFolder ? folder : undefined, repair);
  return {
    item: fact + (repair ? `; ${use ? `use ${codeSpan(use)}` : adviceOf(repair, name)}` : ''),
    checks: [...checks, ...(repair ? repairChecks(repair, folder) : [])],
    hasRemedy: repair !== undefined,
    asRule: ruleOf(pain.subject, repair, use),
    ...evidence,
  };
}

/** Null if the cause is not the shell's own reading of a word. */
function shellLesson({ subject: { name, scope = '', cause }, fixes }: PainFacts): LessonContent | undefined | null {
  const hasRemedy = fixes.length > 0;
  switch (cause) {
    case 'unquoted': {
      if (!isSafeToken(name, 'pattern')) return undefined;
      const item = name === '?' ? `a URL with \`?\` given to ${codeSpan(scope)}` : codeSpan(`${scope} ${name}`);
      const frame = [
        'zsh refuses unquoted patterns, as in ',
        hasRemedy ? '; put the pattern in quotes.' : '.',
      ] as const;
      const asRule = {
        verb: 'running',
        domain: codeSpan(scope),
        use: 'quotes around each pattern',
        never: item,
      } as const;
      return { frame, item, checks: [], hasRemedy, asRule };
    }
    case 'equals':
      return {
        item: 'zsh takes an unquoted word that starts with `=`, as in `echo ===`, for a command, and stops there',
        checks: [],
      };
    case 'backslashes':
      return {
        item: `The shell drops unquoted backslashes from Windows paths${hasRemedy ? '; use forward slashes or quotes' : ''}`,
        checks: [],
        hasRemedy,
      };
    case 'cmdlet':
      return isSafeToken(name, 'name')
        ? { item: `bash does not know PowerShell cmdlets, such as ${codeSpan(name)}`, checks: [] }
        : undefined;
    default:
      return null;
  }
}

/** The fact, what must hold of the checkout for it to be true, and the words of a command that would disprove it. */
function factOf(
  subject: PainSubject,
  repair: Repair | undefined,
): { fact: string; checks: LessonCheck[]; words: string[] } {
  const { name, scope = '', cause, folder, command = '' } = subject;
  const [word, program] = [codeSpan(name), codeSpan(scope)];
  const words = `${scope} ${name}`.trim().split(' ');
  const path = isAbsolute(name) || !folder ? name : `${folder}/${name}`;
  switch (cause) {
    case 'program': {
      if (scope) return { fact: `${scope} has no command ${word}`, checks: [], words: [] };
      if (name.includes('/'))
        return { fact: `${word} is not in ${folderName(folder)}`, checks: [{ is: 'missing', path }], words };
      const isRenamed = repair?.opening !== undefined && repair.isNear && !/[ /]/.test(repair.opening);
      return {
        fact: `${word} is not ${isRenamed ? 'installed' : 'on the PATH'}`,
        checks: [{ is: 'not-installed', program: name }],
        words,
      };
    }
    case 'wrapped': {
      const [, inner = ''] = scope.split(' ');
      const example = name.startsWith('-') ? `, such as ${word}` : '';
      return {
        fact: `${program}, which runs in place of ${codeSpan(inner)}, refuses some of its arguments${example}`,
        checks: [],
        words: [inner, name],
      };
    }
    case 'ignored':
      return { fact: `git ignores ${word}, so ${program} refuses it`, checks: [], words: [] };
    case 'module':
      return { fact: `${program} could not find the module ${word} from ${folderName(folder)}`, checks: [], words };
    case 'script':
      return scriptFact(subject, path, repair);
    default:
      return {
        fact: `${program} has no ${cause} ${word}`,
        checks: [],
        words: command.startsWith(scope) || !command ? words : [...knownWords(command).slice(0, 1), name],
      };
  }
}

function scriptFact({ name, scope = '', folder, command = '' }: PainSubject, path: string, repair: Repair | undefined) {
  const typed = typedWords(command);
  const option = typed.findIndex((word) => WORKSPACE_OPTIONS.has(word.replace(/=.*/, '')));
  const workspace = option === -1 ? undefined : (typed[option]?.split('=')[1] ?? typed[option + 1]);
  const [word, program] = [codeSpan(name), codeSpan(scope)];
  const [runner = ''] = scope.split(' ');
  const defines = (script: string, is: 'script' | 'no-script'): LessonCheck => ({
    is,
    runner,
    name: script,
    folder,
    workspace,
  });
  const checks: LessonCheck[] = /\.\w+$/.test(name) ? [{ is: 'missing', path }] : [defines(name, 'no-script')];
  if (repair?.word && partsOf(repair).length === 1 && !name.includes('.')) checks.push(defines(repair.word, 'script'));
  const place =
    workspace === undefined
      ? folder && codeSpan(folder)
      : isSafeCommand(workspace) && workspace !== '…'
        ? codeSpan(workspace)
        : 'one workspace';
  const sort = typed.includes('exec') ? 'command' : 'script';
  const fact = place
    ? `In ${place}, ${program} does not find the ${sort} ${word}`
    : `${program} has no ${sort} ${word}`;
  return { fact, checks, words: [...scope.split(' '), ...(workspace ? [workspace] : []), name] };
}

/** The one thing to type in place of the refused word, where that is all of the repair. */
function replacementIn(repair: Repair, refused: string, cause: string | undefined): string | undefined {
  const { word, opening, added = [], dropped = [] } = repair;
  const parts = partsOf(repair).join();
  if (parts === 'opening' && cause === 'script' && !opening?.includes(refused)) return `${opening} ${refused}`;
  if (parts === 'word' || parts === 'opening') return word ?? opening;
  // A flag takes the place only of another flag.
  if (!refused.startsWith('-')) return undefined;
  return /^added(?:,dropped)?$/.test(parts) && added.length === 1 && dropped.every((flag) => flag === refused)
    ? added[0]
    : undefined;
}

function adviceOf(repair: Repair, refused: string): string {
  const parts = partsOf(repair).join();
  if (parts === 'unwrapped' && repair.unwrapped?.split(' ')[0] !== refused)
    return `run ${codeSpan(refused)} without it`;
  const isLeftOut = parts === 'unwrapped' || (parts === 'dropped' && repair.dropped?.join() === refused);
  return isLeftOut ? 'the command worked without it' : `it worked ${howItWorked(repair)}`;
}

function ruleOf(
  { name, scope, cause }: PainSubject,
  repair: Repair | undefined,
  use: string | undefined,
): LessonContent['asRule'] {
  const [domain, never] = [scope && cause !== 'program' ? codeSpan(scope) : 'commands', codeSpan(name)];
  if (use) return { verb: 'running', domain, use: codeSpan(use), never };
  if (repair) return repairLesson(repair).asRule;
  const isName = cause === 'flag' || cause === 'script' || cause === 'subcommand';
  return isName ? { verb: 'running', domain, use: `another ${cause}`, never } : undefined;
}
