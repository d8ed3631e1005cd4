// Holds the notices that unattended work leaves for the user. The next session's start shows them, once.

import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Project } from '../project/project.ts';
import { defineLog } from '../storage/define-log.ts';
import { rename, unlessMissing } from '../storage/files.ts';
import { clip, oneLine } from '../util/text.ts';

const SHOWN = 3;

/** The inbox, or with `.1` the notices that a session has taken from it. */
const inboxLog = defineLog({
  file: (project: Project, suffix: '' | '.1') => project.local(`inbox.jsonl${suffix}`),
  schema: () => z.object({ at: z.string(), text: z.string() }),
});

export function postNotice(project: Project, text: string, now: Date): void {
  inboxLog(project, '').append([{ at: now.toISOString(), text }]);
}

export function takeNotices(project: Project): string | undefined {
  const [{ file }, taken] = [inboxLog(project, ''), inboxLog(project, '.1')];
  // Of two sessions that start at once, only one can move the file.
  if (!existsSync(file) || unlessMissing(() => rename(file, taken.file) ?? true) !== true) return undefined;
  const texts = new Set(taken.read().map(({ text }) => clip(oneLine(text), 300)));
  const earlier = texts.size > SHOWN ? ` ${texts.size - SHOWN} more came before these.` : '';
  return [...texts].slice(-SHOWN).join(' ') + earlier;
}
