// What unattended work has to tell the user. The next session's start shows it, once.
import { existsSync, renameSync } from 'node:fs';
import { unlessMissing } from '../base/files.ts';
import { appendRecords, forEachRecord } from '../base/log.ts';
import type { Project } from '../base/project.ts';
import { clip, oneLine } from '../base/text.ts';
import { isHeadless } from '../host/environment.ts';
import { fieldsOf } from '../host/json.ts';

const SHOWN = 3;

export function postNotice(project: Project, text: string, now: Date): void {
  appendRecords(project.local('inbox.jsonl'), [{ v: 1, at: now.toISOString(), text }]);
}

export function takeNotices(project: Project): string | undefined {
  // Otherwise the night's next headless run would use up the one showing.
  if (isHeadless()) return undefined;
  const file = project.local('inbox.jsonl');
  // Of two sessions that start at once, only one can move the file.
  if (!existsSync(file) || unlessMissing(() => renameSync(file, `${file}.1`) ?? true) !== true) return undefined;
  const texts = new Set<string>();
  forEachRecord(`${file}.1`, (value) => {
    const text = fieldsOf(value)?.text;
    if (typeof text === 'string') texts.add(clip(oneLine(text), 300));
  });
  const earlier = texts.size > SHOWN ? ` ${texts.size - SHOWN} more came before these.` : '';
  return [...texts].slice(-SHOWN).join(' ') + earlier;
}
