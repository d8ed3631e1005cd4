import type { AgentEvent } from '../observe/event.ts';
import { shortHash } from '../util/hash.ts';
import { DETECTION_RULES, type Episode, painId, sharedCallKey } from './episode.ts';
import { hostPartIn } from './host-scope.ts';
import type { Detection } from './kinds/definition.ts';
import { PAIN_KIND_NAMES, PAIN_KINDS, type PainKind } from './kinds/table.ts';
import { type DetectThresholds, type IndexedCall, type RuleRoute, Timeline, turnsOf } from './timeline.ts';

const MAX_EVIDENCE = 5;

/** Runs every kind's detector over one agent's events. The same events always give the same episodes. */
export function detect(
  events: readonly AgentEvent[],
  thresholds: DetectThresholds,
  routes: readonly RuleRoute[] = [],
  isWhole = true,
): Episode[] {
  const timeline = new Timeline(events, thresholds, routes, isWhole);
  return PAIN_KIND_NAMES.flatMap((kind) => {
    const detections = PAIN_KINDS[kind].detect(timeline);
    for (const call of detections.flatMap(({ calls }) => calls)) timeline.claimed.add(call);
    return detections.map((detection) => toEpisode(kind, scopedToHost(kind, detection, timeline), thresholds));
  });
}

/** Notes where the host caused a failure. Such pain is each host's own, so any host but the default is named in its key. */
function scopedToHost(kind: PainKind, detection: Detection, timeline: Timeline): Detection {
  const { key, family, calls, bypass } = detection;
  const passedOutside = bypass && timeline.calls.find(({ id }) => id === bypass.call)?.leavesSandbox;
  const seen = passedOutside && !calls[0]?.leavesSandbox ? 'sandbox' : calls.find((call) => call.hostCause)?.hostCause;
  const hostCause = seen === 'sandbox' && !PAIN_KINDS[kind].mayComeFromSandbox ? undefined : seen;
  const subject = hostCause ? { ...detection.subject, hostCause } : { ...detection.subject };
  const [host, part] = [calls[0]?.host, hostPartIn(kind, subject)];
  if (!host || !part) return { ...detection, subject };
  if (part === 'shell') subject.hostCause = part;
  return { ...detection, subject, key: `${key} [${host}]`, family: family && `${family} [${host}]` };
}

function toEpisode(kind: PainKind, detection: Detection, { retriesBeforeL2 }: DetectThresholds): Episode {
  const { key, subject, family, level, calls, prompt, wasted = calls.length, fix, bypass, tried } = detection;
  const { sharesCalls, staysQuiet } = PAIN_KINDS[kind];
  const cancelled = sharesCalls ? 0 : calls.reduce((sum, call) => sum + call.cancelled, 0);
  const { id, host, session, agent, at } = prompt ?? (calls[0] as IndexedCall);
  const pain = painId(kind, key);
  const retries = Math.max(0, turnsOf(calls).length - 1);
  const quote = ({ summary, tool, opened = [] }: IndexedCall): string => summary ?? [tool, ...opened].join(' ');
  return {
    // An episode is named after its first call, so that it keeps its id when later evidence changes its kind.
    id: shortHash(id + sharedCallKey({ kind, key }), 13),
    pain,
    topic: family === undefined ? pain : shortHash(`topic\n${kind}\n${family}`),
    kind,
    key,
    subject,
    ...(host && { host }),
    session,
    agent,
    at,
    level: level === 1 && retries > retriesBeforeL2 && !staysQuiet ? 2 : level,
    calls: prompt ? [id] : calls.map((call) => call.id),
    wasted: wasted + cancelled,
    retries,
    evidence: prompt ? [subject.name] : calls.slice(-MAX_EVIDENCE).map(quote),
    error: detection.error ?? calls.findLast(({ error }) => error)?.error,
    fix,
    bypass,
    tried,
    rules: DETECTION_RULES,
  };
}
