// A patch takes its outside skill's place, and hosts read frontmatter only from the skill that they load. So a patch
// starts with that skill's settings, and whatever it loosens later is reported.
import { stringify } from 'yaml';
import type { Project } from '../project/project.ts';
import type { Fields } from '../util/json.ts';
import { quoted } from '../util/quoted.ts';
import { fieldIn, flagIn, lineOfKey, listIn } from './files/skill-text.ts';
import { KNOWN_KEYS } from './lint/format.ts';
import { finding, type LintFinding } from './lint-finding.ts';
import { CODEX_FILE, codexMayStart } from './mirrors/codex-policy.ts';
import { patchTargetOf, type Skill, storedSkill } from './skill.ts';

/** The keys that describe a skill. The host's other keys say how it is run. */
const DESCRIBING = /^(?:name|description|license|compatibility|metadata)$/;
/** The keys for which any other value may be the looser one. */
const BINDING = ['context', 'agent', 'background', 'model', 'hooks'];
const SKILL_DIR = /\$\{CLAUDE_SKILL_DIR\}/g;

/** The settings that a patch over `base` starts with. Paths into the base's folder still lead there. */
function inheritedFields(project: Project, base: Skill): Fields {
  const toBase = (dir: string): string => `${dir}/../../../${project.skillStore()}/${base.name}`;
  const keys = [...KNOWN_KEYS].filter((key) => !DESCRIBING.test(key));
  const json = JSON.stringify(Object.fromEntries(keys.map((key) => [key, fieldIn(base.fields, key)])));
  return JSON.parse(json.replace(SKILL_DIR, toBase), (_key, value) => value ?? undefined);
}

/** Those settings as lines of YAML. No value is quoted without need, so numbers and booleans keep their types. */
export function inheritedFrontmatter(project: Project, base: Skill): string[] {
  const fields = inheritedFields(project, base);
  if (Object.keys(fields).length === 0) return [];
  return stringify(fields, { schema: 'failsafe', lineWidth: 0 }).trimEnd().split('\n');
}

/** Lists what the patch allows and its outside skill does not, each with its key. Empty for any other skill. */
export function looseningsOf(project: Project, patch: Skill): [key: string, change: string][] {
  const base = patch.fields && storedSkill(project, patchTargetOf(patch) ?? '');
  if (!base) return [];
  const [before, after] = [inheritedFields(project, base), patch.fields];
  const drops = (key: string, value: boolean): boolean => flagIn(before, key) === value && flagIn(after, key) !== value;
  const onlyIn = (one: Fields | undefined, other: Fields | undefined, key: string): string =>
    listIn(one, key)
      .filter((item) => !listIn(other, key).includes(item))
      .map((item) => quoted(item))
      .join(', ');
  const differs = (key: string): boolean =>
    key in before && JSON.stringify(before[key]) !== JSON.stringify(fieldIn(after, key));
  const unbarred = onlyIn(before, after, 'disallowed-tools');
  const granted = onlyIn(after, before, 'allowed-tools');
  const isWider = 'paths' in before && (listIn(after, 'paths').length === 0 || onlyIn(after, before, 'paths') !== '');
  const checks: [key: string, isLooser: boolean, change: string][] = [
    ['disable-model-invocation', drops('disable-model-invocation', true), 'lets the model start it'],
    ['user-invocable', drops('user-invocable', false), 'can be typed as a command'],
    ['disallowed-tools', unbarred !== '', `no longer bars ${unbarred}`],
    ['allowed-tools', granted !== '', `grants ${granted}`],
    ['paths', isWider, 'applies to more paths'],
    [CODEX_FILE, codexMayStart(base) === false && codexMayStart(patch) === true, 'lets Codex start it'],
    ...BINDING.map((key): [string, boolean, string] => [key, differs(key), `drops or changes its \`${key}\``]),
  ];
  return checks.flatMap(([key, isLooser, change]) => (isLooser ? [[key, change]] : []));
}

export function looseningFindings(project: Project, patch: Skill): LintFinding[] {
  return looseningsOf(project, patch).map(([key, change]) => {
    const problem = `This patch loosens ${patchTargetOf(patch)}: it ${change}.`;
    const fix = `Unless you mean that, make \`${key}\` as it is there.`;
    return finding('warning', 'patch-loosens', lineOfKey(patch, key), problem, fix);
  });
}
