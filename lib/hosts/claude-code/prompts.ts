import { shortHash } from '../../util/hash.ts';

/** Matches the start of a "user" message that the host, a hook, a skill or another agent wrote. */
const MACHINE_OPENING =
  /^(?:<[a-z][\w-]*[\s>]|\[(?:Request interrupted|SYSTEM|Image: )|This session is being continued|Caveat: The messages below|Base directory for this skill|\w+(?::\w+)? hook (?:feedback|blocking error|error)|Implement the following plan:|Continue from where you left off|Your task is to create a detailed summary|Tool loaded\.|Warmup$)/;

/** Editors put the open file or the selection in front of what the user typed, and wrappers their own instructions. */
const LEADING_CONTEXT = /^(?:\s*<(ide_\w+|system[_-]instructions?)(?:\s[^>]*)?>[\s\S]*?<\/\1>)+/;

/** Matches the result of a call that the user refused, up to the reason that they typed. */
const REJECTION =
  /^(?:The user does(?:n't| not) want to proceed with this tool use|Permission for this tool use was denied)\.[^\n]{0,300}?[Tt]he user said:\s*/;
/** The host may add a note to the model after the reason. */
const NOTE_AFTER_REASON = /\n\s*(?:Note: The user's next message|<system-reminder>)[\s\S]*/;
/** The host itself words this reason, when the user chooses to talk about a question. */
const HOST_REASON = /^The user (?:wants to clarify|has indicated)/;

/** What a person typed, or undefined for machine text. */
export function typedText(prompt: string): string | undefined {
  const text = prompt.replace(LEADING_CONTEXT, '').trim();
  return text === '' || MACHINE_OPENING.test(text) ? undefined : text;
}

/** What the user typed when they refused a call, given that call's error. */
export function rejectionReason(error: string): string | undefined {
  const opening = REJECTION.exec(error)?.[0];
  const reason = opening && typedText(error.slice(opening.length).replace(NOTE_AFTER_REASON, ''));
  return reason && !HOST_REASON.test(reason) ? reason : undefined;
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
