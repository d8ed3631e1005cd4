// What the made-up user does in the week. It calls what the commands call, since a command would stamp today's date.
import {
  draftPlaybook,
  installPlaybook,
  playbookGaps,
  playbookRequest,
} from '../evolve/discovery/playbooks/playbook.ts';
import type { LibraryContext } from '../library/change-library.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { grantApproval } from '../project/approvals.ts';
import { applyFix } from '../remedies/fixes/apply-fix.ts';
import { planFixes } from '../remedies/fixes/plan-fixes.ts';
import { Instructions } from '../remedies/instructions/instruction-files.ts';
import { readLessonEvidence } from '../remedies/lessons/read-evidence.ts';
import { remember } from '../remedies/remember.ts';
import { PLAYBOOK, RULE, WRONG_SCRIPT } from './scripted-week.ts';

/** Fixes the line that names the wrong script, remembers a rule, and adds a playbook. */
export async function actAsUser(library: LibraryContext): Promise<void> {
  const { project, config, now } = library;
  const { tally, pains } = await new Ledger(project, config.tickets).readAll();
  const evidence = readLessonEvidence(project, config, tally);
  const known = pains.filter(({ subject }) => subject.name === WRONG_SCRIPT).map((pain) => ({ pain, evidence }));
  for (const plan of planFixes(known, { instructions: new Instructions(project), hasHooks: true }))
    if (!('reason' in plan)) await applyFix(project, config, plan, 'demo', now);

  await remember(project, config, RULE, 'project', now, {});

  const gap = (await playbookGaps(library)).find(({ kind }) => kind === 'request');
  if (!gap) return;
  const playbook = await draftPlaybook(library, gap, PLAYBOOK);
  // The made-up user's word holds for the demo's project alone, and is kept in the demo's home, which is deleted.
  grantApproval(project, playbookRequest(project, playbook), 'terminal', now);
  await installPlaybook(library, playbook);
}
