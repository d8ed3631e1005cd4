// Makes the copy of a skill that others get, without private files, private fields or the changelog.
import { isMap, isScalar, parseDocument, visit, type YAMLMap } from 'yaml';
import { splitChangelog, withoutEntries } from '../../library/files/edit-skill.ts';
import { isDelivered, mainPath, type Tree, withMainFile } from '../../library/files/tree.ts';
import { KNOWN_KEYS } from '../../library/lint/format.ts';
import type { Skill } from '../../library/skill.ts';
import { splitLines } from '../../util/markdown.ts';
import { redact } from '../../util/redact.ts';

/** Paths that are never shared: hidden files, telemetry, keys, credentials and logs. */
const PRIVATE_PATH =
  /(?:^|\/)(?:\.|(?:telemetry|trainer|transcripts)\/|id_(?:rsa|dsa|ecdsa|ed25519)|(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt))?$)|\.(?:env|pem|key|p12|pfx|log)$/i;
/** The only metadata fields that are shared, since any other may have been filled in from a session. */
const SHARED_METADATA = /^(?:version|author|validation-prompt)$/i;

export interface SharedCopy {
  tree: Tree;
  /** What was left out: files by their paths, and parts of the SKILL.md in words. */
  leftBehind: string[];
}

/** Removes the other keys from the map, and returns them. */
function keepOnly(map: YAMLMap, isKept: (key: string) => boolean): string[] {
  const keys = map.items.map(({ key }) => String(isScalar(key) ? key.value : key));
  map.items = map.items.filter((_, at) => isKept(keys[at] ?? ''));
  return keys.filter((key) => !isKept(key));
}

function sharedFrontmatter({ yaml }: Skill, licence: string | undefined): { text: string; dropped: string[] } {
  const document = parseDocument(yaml, { schema: 'failsafe' });
  const [top, metadata]: unknown[] = [document.contents, document.get('metadata')];
  const dropped = isMap(metadata) ? keepOnly(metadata, (key) => SHARED_METADATA.test(key)) : [];
  const hasMetadata = isMap(metadata) && metadata.items.length > 0;
  const isKept = (key: string): boolean =>
    /^metadata$/i.test(key)
      ? key === 'metadata' && hasMetadata
      : KNOWN_KEYS.has(key.toLowerCase()) || SHARED_METADATA.test(key);
  if (isMap(top)) dropped.push(...keepOnly(top, isKept).filter((key) => key !== 'metadata'));
  if (licence !== undefined) document.set('license', licence);
  const noComments = { comment: null, commentBefore: null };
  Object.assign(document, noComments);
  visit(document, { Node: (_key, node) => void Object.assign(node, noComments) });
  return { text: document.toString({ lineWidth: 0 }), dropped };
}

/** Makes the copy, with `licence` in its `license` field. The skill must have passed lint. */
export function sharedCopy(skill: Skill, whole: Tree, licence: string | undefined): SharedCopy {
  const isShared = (path: string): boolean => isDelivered(path) && !PRIVATE_PATH.test(path);
  const frontmatter = sharedFrontmatter(skill, licence);
  const { instructions, changelog } = splitChangelog(skill.body);
  const main = Buffer.from(`---\n${frontmatter.text}---\n\n${instructions}\n`);
  const hasOtherLines = withoutEntries(skill.body) !== instructions;
  return {
    tree: withMainFile(new Map([...whole].filter(([path]) => isShared(path))), main),
    leftBehind: [
      ...[...whole.keys()].filter((path) => !isShared(path)),
      ...frontmatter.dropped.map((key) => `the field ${key}`),
      ...(changelog
        ? [`the changelog${hasOtherLines ? ', with the lines that were written into it by hand' : ''}`]
        : []),
    ],
  };
}

/** Lists, as `path:line` in the user's files, each shared line that a log would redact. Lint finds fewer. */
export function secretLikeLines(whole: Tree, shared: Tree): string[] {
  const linesOf = (tree: Tree, path: string): string[] => splitLines(tree.get(path)?.content.toString() ?? '');
  return [...shared].flatMap(([path, { content }]) => {
    if (content.includes(0)) return [];
    const own = linesOf(whole, path);
    return linesOf(shared, path).flatMap((line, at) => {
      if (redact(line) === line) return [];
      const ownAt = path === mainPath(shared) ? own.indexOf(line) : at;
      return `${path}:${(ownAt === -1 ? at : ownAt) + 1}`;
    });
  });
}
