// Which sessions a canary was offered to. The draw is recorded, so a change of share moves no running session.
import { appendRecords, forEachRecord } from '../../base/log.ts';
import type { Project } from '../../base/project.ts';
import { isoTime } from '../../base/time.ts';
import { fieldsOf } from '../../host/json.ts';
import type { Arms } from '../trials/summary.ts';
import { isWithheld } from '../trials/trial-log.ts';
import { type Canary, canariesOnOffer, canaryFile } from './store.ts';

export type Arm = keyof Arms;

export function armsFile(project: Project, name: string): string {
  return canaryFile(project, name, 'arms.jsonl');
}

export function drawArm(project: Project, { name, terms }: Canary, session: string, now: Date): Arm {
  const arm = isWithheld(name, session, 1 - terms.share) ? 'withheld' : 'shown';
  appendRecords(armsFile(project, name), [{ v: 1, session, arm, at: isoTime(now) }]);
  return arm;
}

export function armsBySession(project: Project, name: string): Map<string, Arm> {
  const arms = new Map<string, Arm>();
  forEachRecord(armsFile(project, name), (value) => {
    const { v, session, arm } = fieldsOf(value) ?? {};
    if (v === 1 && typeof session === 'string' && (arm === 'shown' || arm === 'withheld')) arms.set(session, arm);
  });
  return arms;
}

export function wasOffered(project: Project, name: string, session: string): boolean {
  return armsBySession(project, name).get(session) === 'shown';
}

export function offeredTo(project: Project, session: string): Canary[] {
  return canariesOnOffer(project).filter(({ name }) => wasOffered(project, name, session));
}
