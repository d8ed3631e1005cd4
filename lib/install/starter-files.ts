// The files that `init` starts a project with. From then on they are the user's.
import { statOf } from '../base/files.ts';
import { CONFIG_PATH, type Project } from '../base/project.ts';

const CONFIG = `# spiral-atlas settings for this project. Commit this file: it opts in every clone that has the hooks.
# Whatever is left out keeps its default, which is shown here.
version: 1

# detect:
#   window: 20            # model turns that a detector looks back over
#   repeatSearches: 3
#   emptySearches: 3
#   hardFindMisses: 2
#   stuckFailures: 3
#   channelDownFaults: 3
#   retriesBeforeL2: 3
# tickets:
#   episodes: 3
#   sessions: 2
#   corrections: true
# notices:
#   enabled: true
# map:
#   tags: file            # or on-read, to keep [STALE] out of the file
# history:
#   rotateKb: 2048
`;

export function starterFiles(): Map<string, string> {
  return new Map([[CONFIG_PATH, CONFIG]]);
}

export function missingStarterFiles(project: Project): Map<string, string> {
  const isThere = (path: string): boolean => !!(statOf(project.tracked(path)) ?? statOf(project.shared(path)));
  return new Map([...starterFiles()].filter(([path]) => !isThere(path)));
}
