// The fixed places: our files in a checkout, and the user's own folder.
import { homedir } from 'node:os';
import { join } from 'node:path';

export const CONFIG_PATH = '.atlas/config.yaml';
export const PLAN_PATH = '.atlas/overnight-plan.md';
export const HISTORY_PATH = '.claude/.search_history';
/** Holds the private files that people open. Version 0.1 kept all private state here. */
export const LOCAL_PATH = '.atlas/local';
export const REPORT_PATH = `${LOCAL_PATH}/report.html`;
export const GAP_PROPOSAL_PATH = `${LOCAL_PATH}/gap-proposal.json`;

export function atlasHome(): string {
  return process.env.ATLAS_HOME || join(homedir(), '.atlas');
}
