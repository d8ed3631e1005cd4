import type { HookEvent } from './hook-input.ts';

export interface Reply {
  toModel?: string;
  /** Only a synchronous hook reaches the user: the host gives an async hook's message to the model. */
  toUser?: string;
}

/** One JSON object, or nothing at all. */
export function formatReply(event: HookEvent, { toModel, toUser }: Reply): string {
  if (!toModel && !toUser) return '';
  return JSON.stringify({
    systemMessage: toUser || undefined,
    hookSpecificOutput: toModel ? { hookEventName: event, additionalContext: toModel } : undefined,
  });
}
