export const STUB = '.claude/skills/notes/SKILL.md';
export const VALIDATED = 'Sort them.\n\n## Validation prompt\nTidy 2.1';
export const statusOf = async (box) => (await box.json(['skills', 'show', 'notes'])).status;
