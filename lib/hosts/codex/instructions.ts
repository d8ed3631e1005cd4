// Which instruction files Codex loads. It takes one file from a folder, and follows no imports.
import { join } from 'node:path';
import { readText, statOf } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';
import type { LoadedInstructions } from '../host.ts';
import { SHARED_INSTRUCTIONS } from '../instruction-paths.ts';
import { codexHome } from './environment.ts';

const OVERRIDE = 'AGENTS.override.md';
const FALLBACK_SETTING = /^\s*project_doc_fallback_filenames\s*=\s*\[([^\]]*)\]/m;

/** The names that the project or the user has Codex try where there is no AGENTS.md, such as CLAUDE.md. */
function fallbackNames(root: string): string[] {
  const [list = ''] = [join(root, '.codex'), codexHome()].flatMap(
    (folder) => FALLBACK_SETTING.exec(ignoreErrors(() => readText(join(folder, 'config.toml'))) ?? '')?.[1] ?? [],
  );
  // A clone may have written the list, so only the plain names of Markdown files are taken.
  return [...list.replace(/#.*/g, '').matchAll(/["']([\w.-]+\.md)["']/gi)].map(([, name = '']) => name);
}

/** In a project, even an empty override hides the shared file. */
function startFiles(root: string): [string] {
  const isThere = (name: string): boolean => ignoreErrors(() => statOf(join(root, name))?.isFile()) === true;
  return [[OVERRIDE, SHARED_INSTRUCTIONS].find(isThere) ?? fallbackNames(root).find(isThere) ?? SHARED_INSTRUCTIONS];
}

/** The user's override counts only if it says something. */
function userFile(): string {
  const override = join(codexHome(), OVERRIDE);
  return ignoreErrors(() => readText(override))?.trim() ? override : join(codexHome(), SHARED_INSTRUCTIONS);
}

export const instructions: LoadedInstructions = {
  host: 'codex',
  userFile,
  startFiles,
  maxProjectBytes: 32 * 1024,
  loadsOnDemand: (path) => /^\.(?:agents|codex)\/skills\//.test(path),
  importsIn: () => [],
};
