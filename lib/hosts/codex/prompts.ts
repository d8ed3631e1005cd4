/** Editors and the desktop app put open files and attachments in front of what the user typed. */
const LEADING_CONTEXT = /^\s*# [\s\S]*?^## My request(?: for Codex)?:/m;

/** Matches the start of a "user" message that the host, a hook or an automation wrote. */
const MACHINE_OPENING =
  /^(?:<[a-z][\w-]*[\s>]|# AGENTS\.md instructions|PLEASE IMPLEMENT THIS PLAN|Implement the plan\.$|A previous agent produced the plan|Generate a file named AGENTS\.md|Another language model started|Automation: )/;

/** What a person typed, or undefined for machine text. */
export function typedText(prompt: string): string | undefined {
  const context = LEADING_CONTEXT.exec(prompt);
  const text = prompt.slice(context?.index === 0 ? context[0].length : 0).trim();
  return text === '' || MACHINE_OPENING.test(text) ? undefined : text;
}
