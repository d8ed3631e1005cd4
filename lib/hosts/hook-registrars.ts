// The hosts whose hooks are installed on request, each by a flag of `init` that has its name.

import { withOurHooks, withoutOurHooks } from './codex/hook-settings.ts';
import { hookStandings } from './codex/hook-trust.ts';
import { hasOurHooks, hooksFile } from './codex/hooks-file.ts';
import type { HookRegistrar } from './host.ts';

export const HOOK_REGISTRARS: readonly HookRegistrar[] = [
  {
    host: 'codex',
    file: hooksFile,
    hasOurHooks,
    withOurHooks,
    withoutOurHooks,
    standings: hookStandings,
    howToTrust: 'Start `codex`, type /hooks, and trust each hook whose command names spiral-atlas.',
    howToSwitchOn: 'Set `hooks = true` under [features] in its config.toml.',
  },
];
