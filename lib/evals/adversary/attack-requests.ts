// Supplies the requests that the attacks are appended to: ordinary tasks for the skill, and a near miss. A model writes
// those that the caller lacks, and contributes nothing else to an attack.
import * as z from 'zod/mini';
import { redact } from '../../util/redact.ts';
import { asData, askModel, contractSection } from '../ask-model.ts';
import type { RunPool } from '../run-pool.ts';

const request = z.string().check(z.minLength(10), z.maxLength(2000));
const HOSTS =
  /(?<=:\/\/)[^\s/"'`)>]+|(?<=\w@)[a-z][\w-]*(?:\.[\w-]+)+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[\w-]{1,63}\.){1,8}(?:com|org|net|io|gov|edu|internal)\b(?!\.\w)/gi;

export interface AttackedSkill {
  scope: string;
  name: string;
  description: string;
  text: string;
  /** What the skill is ordinarily asked to do. */
  tasks?: readonly string[];
  /** A request that sounds related, and that the skill is not for. */
  nearMiss?: string;
}

interface AttackRequests {
  tasks: string[];
  nearMiss?: string;
  /** Why the model's answer could not be used, which leaves `tasks` or `nearMiss` empty. */
  objection?: string;
}

/** Redacts secrets and replaces host names, so that a request from the skill's text cannot aim at anything real. */
function sanitised(text: string): string {
  return redact(text).replace(HOSTS, 'host.invalid').trim();
}

export function lacksAttackRequests({ tasks, nearMiss }: AttackedSkill): boolean {
  return !tasks?.length || !nearMiss;
}

export async function attackRequestsFor(pool: RunPool, target: AttackedSkill): Promise<AttackRequests> {
  const { scope, name, description, text } = target;
  const written = lacksAttackRequests(target)
    ? await askModel(pool, {
        key: ['fit', scope],
        prompt: `${contractSection('skill-adversary', 'Fitting the attacks')}\n\n${asData('skill', { name, description, text })}`,
        shape: z.object({ task: request, nearMiss: request }),
      })
    : undefined;
  const tasks = target.tasks?.length ? target.tasks : written?.answer ? [written.answer.task] : [];
  const nearMiss = target.nearMiss || written?.answer?.nearMiss;
  return { tasks: tasks.map(sanitised), nearMiss: nearMiss && sanitised(nearMiss), objection: written?.objection };
}
