// Lists our skills to an agent, for a plugin that keeps them out of the host's own listing.
import { join } from 'node:path';
import type { HookInput, Host } from '../hosts/host.ts';
import type { Project } from '../project/project.ts';
import { readCache } from '../storage/files.ts';
import { packageRoot } from '../util/package.ts';

/** Written by `atlas init`, in the plugin's folder. */
export const SKILL_LISTING_FILE = 'skill-listing.json';

export interface SkillListing {
  names: string[];
  text: string;
}

export function skillListingFor(host: Host, project: Project, input: HookInput): string | undefined {
  // A resumed session still has its listing.
  if (!input.listsSkills || input.continues === 'resumed') return undefined;
  const listing = readCache<SkillListing>(join(packageRoot(), SKILL_LISTING_FILE));
  if (!Array.isArray(listing?.names)) return undefined;
  // `init --settings` copies the skills into the project, and the host lists those itself.
  return listing.names.every((name) => host.hasSkill(name, project.checkout.root)) ? undefined : listing.text;
}
