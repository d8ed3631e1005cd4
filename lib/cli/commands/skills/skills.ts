import type { Command } from 'commander';
import { define } from '../../define.ts';
import { addProposeCommands } from './authoring.ts';
import { addDecisions } from './decisions.ts';
import { addDownloadCommands } from './fetching.ts';
import { addResolveCommands } from './finding.ts';
import { addGraduating } from './graduating.ts';
import { addLifecycle } from './lifecycle.ts';
import { addMirrors } from './mirrors.ts';
import { addInspectCommands } from './reading.ts';

export function addSkills(program: Command): void {
  const skills = define(program, 'skills', 'Keep the skill library', 'atlas skills list', 'atlas skills sync');
  for (const add of [
    addInspectCommands,
    addResolveCommands,
    addDownloadCommands,
    addProposeCommands,
    addLifecycle,
    addGraduating,
    addMirrors,
    addDecisions,
  ])
    add(skills);
}
