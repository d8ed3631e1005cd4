// Binds a cmdlet's arguments to its parameters as PowerShell does: in any case, by any prefix, or by position.
import { valuesOf, type Word } from './read-word.ts';

/** Lists of lower-case names, separated by blanks. `a=b` makes `a` another name for `b`. */
export interface Signature {
  positional?: string;
  valued?: string;
  switches?: string;
}

/** Each given parameter's values. A switch has none. */
export type Parameters = Map<string, string[]>;

const COMMON_VALUED =
  'erroraction ea=erroraction warningaction wa=warningaction errorvariable ev=errorvariable outvariable ov=outvariable encoding';

function namesIn(list = ''): [spelling: string, name: string][] {
  return (list.match(/\S+/g) ?? []).map((entry) => [entry.replace(/=.*/, ''), entry.replace(/.*=/, '')]);
}

export function bindParameters(words: readonly Word[], signature: Signature): Parameters {
  const positional = namesIn(signature.positional);
  const switches = namesIn(signature.switches);
  const known = [...positional, ...namesIn(signature.valued), ...switches, ...namesIn(COMMON_VALUED)];
  const bound: Parameters = new Map();
  const unnamed: string[][] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as Word;
    const [flag, typed, colon] = /^-([a-z]+)(:)?/i.exec(word.text) ?? [];
    if (!flag || !typed) {
      unnamed.push(valuesOf(word));
      continue;
    }
    const prefix = typed.toLowerCase();
    const entry = known.find(([one]) => one === prefix) ?? known.find(([one]) => one.startsWith(prefix));
    const name = entry?.[1] ?? prefix;
    const [first = '', ...others] = word.items;
    const attached = colon && word.text !== flag ? [first.slice(flag.length), ...others] : undefined;
    if (!entry || switches.includes(entry)) {
      if (attached?.[0]?.toLowerCase() !== '$false') bound.set(name, []);
    } else {
      const next = attached ? undefined : words[++at];
      bound.set(name, attached ?? (next ? valuesOf(next) : []));
    }
  }
  for (const [, name] of positional) {
    const values = bound.has(name) ? undefined : unnamed.shift();
    if (values) bound.set(name, values);
  }
  return bound;
}
