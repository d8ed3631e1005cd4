// Skills for tests, and a project that has some.
import { sandbox } from './in-sandbox.ts';

export const DESCRIPTION = 'Tidies release notes. Use when cutting a release.';
export const MIRRORS = ['.claude/skills', '.agents/skills', '.github/skills'];
export const stored = (name) => `.atlas/skills/${name}/SKILL.md`;

export function skillText(
  name,
  { status = undefined, extra = '', body = 'Group the entries by kind.', description = DESCRIPTION } = {},
) {
  const metadata = status ? `metadata:\n  status: ${status}\n` : '';
  return `---\nname: ${name}\ndescription: ${description}\n${extra}${metadata}---\n\n${body}\n`;
}

/** Each of `skills` is the options of `skillText`, or a file's whole text. */
export async function withSkills(skills = {}, ...initFlags) {
  const box = await sandbox().init(...initFlags);
  for (const [name, skill] of Object.entries(skills))
    box.write(stored(name), typeof skill === 'string' ? skill : skillText(name, skill));
  return box;
}

export const ENTRY = [
  '--problem',
  'Notes were unsorted',
  '--cause',
  'No rule',
  '--change',
  'Sort them',
  '--validation-prompt',
  'Tidy 2.1',
];
