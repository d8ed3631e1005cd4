// Schedules the job as one of the user's launch agents, on macOS.
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { homeFolder } from '../../project/paths.ts';
import { applyChanges, changeTo } from '../../storage/changes.ts';
import { callScheduler, type ScheduledJob, type Scheduler } from './scheduler.ts';

const labelOf = ({ id }: ScheduledJob): string => `spiral-atlas.${id}`;
const plistFile = (job: ScheduledJob): string => join(homeFolder(), 'Library', 'LaunchAgents', `${labelOf(job)}.plist`);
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

function unload(job: ScheduledJob): void {
  if (isLoaded(job)) launchctl('bootout', `${domain()}/${labelOf(job)}`);
}

export const launchd: Scheduler = {
  name: 'launchd',
  add(job) {
    const changes = changeTo(plistFile(job), plistOf(job));
    if (changes.length === 0 && isLoaded(job)) return [];
    const apply = (): void => {
      unload(job);
      applyChanges(changes, () => launchctl('bootstrap', domain(), plistFile(job)));
    };
    return [{ summary: `  load    ${plistFile(job)}`, apply }];
  },
  remove(job) {
    const changes = changeTo(plistFile(job), undefined);
    if (changes.length === 0 && !isLoaded(job)) return [];
    const apply = (): void => {
      unload(job);
      applyChanges(changes);
    };
    return [{ summary: `  remove  this project's daily job, ${plistFile(job)}`, apply }];
  },
};
