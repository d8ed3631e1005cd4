// Reads the edits in an `apply_patch` call, or in the record of one.
import { type Fields, fieldsOf, stringOf } from '../../util/json.ts';
import type { FileEdit, ToolAction } from '../activity.ts';

const FILE_HEADING = /^\*\*\* (Add|Update|Delete) File: (.+)$/m;

interface Change {
  kind: string;
  path: string;
  diff: string;
}

export function actionOfPatch(patch: string): ToolAction {
  const [, ...parts] = patch.replaceAll('\r\n', '\n').split(FILE_HEADING);
  const changes: Change[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [kind = '', path = '', diff = ''] = parts.slice(at, at + 3);
    changes.push({ kind: kind.toLowerCase(), path: path.trim(), diff });
  }
  return actionOf(changes);
}

export function actionOfChanges(changes: Fields): ToolAction {
  return actionOf(
    Object.entries(changes).map(([path, change]) => {
      const { type, unified_diff: diff } = fieldsOf(change) ?? {};
      return { kind: stringOf(type) ?? 'update', path, diff: stringOf(diff) ?? '' };
    }),
  );
}

/** A deleted file is left out, since an edit's path counts as one that works. */
function actionOf(changes: readonly Change[]): ToolAction {
  const [first, ...others] = changes.filter(({ kind }) => kind !== 'delete').map(editOf);
  return first ? { type: 'edit', ...first, others } : { type: 'other', mayEdit: true };
}

function editOf({ kind, path, diff }: Change): FileEdit {
  const lines = diff.split('\n');
  const side = (mark: string): string =>
    lines.flatMap((line) => (line[0] === mark || line[0] === ' ' ? line.slice(1) : [])).join('\n');
  // Only a new file has an empty `before`.
  return { path, before: kind === 'add' ? '' : side('-') || '\n', after: side('+') };
}
