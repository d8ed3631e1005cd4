import type { Refusal } from '../../observe/event.ts';
import { baseName } from '../../util/portable-path.ts';
import type { Fix } from '../episode.ts';
import { type Detection, lastOf, type Moment, type Timeline } from '../window.ts';

function keyOf({ cause, program, token }: Refusal): string {
  return cause === 'program' ? token : `${program} ${token}`;
}

export function badCommands(timeline: Timeline): Detection[] {
  return timeline
    .runs(timeline.free(), ({ call }) => (call.refusal ? [keyOf(call.refusal)] : []))
    .map(({ key, moments }) => {
      const refusal = lastOf(moments).call.refusal as Refusal;
      const { cause, program, token } = refusal;
      return {
        kind: 'bad-command',
        key,
        subject: { cause, name: token, scope: cause === 'program' ? undefined : program },
        family: cause === 'unquoted' ? cause : cause === 'flag' ? program : undefined,
        level: 1,
        moments,
        fix: variantThatRan(refusal, timeline.after(lastOf(moments))),
      };
    });
}

function wordsOf(command: string): string[] {
  return command.split(' ').map((word, at) => (at === 0 ? baseName(word) : word));
}

function variantThatRan(refusal: Refusal, later: readonly Moment[]): Fix | undefined {
  const before = wordsOf(refusal.command);
  for (const { call } of later) {
    const [best] = (call.ran ?? [])
      .map((text) => ({ text, words: wordsOf(text) }))
      .filter(({ words }) => isVariant(refusal, before, words))
      .sort((a, b) => shared(before, b.words) - shared(before, a.words));
    if (best) return { text: best.text, token: replacement(refusal, before, best.words), call: call.id };
  }
  return undefined;
}

function shared(before: readonly string[], after: readonly string[]): number {
  return before.filter((word) => after.includes(word)).length;
}

function isVariant({ cause, program, token }: Refusal, before: readonly string[], after: readonly string[]): boolean {
  const sameJob = shared(before.slice(1), after) * 2 > before.length - 1;
  if (cause === 'program') {
    // `python3` for `python`, `./bin/tool` for `tool`, or the same arguments under another program.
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
  { cause, token }: Refusal,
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
