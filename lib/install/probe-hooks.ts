import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LAUNCH_FOLDER_VARIABLE } from '../hosts/claude-code/environment.ts';
import { runsAfterCalls } from '../hosts/claude-code/hook-events.ts';
import { probePayloads } from '../hosts/claude-code/made-up-payloads.ts';
import { hookCommandLine, type RegisteredHook } from '../hosts/claude-code/settings.ts';
import { readFaults } from '../project/diagnostics/faults.ts';
import { projectAround } from '../project/find-project.ts';
import { CONFIG_PATH, HISTORY_PATH } from '../project/paths.ts';
import { fileState, writeAtomic } from '../storage/files.ts';
import { runProcessSync } from '../util/process.ts';
import { toStorableText } from '../util/redact.ts';

/** Runs each registered command on made-up events in a scratch project. Returns the first thing that went wrong. */
export function probeHooks(
  hooks: readonly RegisteredHook[],
  pluginRoot: string,
  root: string,
  searchPath = process.env.PATH,
): string | undefined {
  const scratch = mkdtempSync(join(tmpdir(), 'atlas-doctor-'));
  try {
    mkdirSync(join(scratch, '.git'));
    writeAtomic(join(scratch, CONFIG_PATH), 'version: 1\n');
    const project = projectAround(scratch);
    const env = { [LAUNCH_FOLDER_VARIABLE]: scratch, ATLAS_HOME: join(scratch, 'home') };
    for (const hook of hooks) {
      const [command = '', ...args] = hookCommandLine(hook, pluginRoot, root);
      for (const payload of probePayloads(hook.event, scratch)) {
        const before = stateOf(scratch);
        const run = runProcessSync(command, args, {
          input: JSON.stringify(payload),
          cwd: scratch,
          timeoutMs: 20_000,
          env: { ...env, PATH: searchPath, SystemRoot: process.env.SystemRoot },
        });
        if (run.error) return `${command} could not be started (${run.error.message})`;
        if (run.status !== 0)
          return `on ${hook.event} it exited with ${run.status ?? run.signal}: ${toStorableText(/^\w*Error.*/m.exec(run.stderr)?.[0] ?? run.stderr, 200)}`;
        const [fault] = readFaults(project);
        if (fault) return fault.detail;
        // The launcher exits 0 whatever happens, so only what a hook writes shows that it ran.
        const lostSearch = runsAfterCalls(hook) && !existsSync(project.shared(HISTORY_PATH));
        if (lostSearch || stateOf(scratch) === before) return `on ${hook.event} it ran, but recorded nothing`;
      }
    }
    return undefined;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function stateOf(folder: string): string {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.map((name) => `${name} ${fileState(join(folder, name))}`).join('\n');
}
