// Draws whether a session is offered a canary. The draw is logged, so a running session never changes its arm.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import type { TrialArms } from '../trials/summary.ts';
import { isWithheld } from '../trials/trial-log.ts';
import { type Canary, canariesOnOffer, canaryFile } from './store.ts';

export const armLog = defineLog({
  file: (project: Project, name: string) => canaryFile(project, name, 'arms.jsonl'),
  schema: () => z.object({ session: z.string(), arm: z.enum(['shown', 'withheld']), at: z.string() }),
});

export function drawArm(project: Project, { name, terms }: Canary, session: string, now: Date): keyof TrialArms {
  const arm = isWithheld(name, session, 1 - terms.share) ? 'withheld' : 'shown';
  armLog(project, name).append([{ session, arm, at: now.toISOString() }]);
  return arm;
}

export function armsBySession(project: Project, name: string): Map<string, keyof TrialArms> {
  const draws = armLog(project, name).read();
  return new Map(draws.map(({ session, arm }) => [session, arm]));
}

export function wasOffered(project: Project, name: string, session: string): boolean {
  return armsBySession(project, name).get(session) === 'shown';
}

export function offeredTo(project: Project, session: string): Canary[] {
  return canariesOnOffer(project).filter(({ name }) => wasOffered(project, name, session));
}
