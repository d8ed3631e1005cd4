// Which instruction files Claude Code loads, and when.
import { join } from 'node:path';
import { statOf } from '../../storage/files.ts';
import { ancestorsOf } from '../../storage/folders.ts';
import { proseLines, splitLines } from '../../util/markdown.ts';
import type { HostInstructions } from '../host.ts';
import { SHARED_INSTRUCTIONS } from '../instruction-paths.ts';
import { hostConfigFolder } from './environment.ts';

const PROJECT_FILES = ['CLAUDE.md', '.claude/CLAUDE.md'] as const;
const OWN_FILES = [...PROJECT_FILES, 'CLAUDE.local.md'];

function userFile(): string {
  return join(hostConfigFolder(), 'CLAUDE.md');
}

/** Any file of the host's own, in the checkout or above it, switches AGENTS.md off. An empty one does not. */
function readsSharedFile(root: string): boolean {
  const files = ancestorsOf(root).flatMap((folder) => OWN_FILES.map((name) => join(folder, name)));
  return !files.some((file) => file !== userFile() && statOf(file)?.size);
}

export const instructions: HostInstructions = {
  host: 'claude-code',
  projectFiles: PROJECT_FILES,
  userFile,
  startFiles: (root) => (readsSharedFile(root) ? [SHARED_INSTRUCTIONS] : OWN_FILES),
  loadsOnDemand: (path) => /(?:^|\/)CLAUDE\.md$|(?:^|\/)\.claude\/|^\.(?:atlas|vibeflow)\/skills\//.test(path),
  importsIn: (text) =>
    proseLines(splitLines(text)).flatMap(({ text: line }) =>
      [...line.replace(/`[^`]*`/g, '').matchAll(/(?:^|\s)@([^\s#]*[^\s#.,;:)])/g)].map(([, path = '']) => path),
    ),
  importLine: (path) => `@${path}`,
};

/** The built-in subagents that start without any instruction file. */
export function skipsInstructions(agentType: string | undefined): boolean {
  return agentType === 'Explore' || agentType === 'Plan';
}
