import { shortHash } from '../../util/hash.ts';

/** Matches the start of a "user" message that the host, a hook, a skill or another agent wrote. */
const MACHINE_OPENING =
  /^(?:<[a-z][\w-]*[\s>]|\[(?:Request interrupted|SYSTEM|Image: )|This session is being continued|Caveat: The messages below|Base directory for this skill|\w+(?::\w+)? hook (?:feedback|blocking error|error)|Implement the following plan:|Continue from where you left off|Your task is to create a detailed summary|Tool loaded\.|Warmup$)/;

/** Editors put the open file or the selection in front of what the user typed. */
const EDITOR_CONTEXT = /^(?:\s*<(ide_\w+)>[\s\S]*?<\/\1>)+/;

/** What a person typed, or undefined for machine text. */
export function typedText(prompt: string): string | undefined {
  const text = prompt.replace(EDITOR_CONTEXT, '').trim();
  return text === '' || MACHINE_OPENING.test(text) ? undefined : text;
}

/** Whether a "user" message is the one that the host writes when the user stops a turn. */
export function isInterruption(text: string): boolean {
  return text.startsWith('[Request interrupted by user');
}

export function promptId(stated: string | undefined, at: string, text: string): string {
  return stated || `prompt-${shortHash(at + text, 13)}`;
}

/** The event id of a slash command. It is derived from the prompt's id, since the host gives both the same. */
export function typedSkillId(idOfPrompt: string): string {
  return `${idOfPrompt}:skill`;
}
