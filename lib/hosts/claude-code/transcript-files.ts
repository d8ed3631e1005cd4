// Finds transcripts on disk, and groups them into sessions.

import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { listFolder, statOf } from '../../storage/files.ts';
import { forEachLine, tailLines } from '../../storage/read-lines.ts';
import { UserError } from '../../util/errors.ts';
import { fieldsOf, parseJson, stringOf } from '../../util/json.ts';
import { isWithin, toPortable } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import { MAIN_AGENT } from '../activity.ts';
import type { SessionFiles } from '../host.ts';
import { hostConfigFolder } from './environment.ts';

const EXTENSION = /\.jsonl$/i;
const PROBE_BYTES = 16 * 1024;
/** A file with no message in this many lines is some other kind of log. */
const MAX_LINES_BEFORE_A_MESSAGE = 500;

/** Lists the transcripts at these paths, searching folders to any depth. A session's subagents are included. */
export function transcriptsUnder(paths: readonly string[]): string[] {
  const found = paths.flatMap((typed) => {
    const path = resolve(typed);
    const stats = statOf(path);
    if (!stats) throw new UserError(`${typed} does not exist. Name a transcript (.jsonl) or a folder of them.`);
    return stats.isDirectory() ? walk(path) : withSubagents(path);
  });
  return [...new Set(found)];
}

export function withSubagents(transcript: string): string[] {
  const folder = subagentFolder(transcript);
  return [transcript, ...(statOf(folder)?.isDirectory() ? walk(folder) : [])];
}

export function agentTranscript(transcript: string, agent: string): string {
  return agent === MAIN_AGENT ? transcript : join(subagentFolder(transcript), `agent-${basename(agent)}.jsonl`);
}

function subagentFolder(transcript: string): string {
  return join(transcript.replace(EXTENSION, ''), 'subagents');
}

function walk(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'node_modules' || entry.name === '.git' ? [] : walk(path);
    return EXTENSION.test(entry.name) && statOf(path)?.isFile() ? [path] : [];
  });
}

/** Finds the sessions that were started in, or below, one of these folders. */
export function sessionsStartedIn(roots: readonly string[]): SessionFiles[] {
  const projects = join(hostConfigFolder(), 'projects');
  // The host names a folder after the launch folder, with punctuation as "-", and cuts long names at 200.
  const encoded = (root: string): string => root.replace(/[^A-Za-z0-9]/g, '-').toLowerCase();
  const prefixes = roots.map((root) => encoded(root).slice(0, 200));
  const folders = listFolder(projects).filter((name) => prefixes.some((start) => name.toLowerCase().startsWith(start)));
  const portableRoots = roots.map(toPortable);
  // A folder's name is ambiguous (`app-v2` and `app/v2`), so the start folder stated in the transcript decides.
  return groupSessions(transcriptsUnder(folders.map((name) => join(projects, name)))).filter(({ startFolder }) =>
    portableRoots.some((root) => isWithin(root, startFolder)),
  );
}

/** Groups transcripts into sessions, oldest first. A copied session ends later, so it sorts after its original. */
export function groupSessions(files: readonly string[]): SessionFiles[] {
  const sessions = new Map<string, SessionFiles>();
  const mainFirst = [...files].sort(
    (a, b) => Number(agentOf(a) !== MAIN_AGENT) - Number(agentOf(b) !== MAIN_AGENT) || compareText(a, b),
  );
  for (const path of mainFirst) {
    const head = readHead(path);
    if (!head) continue;
    const tail = readTail(path);
    // The session id comes from the file's last line, since lines copied from another session may keep its id.
    const named = basename(agentOf(path) === MAIN_AGENT ? path : dirname(dirname(path))).replace(EXTENSION, '');
    const id = tail.session ?? head.session ?? named;
    const times = { startedAt: head.at, endedAt: tail.at ?? head.at };
    const session = sessions.get(id) ?? { id, files: [], bytes: 0, startFolder: '', ...times };
    sessions.set(id, session);
    session.files.push({ host: 'claude-code', path, agent: agentOf(path) });
    session.bytes += statOf(path)?.size ?? 0;
    session.startFolder ||= head.cwd ? toPortable(head.cwd) : '';
  }
  return [...sessions.values()].sort(
    (a, b) =>
      compareText(a.startedAt, b.startedAt) ||
      compareText(a.endedAt, b.endedAt) ||
      a.bytes - b.bytes ||
      compareText(a.id, b.id),
  );
}

function agentOf(file: string): string {
  return /^agent-(.+)\.jsonl$/i.exec(basename(file))?.[1] ?? MAIN_AGENT;
}

function readHead(file: string): { at: string; session?: string; cwd?: string } | undefined {
  let head: ReturnType<typeof readHead>;
  let lines = 0;
  const visit = (bytes: Buffer): boolean => {
    const line = fieldsOf(parseJson(bytes.toString('utf8').trim()));
    if (line && (line.type === 'user' || line.type === 'assistant' || line.type === 'progress')) {
      head ??= { at: stringOf(line.timestamp) ?? '', session: stringOf(line.sessionId) };
      head.cwd = stringOf(line.cwd);
    }
    return !head?.cwd && ++lines < MAX_LINES_BEFORE_A_MESSAGE;
  };
  forEachLine(file, { line: visit }, 0, PROBE_BYTES);
  return head;
}

function readTail(file: string): { at?: string; session?: string } {
  for (const bytes of [PROBE_BYTES, 8 * PROBE_BYTES, 128 * PROBE_BYTES]) {
    for (const text of tailLines(file, bytes).reverse()) {
      const line = fieldsOf(parseJson(text));
      if (typeof line?.timestamp === 'string') return { at: line.timestamp, session: stringOf(line.sessionId) };
    }
  }
  return {};
}
