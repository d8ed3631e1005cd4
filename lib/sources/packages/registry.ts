// Which registry npm would use here. Finding that out sends nothing.
import { UserError } from '../../util/errors.ts';
import { npmScript, QUIET_FLAGS } from './npm.ts';

/** Whether the text holds an address at npm's own registry, or at Yarn's alias of it. */
export function namesPublicRegistry(text: string): boolean {
  return /\/\/registry\.(?:npmjs|yarnpkg)\.(?:org|com)(?:\/|\s*$)/.test(text);
}

/** Undefined where it is not set, or there is no npm. */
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
  // The public registry is no fallback here: the user may have chosen another so that it is never asked.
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

/** With no trailing slash and no credentials. */
export function npmRegistry(): string {
  const { npm_config_registry: lower, NPM_CONFIG_REGISTRY: upper } = process.env;
  const setting = lower || upper || npmSetting('registry');
  if (!setting) throw new UserError('npm was not found, so its registry is not known. Set npm_config_registry.');
  return baseUrl(setting);
}

export interface Registries {
  /** The one that has this package. */
  own: string;
  /** Every one that installing it may reach. */
  all: string[];
  /** What holds npm to them, whatever its settings say. */
  flags: string[];
}

/** A scope may have a registry of its own, and a stranger may hold the same name on the general one. */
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
