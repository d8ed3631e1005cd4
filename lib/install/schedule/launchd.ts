// Schedules the job as one of the user's launch agents, on macOS.
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { applyChanges, changeTo } from '../../storage/changes.ts';
import { realPath } from '../../storage/symlink-guard.ts';
import { isWithin } from '../../util/portable-path.ts';
import { callScheduler, type ScheduledJob, type Scheduler, type SchedulerChange } from './scheduler.ts';

const labelOf = ({ id }: ScheduledJob): string => `spiral-atlas.${id}`;
const plistFile = (job: ScheduledJob): string => join(homedir(), 'Library', 'LaunchAgents', `${labelOf(job)}.plist`);
const domain = (): string => `gui/${userInfo().uid}`;
const xmlString = (text: string): string =>
  `<string>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;

/** Builds an hourly agent. A daily one would catch up after sleep, but miss its day if the Mac was off. */
function plistOf(job: ScheduledJob): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>
  ${xmlString(labelOf(job))}
  <key>ProgramArguments</key>
  <array>
    <string>/bin/sh</string>
    ${xmlString(job.launcher)}
  </array>
  <key>StandardErrorPath</key>
  ${xmlString(job.errorLog)}
  <key>StartCalendarInterval</key>
  <dict>
    <key>Minute</key>
    <integer>0</integer>
  </dict>
</dict>
</plist>
`;
}

function isLoaded(job: ScheduledJob): boolean {
  return !callScheduler('launchctl', ['print', `${domain()}/${labelOf(job)}`]).refusal;
}

function launchctl(...args: string[]): void {
  const { refusal } = callScheduler('launchctl', args);
  if (refusal) throw refusal;
}

/** Plans to replace the agent with `plist`, or to remove it if that is undefined. */
function plan(job: ScheduledJob, plist: string | undefined, summary: string): SchedulerChange[] {
  const changes = changeTo(plistFile(job), plist);
  if (changes.length === 0 && isLoaded(job) === (plist !== undefined)) return [];
  const apply = (): void => {
    if (isLoaded(job)) launchctl('bootout', `${domain()}/${labelOf(job)}`);
    applyChanges(changes, () => plist && launchctl('bootstrap', domain(), plistFile(job)));
  };
  return [{ summary, apply }];
}

/** The folders in the user's home that macOS closes to a program until the user grants it access. */
const PROTECTED_FOLDERS = ['Desktop', 'Documents', 'Downloads', 'Library/Mobile Documents', 'Library/CloudStorage'];

/** Our trial of the job has the terminal's grant, so it cannot show whether a launch agent may read the project. */
function accessWarning(root: string): string | undefined {
  const folders = [...PROTECTED_FOLDERS.map((name) => join(realPath(homedir()), name)), '/Volumes'];
  const folder = folders.find((one) => isWithin(one.toLowerCase(), realPath(root).toLowerCase()));
  return (
    folder &&
    `macOS keeps launch agents out of ${folder}, so the job may be unable to read this project. Move the project elsewhere, or use another --target.`
  );
}

export const launchd: Scheduler = {
  name: 'launchd',
  accessWarning,
  add: (job) => plan(job, plistOf(job), `  load    ${plistFile(job)}`),
  remove: (job) => plan(job, undefined, `  remove  this project's daily job, ${plistFile(job)}`),
};
