// The registry of the hosts' past sessions. It is apart from registry.ts, which every hook loads.
import { resolve } from 'node:path';
import { statOf } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import { claudeCodeHistory } from './claude-code/history.ts';
import { codexHistory } from './codex/history.ts';
import type { HostHistory, SessionFiles, SessionIndex } from './host.ts';
import { DEFAULT_HOST, type HostName, hostTitles } from './host-names.ts';
import { filesBelow, oldestFirst } from './session-files.ts';

/** A file is offered to the hosts in this order. Codex can tell its own by one line, so it is asked first. */
export const HISTORIES: Record<HostName, HostHistory> = { codex: codexHistory, 'claude-code': claudeCodeHistory };

/** The default host, and any other that keeps sessions on this machine. */
export function hostsInUse(): HostName[] {
  const names = Object.keys(HISTORIES).sort() as HostName[];
  return names.filter((name) => name === DEFAULT_HOST || HISTORIES[name].isInUse());
}

/** Names the hosts whose sessions were looked for, as in "No … sessions found". */
export function searchedHosts(only?: HostName): string {
  return hostTitles(only ? [only] : hostsInUse(), 'or');
}

/** The sessions on this machine, of every host or of one. */
export function machineSessions(only?: HostName): SessionIndex {
  const indexes = (only ? [only] : hostsInUse()).map((name) => HISTORIES[name].index());
  return {
    folders: () => indexes.flatMap((index) => index.folders()),
    startedIn: (roots) => indexes.flatMap((index) => index.startedIn(roots)).sort(oldestFirst),
    compressedFiles: () => indexes.reduce((sum, index) => sum + index.compressedFiles(), 0),
  };
}

/** The sessions in these files and folders, with their subagents, oldest first. A file's content tells its host. */
export function sessionsAt(paths: readonly string[], only?: HostName): SessionFiles[] {
  const named: string[] = [];
  const found = paths.flatMap((typed) => {
    const path = resolve(typed);
    const stats = statOf(path);
    if (!stats) throw new UserError(`${typed} does not exist. Name a transcript (.jsonl) or a folder of them.`);
    if (stats.isDirectory()) return filesBelow(path);
    named.push(path);
    return path;
  });
  const unclaimed = new Set(found);
  const sessions = Object.values(HISTORIES).flatMap((history) => {
    const subagents = history.subagentTranscripts(named.filter((path) => unclaimed.has(path)));
    const own = history.groupSessions([...new Set([...unclaimed, ...subagents])]);
    for (const { files } of own) for (const { path } of files) unclaimed.delete(path);
    return own;
  });
  return sessions.filter(({ host }) => !only || host === only).sort(oldestFirst);
}
