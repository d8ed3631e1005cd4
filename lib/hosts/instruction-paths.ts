// The places in a repository where coding agents of any maker find their instructions.

/** The file that most agents read. */
export const SHARED_INSTRUCTIONS = 'AGENTS.md';

/** The folders at a checkout's root that hold rules, agents, commands or skills. */
export const INSTRUCTION_FOLDERS = [
  ...['rules', 'agents', 'commands', 'skills'].map((name) => `.claude/${name}`),
  ...['instructions', 'agents', 'prompts', 'skills'].map((name) => `.github/${name}`),
  ...['.cursor/rules', '.cursor/commands', '.agents/skills', '.atlas/skills', '.vibeflow/skills'],
];

/** The folders whose own entries may be instruction files. */
export const TOP_FOLDERS = ['.', '.claude', '.github'];

const FILE_NAME =
  /(?:^|\/)(?:(?:claude(?:\.local)?|agents(?:\.override)?|gemini|copilot-instructions)\.md|\.cursorrules)$/i;

/** Whether a path from the checkout's root is an instruction file, at any depth. */
export function isInstructionPath(path: string): boolean {
  return (
    FILE_NAME.test(path) ||
    (/\.mdc?$/i.test(path) && INSTRUCTION_FOLDERS.some((folder) => `/${path}`.includes(`/${folder}/`)))
  );
}

/** The folder that an instruction file speaks for, and from which its relative paths start. */
export function folderGovernedBy(path: string): string {
  const folders = path.split('/').slice(0, -1);
  const hidden = folders.findIndex((name) => name.startsWith('.'));
  return folders.slice(0, hidden === -1 ? undefined : hidden).join('/') || '.';
}
