// Lists our skills to an agent, in a project that takes part but has not had the host list them, such as a fresh clone.
import { join } from 'node:path';
import type { HookInput, Host } from '../hosts/host.ts';
import type { Project } from '../project/project.ts';
import { readText } from '../storage/files.ts';
import { packageRoot } from '../util/package.ts';

/** Written by `atlas init`, in the plugin's folder. */
export const SKILL_LISTING_FILE = 'skill-listing.txt';

export function skillListingFor(host: Host, { checkout }: Project, input: HookInput): string | undefined {
  // A resumed session still has its listing.
  if (!input.listsSkills || input.continues === 'resumed') return undefined;
  if (host.decidesOurListing(checkout.root, checkout.mainRoot)) return undefined;
  return readText(join(packageRoot(), SKILL_LISTING_FILE));
}
