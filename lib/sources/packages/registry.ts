// Which registry npm would use here. Finding that out sends nothing.
import { spawnSync } from 'node:child_process';
import { UserError } from '../../base/errors.ts';
import { webAddress } from '../lenient.ts';

/** With no trailing slash. */
export function npmRegistry(): string {
  const asked = () =>
    spawnSync('npm', ['config', 'get', 'registry', '--no-workspaces', '--no-update-notifier'], { encoding: 'utf8' });
  const url = webAddress(process.env.npm_config_registry || asked().stdout?.trim());
  if (!url)
    throw new UserError("npm's registry is not an http or https address. Check npm_config_registry and .npmrc.");
  return url.href.replace(/\/+$/, '');
}
