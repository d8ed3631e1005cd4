// Finds transcripts on disk, and groups them into sessions.

import { basename, dirname, join } from 'node:path';
import { listFolder, statOf } from '../../storage/files.ts';
import { forEachLine, tailLines } from '../../storage/read-lines.ts';
import { ignoreErrors } from '../../util/errors.ts';
import { fieldsOf, parseJson, stringOf } from '../../util/json.ts';
import { isWithin, spellingsOf, toPortable } from '../../util/portable-path.ts';
import { compareText } from '../../util/text.ts';
import { MAIN_AGENT } from '../activity.ts';
import type { SessionFiles, TranscriptFolder } from '../host.ts';
import { TRANSCRIPT_EXTENSION as EXTENSION, filesBelow, oldestFirst } from '../session-files.ts';
import { hostConfigFolder } from './environment.ts';

const PROBE_BYTES = 16 * 1024;
/** A file with no message in this many lines is some other kind of log. */
const MAX_LINES_BEFORE_A_MESSAGE = 500;

/** A glance at a folder reads this much of each of this many transcripts. */
const GLANCE = { bytes: 256 * 1024, transcripts: 3 };

export function withSubagents(transcript: string): string[] {
  const folder = subagentFolder(transcript);
  return [transcript, ...(statOf(folder)?.isDirectory() ? filesBelow(folder) : [])];
}

export function agentTranscript(transcript: string, agent: string): string {
  return agent === MAIN_AGENT ? transcript : join(subagentFolder(transcript), `agent-${basename(agent)}.jsonl`);
}

function subagentFolder(transcript: string): string {
  return join(transcript.replace(EXTENSION, ''), 'subagents');
}

export function projectsFolder(): string {
  return join(hostConfigFolder(), 'projects');
}

/** Lists every folder of transcripts on this machine, at the cost of the first lines of one transcript in each. */
export function transcriptFolders(): TranscriptFolder[] {
  const found: TranscriptFolder[] = [];
  for (const name of listFolder(projectsFolder()).sort(compareText)) {
    const path = join(projectsFolder(), name);
    // A folder that cannot be read is most likely another project's, and must not stop this one's scan.
    ignoreErrors(() => {
      const transcripts = listFolder(path)
        .filter((file) => EXTENSION.test(file) && agentOf(file) === MAIN_AGENT)
        .map((file) => join(path, file));
      for (const transcript of transcripts) {
        const cwd = statOf(transcript)?.isFile() ? readHead(transcript)?.cwd : undefined;
        if (!cwd) continue;
        found.push({
          startFolder: toPortable(cwd),
          mainTranscripts: () => transcripts,
          sessions: () => groupSessions(filesBelow(path)),
          glance: () => glanceAt(transcripts),
        });
        break;
      }
    });
  }
  return found;
}

/** The branches and files that the first lines of a few of the folder's transcripts name. No line is parsed. */
function glanceAt(transcripts: readonly string[]): { branches: string[]; paths: string[] } {
  const [branches, paths] = [new Set<string>(), new Set<string>()];
  for (const transcript of transcripts.slice(0, GLANCE.transcripts)) {
    let left = GLANCE.bytes;
    const line = (bytes: Buffer): boolean => {
      const text = bytes.toString('utf8', 0, left);
      for (const [, name, json = ''] of text.matchAll(/"(gitBranch|file_path)": ?("(?:[^"\\]|\\.){1,500}")/g))
        (name === 'gitBranch' ? branches : paths).add(stringOf(parseJson(json)) ?? '');
      left -= bytes.length;
      return left > 0;
    };
    ignoreErrors(() => forEachLine(transcript, { line }, 0, 4 * PROBE_BYTES));
  }
  return { branches: [...branches], paths: [...paths].map(toPortable) };
}

/** Finds the sessions that were started in, or below, one of these folders. */
export function sessionsStartedIn(roots: readonly string[]): SessionFiles[] {
  const projects = projectsFolder();
  // The host names a folder after the launch folder, with punctuation as "-", and cuts long names at 200.
  const encoded = (root: string): string => root.replace(/[^A-Za-z0-9]/g, '-').toLowerCase();
  const prefixes = roots.flatMap(spellingsOf).map((root) => encoded(root).slice(0, 200));
  const folders = listFolder(projects).filter((name) => prefixes.some((start) => name.toLowerCase().startsWith(start)));
  const portableRoots = roots.map(toPortable);
  // A folder's name is ambiguous (`app-v2` and `app/v2`), so the start folder stated in the transcript decides.
  const files = folders
    .map((name) => join(projects, name))
    .flatMap((path) => (statOf(path)?.isDirectory() ? filesBelow(path) : []));
  return groupSessions(files).filter(({ startFolder }) => portableRoots.some((root) => isWithin(root, startFolder)));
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
    const session: SessionFiles = sessions.get(id) ?? {
      id,
      host: 'claude-code',
      files: [],
      bytes: 0,
      startFolder: '',
      ...times,
    };
    sessions.set(id, session);
    session.files.push({ host: 'claude-code', path, agent: agentOf(path) });
    session.bytes += statOf(path)?.size ?? 0;
    session.startFolder ||= head.cwd ? toPortable(head.cwd) : '';
    session.branches ??= [...new Set([head.branch || [], tail.branch || []].flat())];
  }
  return [...sessions.values()].sort(oldestFirst);
}

function agentOf(file: string): string {
  return /^agent-(.+)\.jsonl$/i.exec(basename(file))?.[1] ?? MAIN_AGENT;
}

function readHead(file: string): { at: string; session?: string; cwd?: string; branch?: string } | undefined {
  let head: ReturnType<typeof readHead>;
  let lines = 0;
  const visit = (bytes: Buffer): boolean => {
    const line = fieldsOf(parseJson(bytes.toString('utf8').trim()));
    if (line && (line.type === 'user' || line.type === 'assistant' || line.type === 'progress')) {
      head ??= { at: stringOf(line.timestamp) ?? '', session: stringOf(line.sessionId) };
      head.cwd = stringOf(line.cwd);
      head.branch = stringOf(line.gitBranch);
    }
    return !head?.cwd && ++lines < MAX_LINES_BEFORE_A_MESSAGE;
  };
  forEachLine(file, { line: visit }, 0, PROBE_BYTES);
  return head;
}

function readTail(file: string): { at?: string; session?: string; branch?: string } {
  for (const bytes of [PROBE_BYTES, 8 * PROBE_BYTES, 128 * PROBE_BYTES]) {
    for (const text of tailLines(file, bytes).reverse()) {
      const line = fieldsOf(parseJson(text));
      if (typeof line?.timestamp === 'string')
        return { at: line.timestamp, session: stringOf(line.sessionId), branch: stringOf(line.gitBranch) };
    }
  }
  return {};
}
