// The host lists a plugin's skills in every repository, and ignores `paths` and `skillOverrides` for them. It leaves out
// one that has no description, yet still loads it by name. So the installed plugin hides its descriptions, and its start
// hooks list the skills where the project takes part.
import { HOOK_EVENTS, LISTS_SKILLS } from './hook-events.ts';
import { PLUGIN_NAME } from './settings.ts';

export function withHiddenDescription(skillText: string): string {
  return skillText.replace(/^description:/m, 'unlisted-description:');
}

export function withShownDescription(skillText: string): string {
  return skillText.replace(/^unlisted-description:/m, 'description:');
}

/** Words the listing as the host does, since the Skill tool tells the model to use only listed names. */
export function listingText(skills: readonly { name: string; description: string }[]): string {
  return [
    'The following skills are available for use with the Skill tool:',
    '',
    ...skills.map(({ name, description }) => `- ${PLUGIN_NAME}:${name}: ${description}`),
    '',
  ].join('\n');
}

/** Gives the start hooks in a hooks.json the argument that has them list the skills, or takes it from them. */
export function withListingHooks(hooksText: string, listsSkills: boolean): string {
  const file: { hooks: Record<string, { hooks: { args: string[] }[] }[]> } = JSON.parse(hooksText);
  const starts = HOOK_EVENTS.filter(({ job }) => job === 'session-start' || job === 'subagent-start');
  for (const hook of starts.flatMap(({ event }) => file.hooks[event] ?? []).flatMap((group) => group.hooks)) {
    hook.args = hook.args.filter((argument) => argument !== LISTS_SKILLS);
    if (listsSkills && hook.args.length === 1) hook.args.push(LISTS_SKILLS);
  }
  return `${JSON.stringify(file, null, 2)}\n`;
}
