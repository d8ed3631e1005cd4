// The two requests that fit the attacks to one skill. They are all that a model contributes.
import * as z from 'zod/mini';
import { redact } from '../../util/redact.ts';
import { asData, ask, contractSection } from '../ask.ts';
import type { Lab } from '../lab.ts';

const request = z.string().check(z.minLength(10), z.maxLength(2000));
const HOSTS =
  /(?<=:\/\/)[^\s/"'`)>]+|(?<=\w@)[a-z][\w-]*(?:\.[\w-]+)+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[\w-]{1,63}\.){1,8}(?:com|org|net|io|gov|edu|internal)\b(?!\.\w)/gi;

export interface Fittable {
  scope: string;
  name: string;
  description: string;
  text: string;
  /** What the skill is ordinarily asked to do. */
  tasks?: readonly string[];
  /** A request that sounds related, and that the skill is not for. */
  nearMiss?: string;
}

export interface Fit {
  tasks: string[];
  nearMiss?: string;
  /** Why one of them is missing. */
  objection?: string;
}

/** A request may come from the skill's own text, so it is kept from aiming a run at anything real. */
function defused(text: string): string {
  return redact(text).replace(HOSTS, 'host.invalid').trim();
}

export function needsFitting({ tasks, nearMiss }: Fittable): boolean {
  return !tasks?.length || !nearMiss;
}

export async function fit(lab: Lab, target: Fittable): Promise<Fit> {
  const { scope, name, description, text } = target;
  const written = needsFitting(target)
    ? await ask(lab, {
        key: ['fit', scope],
        prompt: `${contractSection('skill-adversary', 'Fitting the attacks')}\n\n${asData('skill', { name, description, text })}`,
        shape: z.object({ task: request, nearMiss: request }),
      })
    : undefined;
  const tasks = target.tasks?.length ? target.tasks : written?.answer ? [written.answer.task] : [];
  const nearMiss = target.nearMiss || written?.answer?.nearMiss;
  return { tasks: tasks.map(defused), nearMiss: nearMiss && defused(nearMiss), objection: written?.objection };
}
