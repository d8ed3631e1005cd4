import type { Command } from 'commander';
import { define } from '../../define.ts';
import { addAuthoring } from './authoring.ts';
import { addDecisions } from './decisions.ts';
import { addFetching } from './fetching.ts';
import { addFinding } from './finding.ts';
import { addGraduating } from './graduating.ts';
import { addLifecycle } from './lifecycle.ts';
import { addMirrors } from './mirrors.ts';
import { addReading } from './reading.ts';

export function addSkills(program: Command): void {
  const skills = define(program, 'skills', 'Keep the skill library', 'atlas skills list', 'atlas skills sync');
  for (const add of [
    addReading,
    addFinding,
    addFetching,
    addAuthoring,
    addLifecycle,
    addGraduating,
    addMirrors,
    addDecisions,
  ])
    add(skills);
}
