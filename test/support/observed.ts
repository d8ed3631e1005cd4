import { parseHookInput } from '../../lib/hosts/claude-code/hook-input.ts';
import { observe } from '../../lib/observe/observe.ts';
import { detect } from '../../lib/pain/detect.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { payloadOf } from './calls.ts';

export function eventOfPayload(payload, root = '/project') {
  const { activity } = parseHookInput(payload, new Date(0));
  return activity && observe(activity, root);
}

export function eventOf(step, root = '/project') {
  const event = eventOfPayload(payloadOf(step, { cwd: root }), root);
  return event && { ...event, batch: step.batch };
}

export const episodesOf = (steps, thresholds = {}) =>
  detect(
    steps.flat().flatMap((step) => eventOf(step) ?? []),
    { ...defaultConfig().detect, ...thresholds },
  );
