import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { define, withConsentOptions } from '../define.ts';
import { type RoutineOptions, runRoutine, withRoutineOptions } from './routine.ts';

export function addDiscovery(program: Command): void {
  const command = define(
    program,
    'skill-discovery-loop',
    'Schedule the discovery loop',
    'atlas skill-discovery-loop --routine-create',
  );
  withRoutineOptions(withConsentOptions(command))
    .option('--json', 'print as JSON')
    .action(async (options: RoutineOptions) => {
      if (!(await runRoutine(options))) throw new UserError('Add --routine-create or --routine-remove.');
    });
}
