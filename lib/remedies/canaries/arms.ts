// Which sessions a canary was offered to. The draw is recorded, so a change of share moves no running session.

import * as z from 'zod/mini';
import type { Project } from '../../project/project.ts';
import { defineLog } from '../../storage/define-log.ts';
import { isoTime } from '../../util/time.ts';
import type { Arms } from '../trials/summary.ts';
import { isWithheld } from '../trials/trial-log.ts';
import { type Canary, canariesOnOffer, canaryFile } from './store.ts';

export type Arm = keyof Arms;

export const armLog = defineLog({
  file: (project: Project, name: string) => canaryFile(project, name, 'arms.jsonl'),
  schema: () => z.object({ session: z.string(), arm: z.enum(['shown', 'withheld']), at: z.string() }),
});

export function drawArm(project: Project, { name, terms }: Canary, session: string, now: Date): Arm {
  const arm = isWithheld(name, session, 1 - terms.share) ? 'withheld' : 'shown';
  armLog(project, name).append([{ session, arm, at: isoTime(now) }]);
  return arm;
}

export function armsBySession(project: Project, name: string): Map<string, Arm> {
  return new Map(
    armLog(project, name)
      .read()
      .map(({ session, arm }) => [session, arm]),
  );
}

export function wasOffered(project: Project, name: string, session: string): boolean {
  return armsBySession(project, name).get(session) === 'shown';
}

export function offeredTo(project: Project, session: string): Canary[] {
  return canariesOnOffer(project).filter(({ name }) => wasOffered(project, name, session));
}
