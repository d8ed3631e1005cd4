import type { AtlasCommand } from '../../atlas-command.ts';
import { addDownloadCommands } from './add-and-package.ts';
import { addAdopt } from './adopt.ts';
import { addDecisions } from './decisions.ts';
import { addGraduating } from './graduating.ts';
import { addLifecycle } from './lifecycle.ts';
import { addInspectCommands } from './list-show-lint.ts';
import { addMirrors } from './mirrors.ts';
import { addProposeCommands } from './propose-and-patch.ts';
import { addResolveCommands } from './resolve-and-docs.ts';

export function addSkills(program: AtlasCommand): void {
  const skills = program.define('skills', 'Keep the skill library').examples('atlas skills list', 'atlas skills sync');
  for (const add of [
    addInspectCommands,
    addResolveCommands,
    addDownloadCommands,
    addProposeCommands,
    addLifecycle,
    addGraduating,
    addMirrors,
    addAdopt,
    addDecisions,
  ])
    add(skills);
}
