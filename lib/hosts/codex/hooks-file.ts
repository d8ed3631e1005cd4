// Where our hooks are registered with Codex. The user's file serves every project and worktree, and is trusted once.
import { join } from 'node:path';
import { readText } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { HOST_FLAG } from '../host-names.ts';
import { codexHome } from './environment.ts';

/** Matches the end of one of our commands, also inside JSON. The group is the hook's argument. */
export const OUR_COMMAND = new RegExp(
  String.raw`spiral-atlas/(?:bin/hook|dist/hook\.cjs)\\?['"]? ${HOST_FLAG}codex(?: ([\w-]+))?`,
);

export function hooksFile(): string {
  return join(codexHome(), 'hooks.json');
}

/** The file is not parsed, so that a damaged one troubles nobody who has no hook of ours in it. */
export function hasOurHooks(): boolean {
  return OUR_COMMAND.test(ignoreErrors(() => readText(hooksFile())) ?? '');
}
