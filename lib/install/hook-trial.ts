import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readFaults } from '../base/fault-reports.ts';
import { HISTORY_PATH, Project } from '../base/project.ts';
import { capture } from '../base/redact.ts';
import { type RegisteredHook, trialRun } from '../host/settings.ts';

/** Runs the registered command on a made-up search in a scratch project. Returns what went wrong, if anything. */
export function tryHook(
  hook: RegisteredHook,
  folders: { plugin: string; project: string },
  searchPath = process.env.PATH,
): string | undefined {
  const scratch = mkdtempSync(join(tmpdir(), 'atlas-doctor-'));
  try {
    const project = new Project({ root: scratch, mainRoot: scratch });
    for (const folder of [project.local(), join(scratch, '.git')]) mkdirSync(folder, { recursive: true });
    const { command, args, input, env } = trialRun(hook, { ...folders, scratch });
    const run = spawnSync(command, args, {
      input,
      cwd: scratch,
      encoding: 'utf8',
      timeout: 20_000,
      env: { ...env, PATH: searchPath, SystemRoot: process.env.SystemRoot, ATLAS_HOME: join(scratch, 'home') },
    });
    if (run.error) return `${command} could not be started (${run.error.message})`;
    if (run.status !== 0)
      return `it exited with ${run.status ?? run.signal}: ${capture(/^\w*Error.*/m.exec(run.stderr)?.[0] ?? run.stderr, 200)}`;
    if (existsSync(project.shared(HISTORY_PATH))) return undefined;
    return readFaults(project)[0]?.detail ?? 'it ran, but recorded nothing';
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
