import { setPaused } from '../../project/pauses.ts';
import type { AtlasCommand } from '../atlas-command.ts';
import { projectTakingPart } from '../current-project.ts';
import { print } from '../terminal.ts';

export function addPause(program: AtlasCommand): void {
  program
    .define('pause', 'Stop recording in this project, on this machine')
    .examples('atlas pause')
    .action(() => {
      const isChanged = setPaused(projectTakingPart(), true, new Date());
      print(isChanged ? 'Paused. Nothing is recorded until `atlas resume`.' : 'Already paused.');
    });
  program
    .define('resume', 'Go on recording')
    .examples('atlas resume')
    .action(() => {
      print(setPaused(projectTakingPart(), false, new Date()) ? 'Resumed.' : 'It was not paused.');
    });
}
