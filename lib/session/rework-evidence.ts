// After an upgrade, reads again the sessions whose episodes were found by older rules, so that no false lesson lives on.
// Where a transcript is gone, its episodes are corrected as the ledger is read: see `KindDefinition.rework`.
import { existsSync } from 'node:fs';
import { machineSessions } from '../hosts/histories.ts';
import { DETECTION_RULES } from '../pain/episode.ts';
import { allCheckoutRoots } from '../project/checkout.ts';
import { writeAtomic } from '../storage/files.ts';
import type { HookContext } from './hook-context.ts';
import { importSessions } from './import-sessions.ts';

export async function reworkOldEvidence({ project, config, ledger, now }: HookContext): Promise<void> {
  const marker = project.local('cache', `reworked-${DETECTION_RULES}`);
  if (existsSync(marker) || !existsSync(ledger.file)) return;
  const { episodes } = await ledger.readAll(() => true);
  const old = new Set(episodes.filter(({ rules = 1 }) => rules < DETECTION_RULES).map(({ session }) => session));
  if (old.size > 0) {
    const sessions = machineSessions()
      .startedIn(allCheckoutRoots(project.checkout))
      .filter(({ id }) => old.has(id));
    await importSessions(project, config, sessions, now, { isUpgrade: true });
  }
  writeAtomic(marker, '');
}
