// What the hosts' hook payloads and replies have in common.
import type { Fields } from '../util/json.ts';
import { BadInputError, type HookInput, type HookReply } from './host.ts';

const MAX_ID_LENGTH = 256;

export function reject(field: string): never {
  throw new BadInputError(`the payload has a missing or unknown ${field}`);
}

export function idIn(payload: Fields, field: string): string | undefined {
  const id = payload[field] ?? '';
  return typeof id === 'string' && id.length <= MAX_ID_LENGTH ? id || undefined : reject(field);
}

export function formatReply({ event }: HookInput, { toModel, toUser }: HookReply): string {
  if (!toModel && !toUser) return '';
  return JSON.stringify({
    systemMessage: toUser || undefined,
    hookSpecificOutput: toModel ? { hookEventName: event, additionalContext: toModel } : undefined,
  });
}
