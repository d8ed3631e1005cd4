// Holds the notices that unattended work leaves for the user. The next session's start shows them, once.

import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { defineLog } from '../storage/define-log.ts';
import { readText, rename, unlessMissing } from '../storage/files.ts';
import { shortHash } from '../util/hash.ts';
import { clip, oneLine } from '../util/text.ts';

const SHOWN = 3;

/** The inbox, or with `.1` the notices that a session has taken from it. */
const inboxLog = defineLog({
  file: (project: Project, suffix: '' | '.1') => project.local(`inbox.jsonl${suffix}`),
  schema: () =>
    z.object({ at: z.string(), text: z.string(), cause: z.optional(z.string()), state: z.optional(z.string()) }),
});

function stateOf(project: Project, cause: string): string {
  return shortHash(cause.includes('..') ? '' : (readText(project.local(cause)) ?? ''));
}

/** `causeFile` is the private file whose present state the notice reports. Once that changes, it is not shown. */
export function postNotice(project: Project, text: string, now: Date, causeFile?: string): void {
  const cause = causeFile && relative(project.local(), causeFile);
  inboxLog(project, '').append([{ at: now.toISOString(), text, cause, state: cause && stateOf(project, cause) }]);
}

export function takeNotices(project: Project): string | undefined {
  const [{ file }, taken] = [inboxLog(project, ''), inboxLog(project, '.1')];
  // Of two sessions that start at once, only one can move the file.
  if (!existsSync(file) || unlessMissing(() => rename(file, taken.file) ?? true) !== true) return undefined;
  const standing = taken.read().filter(({ cause, state }) => !cause || stateOf(project, cause) === state);
  if (standing.length === 0) return undefined;
  const texts = new Set(standing.map(({ text }) => clip(oneLine(text), 300)));
  const earlier = texts.size > SHOWN ? ` ${texts.size - SHOWN} more came before these.` : '';
  return [...texts].slice(-SHOWN).join(' ') + earlier;
}
