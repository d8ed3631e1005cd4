// Lets `status` and `doctor` tell hooks that never fired from hooks that had nothing to say.
import { writeFileSync } from 'node:fs';
import { statOf } from '../storage/files.ts';
import type { Project } from './project.ts';

export function beat(project: Project): void {
  try {
    writeFileSync(project.local('last-hook'), '');
  } catch {
    // The hook goes on. A write that matters reports what is wrong with the disk.
  }
}

export function lastBeat(project: Project): Date | undefined {
  return statOf(project.local('last-hook'))?.mtime;
}
