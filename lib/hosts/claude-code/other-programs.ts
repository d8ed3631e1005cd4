// Other programs run the hooks in a project's `.claude/settings.json` too, with payloads that only look like the host's.
import type { Fields } from '../../util/json.ts';

/** Whether Copilot CLI or Cursor sent this payload. */
export function isFromOtherProgram(payload: Fields | undefined): boolean {
  if (payload?.cursor_version !== undefined) return true;
  // No one sign is enough: a Claude Code that Copilot started inherits the variable, and the host may gain a field.
  const signs = [!!process.env.COPILOT_CLI, payload?.timestamp !== undefined, payload?.transcript_path === undefined];
  return signs.filter(Boolean).length >= 2;
}
