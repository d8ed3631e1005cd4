import type { Payload } from './payload.ts';

/** Whether a SessionStart belongs to a session that has run before: it was resumed, or compacted. */
export function continuesSession({ fields }: Payload): boolean {
  return fields?.source === 'resume' || fields?.source === 'compact';
}
