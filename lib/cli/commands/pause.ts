import type { Command } from 'commander';
import { setPaused } from '../../project/pauses.ts';
import { projectTakingPart } from '../current-project.ts';
import { defineCommand } from '../define-command.ts';
import { print } from '../terminal.ts';

export function addPause(program: Command): void {
  defineCommand(program, 'pause', 'Stop recording in this project, on this machine', 'atlas pause').action(() => {
    const isChanged = setPaused(projectTakingPart(), true, new Date());
    print(isChanged ? 'Paused. Nothing is recorded until `atlas resume`.' : 'Already paused.');
  });
  defineCommand(program, 'resume', 'Go on recording', 'atlas resume').action(() => {
    print(setPaused(projectTakingPart(), false, new Date()) ? 'Resumed.' : 'It was not paused.');
  });
}
