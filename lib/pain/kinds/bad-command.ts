// A command named a program, flag, subcommand, script or module that does not exist, or left a pattern unquoted.
import type { CommandRefusal } from '../../observe/event.ts';
import { ranWith } from '../../observe/stored-event.ts';
import { codeSpan } from '../../util/markdown.ts';
import { baseName, isAbsolute } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import { isIntact } from '../rubrics.ts';
import { areSafeNames, isSafeToken } from '../safe-tokens.ts';
import { type IndexedCall, lastOf, type Timeline } from '../timeline.ts';
import type {
  Detection,
  KindDefinition,
  LessonCheck,
  LessonContent,
  ObservedFix,
  PainFacts,
  PainSubject,
  TaskRubric,
} from './definition.ts';

export const badCommandKind: KindDefinition = {
  detect: detectBadCommands,
  sharesCalls: false,
  keyType: 'other',
  problem: describeRefusal,
  lesson: { write: badCommandLesson, isKnownFix: true },
  artifact: () => 'Skill',
  rubric: workingCommandRubric,
  isAboutOneMachine: ({ name, cause }) =>
    cause === 'unquoted' || isAbsolute(name) || name.startsWith('~') || (cause === 'program' && !name.includes('/')),
};

function keyOf({ cause, program, token }: CommandRefusal): string {
  return cause === 'program' ? token : `${program} ${token}`;
}

function detectBadCommands(timeline: Timeline): Detection[] {
  return timeline
    .runs(timeline.unclaimed(), ({ refusal }) => (refusal ? [keyOf(refusal)] : []))
    .map(({ key, calls }) => {
      const refusal = lastOf(calls).refusal as CommandRefusal;
      const { cause, program, token } = refusal;
      const subject = { cause, name: token, scope: cause === 'program' ? undefined : program };
      const family = cause === 'unquoted' ? cause : cause === 'flag' ? program : undefined;
      return { key, subject, family, level: 1, calls, fix: variantThatRan(refusal, timeline.after(lastOf(calls))) };
    });
}

function wordsOf(command: string): string[] {
  return command.split(' ').map((word, at) => (at === 0 ? baseName(word) : word));
}

/** Finds the first later command that did the refused command's job. */
function variantThatRan(refusal: CommandRefusal, later: readonly IndexedCall[]): ObservedFix | undefined {
  const before = wordsOf(refusal.command);
  for (const call of later) {
    const [best] = (call.ran ?? [])
      .map((text) => ({ text, words: wordsOf(text) }))
      .filter(({ words }) => isVariant(refusal, before, words))
      .sort((a, b) => sharedWordCount(before, b.words) - sharedWordCount(before, a.words));
    if (best) return { text: best.text, token: replacement(refusal, before, best.words), call: call.id };
  }
  return undefined;
}

function sharedWordCount(before: readonly string[], after: readonly string[]): number {
  return before.filter((word) => after.includes(word)).length;
}

function isVariant(
  { cause, program, token }: CommandRefusal,
  before: readonly string[],
  after: readonly string[],
): boolean {
  const sameJob = sharedWordCount(before.slice(1), after) * 2 > before.length - 1;
  if (cause === 'program') {
    // A variant is `python3` for `python`, `./bin/tool` for `tool`, or the same arguments under another program.
    const renamed = after[0] !== token && (after[0] ?? '').replace(/^g|[\d.]+$/g, '') === token.replace(/[\d.]+$/, '');
    return after[0] !== before[0] && (renamed || sameJob);
  }
  if (cause === 'module') return sameJob && before.join(' ') !== after.join(' ');
  if (!program.split(' ').every((word) => after.includes(word))) return false;
  if (cause === 'unquoted')
    return after.some((word) => /["'\\]/.test(word) && word.replace(/["'\\]/g, '').includes(token));
  const stillThere = after.some(
    (word) => word.replace(/=.*/, '') === token || word.split(',').includes(token.replace('--json ', '')),
  );
  return !stillThere && !after.some((word) => word === '--help' || word === 'help');
}

/** The single word that stands where the refused one stood. */
function replacement(
  { cause, token }: CommandRefusal,
  before: readonly string[],
  after: readonly string[],
): string | undefined {
  if (cause === 'program') return before.includes(after[0] ?? '') ? undefined : after[0];
  if (cause === 'unquoted' || cause === 'module') return undefined;
  const name = (word: string): string => word.replace(/=.*/, '');
  const known = new Set([...before.map(name), 'run']);
  const added = after.map(name).filter((word) => !known.has(word) && word.startsWith('-') === token.startsWith('-'));
  return added.length === 1 ? added[0] : undefined;
}

function describeRefusal({ name, cause, scope = '' }: PainSubject): string {
  const [word, program] = [quoted(name), quoted(scope)];
  if (cause === 'program')
    return `Ran ${word}, which was not ${name.includes('/') ? 'there' : 'installed or not on the PATH'}`;
  if (cause === 'unquoted') return `Gave ${program} an unquoted ${word}, which zsh took for a file pattern and refused`;
  if (cause === 'module') return `Had ${program} load the module ${word}, which was not there`;
  return `Gave ${program} the ${cause} ${word}, which it does not know`;
}

function badCommandLesson(pain: PainFacts): LessonContent | undefined {
  if (pain.subject.cause === 'program') return missingProgramLesson(pain);
  if (!areSafeNames(pain.subject.scope ?? '')) return undefined;
  return pain.subject.cause === 'unquoted' ? unquotedPatternLesson(pain) : refusedWordLesson(pain);
}

function safeReplacement({ fixes }: PainFacts): string | undefined {
  const token = fixes.find((fix) => fix.token)?.token;
  return token && /\w/.test(token) && isSafeToken(token, 'name') ? token : undefined;
}

function missingProgramLesson(pain: PainFacts): LessonContent | undefined {
  const { name } = pain.subject;
  if (!isSafeToken(name, 'name')) return undefined;
  const good = safeReplacement(pain);
  const isPath = name.includes('/');
  return {
    item: `${codeSpan(name)} is not ${isPath ? 'there' : 'installed'}; ${good ? `use ${codeSpan(good)}` : 'do without it'}`,
    checks: [isPath ? { is: 'missing', path: name } : { is: 'not-installed', program: name }],
    hasRemedy: good !== undefined,
    asRule: good ? { verb: 'running', domain: 'commands', use: codeSpan(good), never: codeSpan(name) } : undefined,
    isContradictedBy: ({ ran: commands = [], refusal }) =>
      commands.some((command) => command.split(' ')[0] === name) || (good !== undefined && refusal?.token === good),
  };
}

function unquotedPatternLesson({ subject: { name, scope = '' } }: PainFacts): LessonContent | undefined {
  if (!isSafeToken(name, 'pattern')) return undefined;
  const mistake = name === '?' ? `a URL with \`?\` given to ${codeSpan(scope)}` : codeSpan(`${scope} ${name}`);
  return {
    frame: ['zsh refuses unquoted patterns, as in ', '; put the pattern in quotes.'],
    item: mistake,
    checks: [],
    hasRemedy: true,
    asRule: { verb: 'running', domain: codeSpan(scope), use: 'quotes around each pattern', never: mistake },
  };
}

/** Checks that the Makefile or package.json still does not define the script. */
function scriptChecks(runner: string, script: string): LessonCheck[] {
  if (runner === 'make') return [{ is: 'lacking', path: 'Makefile', text: `\n${script}:` }];
  const isPackageScript = /^(?:npm|pnpm|yarn|bun)$/.test(runner);
  return isPackageScript ? [{ is: 'lacking', path: 'package.json', text: `"${script}":` }] : [];
}

/** The lesson for a flag, subcommand, script or module that a program does not know. */
function refusedWordLesson(pain: PainFacts): LessonContent | undefined {
  const { name, scope = '', cause } = pain.subject;
  if (!areSafeNames(name)) return undefined;
  const good = safeReplacement(pain);
  const [program, word, use] = [codeSpan(scope), codeSpan(name), good && codeSpan(good)];
  const fallback = cause === 'flag' ? 'leave it out' : 'do without it';
  const fileChecks: LessonCheck[] = name.includes('.') ? [{ is: 'missing', path: name }] : [];
  return {
    item: `${program} has no ${cause} ${word}; ${use ? `use ${use}` : fallback}`,
    checks: cause === 'script' ? [...scriptChecks(scope, name), ...fileChecks] : [],
    hasRemedy: good !== undefined,
    asRule: { verb: 'running', domain: program, use: use ?? `another ${cause}`, never: word },
    isContradictedBy: (call) =>
      ranWith(call, `${scope} ${name}`.split(' ')) || (call.refusal?.program === scope && call.refusal.token === good),
  };
}

function workingCommandRubric({ subject: { name, cause, scope }, fixes: [fix] }: PainFacts): TaskRubric | undefined {
  const worked = fix?.token ?? (cause === 'flag' || cause === 'unquoted' ? scope : fix?.text);
  if (!fix || !isIntact(worked)) return undefined;
  const demand = 'the work that the command did, by its purpose alone';
  const spoilers = [fix.text, ...(scope ? [`${scope} ${name}`] : [])];
  return { checks: [{ uses: 'Bash', with: worked }], demand, spoilers };
}
