// Reads whether Codex will run our hooks. Trust is the user's to give, so config.toml is never written.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { readText } from '../../storage/files.ts';
import { realPath } from '../../storage/symlink-guard.ts';
import { UserError } from '../../util/errors.ts';
import { type Fields, fieldsOf, tableAt } from '../../util/json.ts';
import type { HookStanding } from '../host.ts';
import { codexHome } from './environment.ts';
import { HOOK_EVENTS } from './hook-events.ts';
import { hookOf, type OurHook, ourHooksIn } from './hook-settings.ts';
import { hooksFile } from './hooks-file.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;

function readConfig(): Fields {
  const file = join(codexHome(), 'config.toml');
  try {
    return parse((readText(file) ?? '').replace(/^\ufeff/, ''), { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new UserError(`${file}:${error.line} is not valid TOML, so it cannot say which hooks you trust. Fix it.`);
  }
}

function eventLabel(event: string): string {
  return event.replace(/(?<!^)[A-Z]/g, '_$&').toLowerCase();
}

/** The host hashes the hook as JSON with sorted keys. */
function hashOf({ event, matcher, fields }: OurHook): string {
  const { command, statusMessage, timeout = DEFAULT_TIMEOUT_SECONDS, type } = fields;
  const hooks = [{ async: fields.async === true, command, statusMessage, timeout, type }];
  const identity = JSON.stringify({ event_name: eventLabel(event), hooks, matcher });
  return `sha256:${createHash('sha256').update(identity).digest('hex')}`;
}

/** The standing of each hook that we need. */
export function hookStandings(): HookStanding[] {
  const config = readConfig();
  const features = tableAt(config, 'features');
  const states = tableAt(tableAt(config, 'hooks'), 'state');
  const files = [hooksFile(), join(realPath(codexHome()), 'hooks.json')];
  const hooks = ourHooksIn(readText(hooksFile()) ?? '');
  return HOOK_EVENTS.map((row) => {
    const hook = hookOf(row, hooks);
    if (!hook) return 'missing';
    if ((features.hooks ?? features.codex_hooks) === false) return 'switched-off';
    const keys = files.map((file) => `${file}:${eventLabel(hook.event)}:${hook.groupAt}:${hook.hookAt}`);
    const { enabled, trusted_hash: trusted } = keys.map((key) => fieldsOf(states[key])).find(Boolean) ?? {};
    if (enabled === false) return 'disabled';
    return trusted === undefined ? 'untrusted' : trusted === hashOf(hook) ? 'trusted' : 'modified';
  });
}
