// Codex ignores `disable-model-invocation`, and reads the same setting from a file beside the SKILL.md.
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { readText } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { type Fields, fieldsOf } from '../../util/json.ts';
import { withoutBom } from '../../util/text.ts';
import { readYaml } from '../files/read-yaml.ts';
import { flagIn } from '../files/skill-text.ts';
import type { Tree } from '../files/tree.ts';
import type { Skill } from '../skill.ts';

export const CODEX_FILE = 'agents/openai.yaml';
const KEY = 'allow_implicit_invocation';

function settingsIn(text: string): Fields | undefined {
  return fieldsOf(ignoreErrors(() => readYaml(withoutBom(text))));
}

function policyIn(text: string): boolean | undefined {
  return flagIn(fieldsOf(settingsIn(text)?.policy), KEY);
}

/** Whether the skill's own file lets Codex start it. Undefined if it does not say. */
export function codexMayStart({ folder, hasFiles }: Skill): boolean | undefined {
  return hasFiles ? policyIn(ignoreErrors(() => readText(join(folder, CODEX_FILE))) ?? '') : undefined;
}

/** Tells Codex that only the user starts the skill. The skill's other settings stay, and so does its own policy. */
export function withUserOnlyPolicy(tree: Tree): Tree {
  const own = tree.get(CODEX_FILE)?.content.toString('utf8') ?? '';
  if (policyIn(own) !== undefined) return tree;
  const withPolicy = (text: string): string => {
    const document = parseDocument(text);
    if (!fieldsOf(settingsIn(text)?.policy) && document.has('policy')) document.delete('policy');
    document.setIn(['policy', KEY], false);
    return document.toString({ lineWidth: 0 });
  };
  // A file that is not valid YAML would leave the skill open to Codex, so the mirror gets the policy alone.
  const text = (settingsIn(own) && ignoreErrors(() => withPolicy(withoutBom(own)))) || withPolicy('');
  return new Map(tree).set(CODEX_FILE, { content: Buffer.from(text) });
}
