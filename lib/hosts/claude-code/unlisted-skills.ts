// Keeps our skills out of the listing in repositories that do not take part.
//
// The host lists a plugin's skills everywhere, and ignores `paths` and `skillOverrides` for them. It leaves out one that
// has no description, yet still loads it by name. So the installed plugin hides its descriptions. A second plugin, which
// is off until `init` enables it for a project, has them. Where a project takes part without that, as a fresh clone
// does, the start hooks give the listing.
import { join } from 'node:path';
import { withDefault, withRemoved } from '../../util/json-edit.ts';
import { personalSkillsFolder } from './environment.ts';
import { HOOK_EVENTS, LISTS_SKILLS } from './hook-events.ts';
import { PLUGIN_NAME } from './settings.ts';
import { SKILLS_PLUGIN, SKILLS_PLUGIN_ID } from './skills-plugin.ts';

/** The plugin.json of the plugin that has the descriptions. */
export function skillsPluginRecord(version: string): string {
  const description = `Lists the skills of ${PLUGIN_NAME} in the projects that take part`;
  const record = { name: SKILLS_PLUGIN, version, description, license: 'MIT', defaultEnabled: false };
  return `${JSON.stringify(record, null, 2)}\n`;
}

export function skillsPluginFolder(): string {
  return join(personalSkillsFolder(), SKILLS_PLUGIN);
}

/** Enables that plugin in a settings text, unless the user has set it to false there. */
export function withSkillsPlugin(text: string, file: string): string {
  return withDefault(text, ['enabledPlugins', SKILLS_PLUGIN_ID], true, file);
}

export function withoutSkillsPlugin(text: string): string {
  return text.includes(SKILLS_PLUGIN_ID) ? withRemoved(text, ['enabledPlugins', SKILLS_PLUGIN_ID]) : text;
}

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
