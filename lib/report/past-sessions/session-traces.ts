// Reads what a session shows of the repository in which it ran, and compares that with ours.
import type { Activity } from '../../hosts/activity.ts';
import { HISTORIES } from '../../hosts/histories.ts';
import type { SessionFiles } from '../../hosts/host.ts';
import { isWithin, parentOf, relativeWithin, resolvePortable } from '../../util/portable-path.ts';
import type { RepositoryFacts } from './repository-facts.ts';

const COMMIT_MADE = /^\[(\S+) (?:\(root-commit\) )?([0-9a-f]{7,64})\]/gm;
const COMMIT_LISTED = /^(?:commit |\* )?([0-9a-f]{7,64})\b/gm;
/** Such a command may have run in any repository. */
const GOES_ELSEWHERE = /\b(?:cd|pushd)\s|\s-C\s|--git-dir/;
/** Paths that git seldom tracks, so that not knowing one says nothing. */
const SELDOM_TRACKED = /(?:^|\/)(?:\.[^/]+|node_modules|dist|build|target|vendor|tmp)(?:\/|$)/;
/** Files that unrelated repositories have in common: those at the top, and those that frameworks name. */
const COMMONPLACE =
  /^[^/]*$|^\.|(?:^|\/)(?:index|main|app|lib|mod|utils?|types|config|layout|page|readme|__init__)\.[^/]+$/i;

export interface SessionTraces {
  /** The absolute paths of the files that were there to be read. Those that the session made are left out. */
  files: string[];
  branches: string[];
  commitsMade: string[];
  commitsSeen: string[];
}

export interface FileMatch {
  /** The folder under which the files match best. Undefined if none matches. */
  root?: string;
  known: number;
  /** How many of the known files are not commonplace. */
  telling: number;
  unknown: number;
}

export function readTraces(session: SessionFiles): SessionTraces {
  const traces: SessionTraces = {
    files: [],
    branches: [...(session.branches ?? [])],
    commitsMade: [],
    commitsSeen: [],
  };
  const touched = new Set<string>();
  const activity = (call: Activity): void => {
    if (call.type !== 'call' || call.result.status !== 'ok') return;
    const { action, cwd, result } = call;
    if (action.type === 'read' || action.type === 'edit') {
      const path = resolvePortable(session.startFolder, action.path);
      if (!touched.has(path) && (action.type === 'read' || action.before !== '')) traces.files.push(path);
      touched.add(path);
    }
    if (action.type !== 'shell' || !/\bgit\s/.test(action.command) || GOES_ELSEWHERE.test(action.command)) return;
    if (!isWithin(session.startFolder, resolvePortable(session.startFolder, cwd || '.'))) return;
    for (const [, branch = '', hash = ''] of result.text.matchAll(COMMIT_MADE)) {
      traces.branches.push(branch);
      traces.commitsMade.push(hash);
    }
    for (const [, hash = ''] of result.text.matchAll(COMMIT_LISTED)) traces.commitsSeen.push(hash);
  };
  for (const { host, path, agent } of session.files)
    HISTORIES[host].readTranscript(path, session.id, agent, { activity, wantsText: () => false, damaged() {} });
  return traces;
}

/** Compares files with the repository's. The session may have started in a subfolder, so each folder above is tried. */
export function matchFiles(files: readonly string[], startFolder: string, facts: RepositoryFacts): FileMatch {
  const below = (folder: string, paths: readonly string[]): string[] =>
    paths.flatMap((path) => relativeWithin(folder, path) ?? []);
  const nearby = files.filter((path) => isWithin(startFolder, path));
  let root: string | undefined;
  let most = 1;
  for (let folder = startFolder; folder !== parentOf(folder); folder = parentOf(folder)) {
    const count = below(folder, nearby).filter(facts.hasFile).length;
    // A tie goes to the outer folder, under which the matching paths are longer.
    if (count >= most) [root, most] = [folder, count];
  }
  const paths = below(root ?? startFolder, files);
  const known = paths.filter(facts.hasFile);
  return {
    root,
    known: known.length,
    telling: known.filter((path) => !COMMONPLACE.test(path)).length,
    unknown: paths.filter((path) => !facts.hasFile(path) && !SELDOM_TRACKED.test(path)).length,
  };
}

/** Whether nearly all the files are the repository's. A few may have lived only on a branch that is gone. */
export function filesAgree({ known, unknown }: FileMatch): boolean {
  return known >= 3 * unknown;
}

/** Whether the files are plainly another repository's. */
export function filesDisagree({ telling, unknown }: FileMatch): boolean {
  return unknown >= 2 && unknown > 2 * telling;
}
