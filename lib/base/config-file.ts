import type { Config } from './config.ts';
import { errorMessage } from './errors.ts';
import { recordFault } from './faults.ts';
import { readCache, readText, writeCache } from './files.ts';
import { shortHash } from './hash.ts';
import { CONFIG_PATH, type Project } from './project.ts';
import { BUILD_ID } from './version.ts';

/** A worktree on a branch older than `init` has no settings of its own. */
function configText(project: Project): string {
  return readText(project.tracked(CONFIG_PATH)) ?? readText(project.shared(CONFIG_PATH)) ?? '';
}

async function parse(text: string): Promise<Config> {
  const { parseConfig } = await import('./config-text.ts');
  return parseConfig(text, CONFIG_PATH);
}

/** For commands: writes nothing, and throws on a mistake in the file. */
export function readConfig(project: Project): Promise<Config> {
  return parse(configText(project));
}

/** For hooks: YAML is parsed once per change, and a mistake means the defaults and a logged fault. */
export async function cachedConfig(project: Project, now: Date): Promise<Config> {
  const text = configText(project);
  const cache = project.local('cache', `config-${shortHash(BUILD_ID + text)}.json`);
  const cached = readCache<Config>(cache);
  if (cached) return cached;
  const config = await parse(text).catch((error) => {
    recordFault(project, 'bad-config', errorMessage(error), now);
    return parse('');
  });
  writeCache(cache, config);
  return config;
}
