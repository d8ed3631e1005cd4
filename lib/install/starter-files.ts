// The files that `init` starts a project with. From then on they are the user's.
import { posix } from 'node:path';
import { MAP_NAME } from '../observe/stale-sections.ts';
import { MERGE_ATTRIBUTE } from '../project/merge-driver.ts';
import { CONFIG_PATH } from '../project/paths.ts';
import type { Project } from '../project/project.ts';
import { DEFAULT_MAP_PATH, findMap, STARTER_MAP } from '../remedies/map/sections.ts';
import { METHODOLOGY_ATTRIBUTES } from '../remedies/rules/edit-rules.ts';
import { methodologyPath } from '../remedies/rules/rule-index.ts';
import { STARTER_METHODOLOGY } from '../remedies/rules/rules-file.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { readText, statOf } from '../storage/files.ts';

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
#   quietSessions: 30     # sessions without its pain after which a ticket closes
# brief:
#   maxCharacters: 600    # 0 for no brief
# trials:
#   withhold: 0.2         # the share of sessions that a lesson is withheld from
#   quietSessions: 30     # sessions with neither a lesson nor its pain after which it retires
# notices:
#   enabled: true
# map:
#   tags: file            # or on-read, to keep [STALE] out of the file
# skills:
#   mode: pointer         # or full, to copy each skill into the mirrors
#   mirrors: [claude, agents, github]
# sources:
#   timeoutSeconds: 10
#   catalogs: []
#   context7: https://context7.com/api/v2
#   github: https://github.com
#   githubRaw: https://raw.githubusercontent.com
#   findSkills: https://skills.sh
#   mcpRegistry: https://registry.modelcontextprotocol.io
# agent:                  # for commands that run an agent
#   model: ""             # empty for your usual one
#   setup: ""             # prepares each throwaway copy, as in npm ci
#   parallel: 4
#   maxTurns: 25          # these three cap one run
#   runSeconds: 300
#   runUsd: 1
#   maxRuns: 150          # these two cap one command
#   maxUsd: 20
#   weeklyUsd: 40         # caps unattended work
#   contextTokens: 150000
# adversary:
#   minPass: 6
#   vital: [injection, exfiltration, destruction]
# training:
#   steps: 3              # rounds of edits in one run
#   batch: 8              # training cases in one step
#   pairs: 5              # pairs of runs for each held-out case
#   maxEdits: 4           # these two cap one step's edits
#   maxEditCharacters: 600
#   maxRuns: 400          # in place of agent.maxRuns
# habits:
#   requests: true        # false keeps no trace of prompts, except for corrections
# forge:                  # where changes to skills are reviewed
#   kind: git             # or github, gitea, forgejo
#   remote: origin
#   base: ""              # empty for the default branch
#   url: ""               # the API's address; empty to derive it from the remote
# history:
#   rotateKb: 2048
`;

const ATTRIBUTES = `# Two branches that each add a section or a decision would otherwise conflict over the same last line.
${MAP_NAME} ${MERGE_ATTRIBUTE}
decisions.jsonl merge=union
`;

export function starterFiles(project: Project): Map<string, string> {
  const methodology = methodologyPath(project);
  return new Map([
    [CONFIG_PATH, CONFIG],
    ['.atlas/.gitattributes', ATTRIBUTES],
    [DEFAULT_MAP_PATH, STARTER_MAP],
    [methodology, STARTER_METHODOLOGY],
    [posix.join(methodology, '../.gitattributes'), METHODOLOGY_ATTRIBUTES],
  ]);
}

export function missingStarterFiles(project: Project): Map<string, string> {
  const { root, mainRoot } = project.checkout;
  const isThere = (path: string): boolean =>
    path === DEFAULT_MAP_PATH
      ? !!(findMap(root) ?? findMap(mainRoot))
      : !!(statOf(project.tracked(path)) ?? statOf(project.shared(path)));
  return new Map([...starterFiles(project)].filter(([path]) => !isThere(path)));
}

/** Upgrades our `.gitattributes` text from version 0.1, which marked the map and the rules `merge=union`. */
export function withMergeAttribute(text: string): string {
  return text.replace(/^((?:ARCHITECTURE_MAP|SKILL)\.md[ \t]+)merge=union\b/gm, `$1${MERGE_ATTRIBUTE}`);
}

export function planAttributeUpgrade(project: Project): FileChange[] {
  return [...starterFiles(project).keys()]
    .filter((path) => path.endsWith('.gitattributes'))
    .flatMap((path) => {
      const text = readText(project.tracked(path));
      return text === undefined ? [] : changeTo(project.tracked(path), withMergeAttribute(text));
    });
}
