// What hooks need to know of the plugin that lists our skills. It does not import settings.ts, whose JSON parser is heavy.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../storage/files.ts';
import { ignoreErrors } from '../../util/errors.ts';

export const SKILLS_PLUGIN = 'spiral-atlas-skills';
export const SKILLS_PLUGIN_ID = `${SKILLS_PLUGIN}@skills-dir`;

/** Whether the project has its own copies of our skills, or its local settings turn that plugin on or off. */
export function decidesOurListing(root: string, mainRoot: string): boolean {
  const settings = ignoreErrors(() => readText(join(mainRoot, '.claude/settings.local.json')));
  return !!settings?.includes(`"${SKILLS_PLUGIN_ID}"`) || existsSync(join(root, '.claude/spiral-atlas/skills'));
}
