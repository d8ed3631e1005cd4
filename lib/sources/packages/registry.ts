// Finds which registry npm would use here, without sending anything.
import { UserError } from '../../util/errors.ts';
import { npmScript, QUIET_FLAGS } from './find-npm.ts';

/** Whether the text holds an address at npm's own registry, or at Yarn's alias of it. */
export function namesPublicRegistry(text: string): boolean {
  return /\/\/registry\.(?:npmjs|yarnpkg)\.(?:org|com)(?:\/|\s*$)/.test(text);
}

/** Reads one of npm's settings. Undefined if it is not set, or npm is not installed. */
function npmSetting(key: string): string | undefined {
  const script = npmScript();
  if (!script) return undefined;
  const { status, stdout } = process
    .getBuiltinModule('node:child_process')
    .spawnSync(process.execPath, [script, 'config', 'get', key, '--no-workspaces', ...QUIET_FLAGS], {
      encoding: 'utf8',
      timeout: 20_000,
      windowsHide: true,
    });
  // A failure does not fall back on the public registry, which the user may have chosen to avoid.
  if (status !== 0)
    throw new UserError(
      `\`npm config get ${key}\` failed, as it does when the address holds a password. Mend that setting, or set npm_config_registry.`,
    );
  return stdout.trim() === 'undefined' ? undefined : stdout.trim();
}

function baseUrl(setting: string): string {
  const url = URL.canParse(setting) ? new URL(setting) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/+$/, '');
  throw new UserError("npm's registry is not an http or https address. Check npm_config_registry and .npmrc.");
}

/** The default registry's URL, with no trailing slash and no credentials. */
export function npmRegistry(): string {
  const { npm_config_registry: lower, NPM_CONFIG_REGISTRY: upper } = process.env;
  const setting = lower || upper || npmSetting('registry');
  if (!setting) throw new UserError('npm was not found, so its registry is not known. Set npm_config_registry.');
  return baseUrl(setting);
}

export interface Registries {
  /** The registry that serves this package. */
  own: string;
  /** Every registry that installing the package may reach. */
  all: string[];
  /** The npm flags that force these registries, whatever npm's settings say. */
  flags: string[];
}

/** Finds the registries for a package. Its scope's registry wins, as a stranger may own the name on the default one. */
export function registriesFor(name: string): Registries {
  const general = npmRegistry();
  const key = name.startsWith('@') && `${name.split('/')[0]}:registry`;
  const own = baseUrl((key && npmSetting(key)) || general);
  return {
    own,
    all: [...new Set([own, general])],
    flags: [`--registry=${general}/`, ...(key ? [`--${key}=${own}/`] : [])],
  };
}
