import { readCache, readText, statOf, writeCache } from '../../storage/files.ts';
import { errorCode, ignoreErrors, UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { BUILD_ID } from '../../util/package.ts';
import { bestEffort, recordFault } from '../diagnostics/faults.ts';
import { CONFIG_PATH } from '../paths.ts';
import type { Project } from '../project.ts';
import type { RecoveredConfig } from './recovery.ts';
import type { Config } from './schema.ts';

const MAX_CONFIG_BYTES = 256 * 1024;

function readSettingsFile(file: string): string | undefined {
  const stats = statOf(file);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new UserError(`${CONFIG_PATH} is not a regular file. Replace it with one.`);
  if (stats.size > MAX_CONFIG_BYTES)
    throw new UserError(`${CONFIG_PATH} is larger than 256 KB, so it is not a settings file.`);
  return readText(file);
}

/** Reads the checkout's settings, or else the main checkout's: a branch older than `init` has none of its own. */
function configText(project: Project): string {
  return readSettingsFile(project.tracked(CONFIG_PATH)) ?? readSettingsFile(project.shared(CONFIG_PATH)) ?? '';
}

/** Reads the settings for a command. It writes nothing, and throws on a mistake in the file. */
export async function readConfig(project: Project): Promise<Config> {
  const { parseConfig } = await import('./parse.ts');
  return parseConfig(configText(project), CONFIG_PATH);
}

/** Reads the settings for a hook. YAML is parsed once per change, and a mistake costs only the settings it touches. */
export async function cachedConfig(project: Project, now: Date): Promise<RecoveredConfig> {
  let text = '';
  let refusal = '';
  try {
    text = configText(project);
  } catch (error) {
    refusal = error instanceof UserError ? error.message : `${CONFIG_PATH} cannot be read (${errorCode(error)}).`;
  }
  const basis = shortHash(BUILD_ID + refusal + text);
  const cache = project.local('cache', `config-${basis}.json`);
  const cached = bestEffort({ project, now }, () => readCache<RecoveredConfig & { basis: string }>(cache));
  if (cached?.basis === basis) return cached;

  const { recoverConfig } = await import('./recovery.ts');
  const recovered = recoverConfig(text, CONFIG_PATH);
  if (refusal) recovered.mistake = { message: `${refusal} Hooks use the defaults.`, identity: shortHash(refusal) };
  const problem = refusal || recovered.problem;
  if (problem) recordFault(project, 'bad-config', problem, now);
  // If the cache cannot be written, the next hook parses the file again.
  ignoreErrors(() => writeCache(cache, { basis, ...recovered }));
  return recovered;
}
