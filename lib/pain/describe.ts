// A pain in words. Captured text appears only inside code spans, so the same sentence is safe in a terminal, in
// Markdown and in a notice to the model.
import { codeSpan } from '../util/markdown.ts';
import { clip } from '../util/text.ts';
import type { PainKind, Subject } from './episode.ts';

interface Described {
  kind: PainKind;
  subject: Subject;
}

export function quoted(text: string, limit = 120): string {
  return codeSpan(clip(text, limit));
}

export function problemOf({ kind, subject }: Described): string {
  const name = quoted(subject.name);
  const scope = quoted(subject.scope ?? '');
  switch (kind) {
    case 'repeat-search':
      return `Ran the same search for ${name} again and again`;
    case 'empty-search':
      return `Kept searching for ${name} and finding nothing`;
    case 'hard-find':
      return `Needed several searches to find ${name}`;
    case 'dead-path':
      if (subject.cause === 'already-inside')
        return `Ran ${quoted(`cd ${subject.name}`)} when the shell was already in ${scope}`;
      if (subject.cause === 'wrong-folder')
        return `Used paths that start with ${name} when the shell had moved into ${scope}`;
      if (subject.cause === 'wrong-root') return `Misspelt the checkout's own location as ${name}`;
      return `Looked for ${name}, which was not there`;
    case 'bad-command':
      if (subject.cause === 'program')
        return `Ran ${name}, which was not ${subject.name.includes('/') ? 'there' : 'installed or not on the PATH'}`;
      if (subject.cause === 'unquoted')
        return `Gave ${scope} an unquoted ${name}, which zsh took for a file pattern and refused`;
      if (subject.cause === 'module') return `Had ${scope} load the module ${name}, which was not there`;
      return `Gave ${scope} the ${subject.cause} ${name}, which it does not know`;
    case 'failed-check':
      // golangci-lint reports compiler errors under this name.
      if (subject.name === 'typecheck') return `Ran ${subject.scope} on code that did not compile (${name})`;
      return `Broke the ${subject.scope} rule ${name}${subject.note ? `, as in ${quoted(subject.note, 70)}` : ''}`;
    case 'stuck':
      return `Reran ${name} with nothing changed, and it failed the same way`;
    case 'tool-fault':
      return `Searches through ${name} ${subject.cause === 'timeout' ? 'timed out' : 'broke down'}`;
    case 'stale-read':
      return `Read the map section ${name} after its sources had changed`;
    case 'dead-route':
      return `Followed a rule to ${name}, and it led nowhere`;
    case 'correction':
      return `The user corrected the agent: ${quoted(subject.name, 300)}`;
  }
}

/** What worked in the end, as a phrase that can follow "Worked:". */
export function remedyOf({ kind, subject }: Described, fix: { text: string } | undefined): string | undefined {
  if (!fix) return undefined;
  if (kind === 'hard-find') return `it is in ${quoted(fix.text)}`;
  if (kind !== 'dead-path') return quoted(fix.text, 140);
  if (subject.cause === 'already-inside') return 'leaving out the `cd`; the shell stays where the last command left it';
  if (subject.cause === 'wrong-folder') return 'an absolute path, or going back to the root first';
  return subject.cause === 'wrong-root' ? 'the same path under the real checkout' : quoted(fix.text);
}
