// Chooses and scans sessions. `scan` and `why` share this, so that `why` finds every id that `scan` printed.
import { join, resolve } from 'node:path';
import { Option } from 'commander';
import { machineSessions, sessionsAt } from '../hosts/histories.ts';
import type { SessionFiles } from '../hosts/host.ts';
import { HOST_TITLES, type HostName } from '../hosts/host-names.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import type { Project } from '../project/project.ts';
import { readRoutes } from '../remedies/rules/rule-index.ts';
import { fixStep } from '../report/next-step.ts';
import { findPastSessions, type PastSessions } from '../report/past-sessions/past-sessions.ts';
import { type ScanOptions, type ScanReport, scan } from '../report/scan.ts';
import { UserError } from '../util/errors.ts';
import { packageRoot } from '../util/package.ts';
import { isAbsolute, toPortable } from '../util/portable-path.ts';
import type { AtlasCommand } from './atlas-command.ts';
import type { ProjectWithConfig } from './current-project.ts';
import { progress } from './terminal.ts';

export interface SessionOptions {
  sample?: boolean;
  include?: string[];
  host?: HostName;
}

export interface ChosenSessions extends PastSessions {
  source: 'own' | 'paths' | 'sample';
  /** The transcripts on this machine that could not be opened to see whose they are. */
  compressedFiles?: number;
}

export function sessionOptions(command: AtlasCommand): void {
  const collect = (folder: string, earlier: string[] = []): string[] => [...earlier, folder];
  command
    .option('--include <folder>', "count a deleted folder's sessions as this project's; repeatable", collect)
    .addOption(new Option('--host <name>', "read only this agent's sessions").choices(Object.keys(HOST_TITLES)))
    .addOption(new Option('--sample', 'read the bundled, made-up sessions').conflicts(['host', 'import', 'include']));
}

export function chooseSessions(
  project: Project,
  paths: readonly string[],
  { sample, include, host }: SessionOptions,
): ChosenSessions {
  if (paths.length > 0 && (sample || include))
    throw new UserError(`Give paths or ${sample ? '--sample' : '--include'}, not both.`);
  if (include?.some((folder) => folder.trim() === '')) throw new UserError('--include needs a folder.');
  if (sample || paths.length > 0) {
    const sessions = sessionsAt(sample ? [join(packageRoot(), 'sample')] : paths, host);
    return { source: sample ? 'sample' : 'paths', sessions, likelyFolders: [] };
  }
  const folders = include?.map((folder) => toPortable(isAbsolute(folder) ? folder : resolve(folder)));
  const index = machineSessions(host);
  const found = findPastSessions(project.checkout, { include: folders, index });
  return { source: 'own', ...found, compressedFiles: index.compressedFiles() };
}

export function bytesOf(sessions: readonly SessionFiles[]): number {
  return sessions.reduce((sum, { bytes }) => sum + bytes, 0);
}

export function scanWithProgress(
  { project, config }: ProjectWithConfig,
  { source, sessions }: ChosenSessions,
  options: ScanOptions,
  verb = 'Scanning',
): ScanReport {
  const bar = progress(verb, bytesOf(sessions));
  try {
    return scan(sessions, config, {
      onBytes: bar.advance,
      ...options,
      // Rules are not checked against the sample or against others' transcripts, whose sessions never saw those rules.
      routes: options.routes ?? (source === 'own' ? readRoutes(project) : []),
      project: source === 'sample' ? undefined : project,
      areOwn: source === 'own',
    });
  } finally {
    bar.done();
  }
}

/** Advises `atlas fix` after a scan of the project's own sessions. A scan finds settled pain again, so the ledger is asked. */
export async function fixAdvice(
  { project, config }: ProjectWithConfig,
  { pains }: ScanReport,
): Promise<string | undefined> {
  if (!fixStep(pains)) return undefined;
  const recorded = (await new Ledger(project, config.tickets).readAll()).pains;
  const settled = new Set(recorded.filter(({ status }) => status !== 'open').map(({ id }) => id));
  return fixStep(pains.filter(({ id }) => !settled.has(id)));
}
