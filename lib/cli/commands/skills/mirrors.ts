// `atlas skills sync` and `verify-sync`.

import { Option } from 'commander';
import { findingText } from '../../../library/lint-finding.ts';
import type { MirrorMode } from '../../../library/mirrors/render.ts';
import { misplacedSkills, planSync } from '../../../library/mirrors/sync.ts';
import { skillDisplayPath, storedSkills } from '../../../library/skill.ts';
import { applyChanges, removeEmptyParents } from '../../../storage/changes.ts';
import { oneLine, plural } from '../../../util/text.ts';
import { type AtlasCommand, type ChangeOptions, changeOptions } from '../../atlas-command.ts';
import { anyProject } from '../../current-project.ts';
import { EXIT, print, printJson } from '../../terminal.ts';
import { blockedText } from './change-output.ts';
import { misplacedLines, reportMisplaced } from './misplaced-text.ts';

type Options = ChangeOptions & { mode?: MirrorMode };

export function addMirrors(skills: AtlasCommand): void {
  const mode = (description: string): Option => new Option('--mode <mode>', description).choices(['pointer', 'full']);
  skills
    .define('sync', "Write the store's live skills where agents look; exit 1 if one is blocked")
    .examples('atlas skills sync --mode full')
    .addOption(mode('stubs or copies; the setting skills.mode by default'))
    .use(changeOptions)
    .action((options: Options) => runSync(options, false));
  skills
    .define('verify-sync', 'Report missing, drifted and orphaned mirrors, and exit 1 if there are any')
    .examples('atlas skills verify-sync')
    .addOption(mode('insist on one mode; either passes by default'))
    .option('--json', 'print as JSON')
    .action((options: Options) => runSync(options, true));
}

async function runSync(options: Options, onlyChecks: boolean): Promise<void> {
  const { project, config } = await anyProject();
  const skills = storedSkills(project);
  const { changes, differences, current } = planSync(project, skills, {
    mirrors: config.skills.mirrors,
    mode: options.mode ?? config.skills.mode,
    acceptsEither: onlyChecks && !options.mode,
  });
  const applied = !onlyChecks && !options.dryRun;
  if (applied) {
    applyChanges(changes);
    removeEmptyParents(
      changes.flatMap(({ file, after }) => (after ? [] : file)),
      project.checkout.root,
    );
  }
  const unreadable = skills
    .filter(({ fields }) => !fields)
    .map((skill) => ({ skill: skill.name, path: skillDisplayPath(project, skill), findings: skill.findings }));
  const blocked = differences.filter((difference) => difference.blocked);
  if (unreadable.length + (onlyChecks ? differences : blocked).length > 0) process.exitCode = EXIT.checkFailed;
  const misplaced = reportMisplaced(project, misplacedSkills(project));
  if (options.json) return printJson({ applied, current, differences, unreadable, misplaced });

  const verbs = { missing: 'create', drifted: 'update', orphaned: 'remove' };
  const rows = differences.map((difference) => {
    const { state, path, blocked: reason } = difference;
    if (onlyChecks) return oneLine(`${state}: ${path}${reason ? ` (${reason})` : ''}`);
    return reason ? blockedText(difference) : `  ${verbs[state]}  ${oneLine(path)}`;
  });
  const writable = differences.length - blocked.length;
  const outcome = onlyChecks
    ? `${differences.length} not.${writable > 0 ? ' Run `atlas skills sync`.' : ''}`
    : `${writable} ${applied ? 'changed' : 'to change'}, ${blocked.length} blocked.`;
  print(
    [
      ...rows,
      ...unreadable.flatMap(({ path, findings }) =>
        findings.map((found) => `left as it is: ${oneLine(findingText(found, path))}`),
      ),
      ...misplacedLines(misplaced),
      `${plural(current, 'mirror')} in step, ${outcome}`,
    ].join('\n'),
  );
}
