import { badCommandKind } from './bad-command.ts';
import { correctionKind } from './correction.ts';
import { deadPathKind } from './dead-path.ts';
import { deadRouteKind } from './dead-route.ts';
import type { KindDefinition } from './definition.ts';
import { deniedKind } from './denied.ts';
import { emptySearchKind } from './empty-search.ts';
import { failedCheckKind } from './failed-check.ts';
import { failedCommandKind } from './failed-command.ts';
import { failedToolKind } from './failed-tool.ts';
import { hardFindKind } from './hard-find.ts';
import { instructionKind } from './instruction.ts';
import { repeatSearchKind } from './repeat-search.ts';
import { staleReadKind } from './stale-read.ts';
import { stuckKind } from './stuck.ts';
import { toolFaultKind } from './tool-fault.ts';

/**
 * Every kind of pain, under the name that is stored. Detectors run in this order, and each claims the calls that it
 * reports, so an earlier row takes precedence.
 */
export const PAIN_KINDS = {
  'dead-route': deadRouteKind,
  'tool-fault': toolFaultKind,
  'bad-command': badCommandKind,
  'dead-path': deadPathKind,
  'hard-find': hardFindKind,
  'empty-search': emptySearchKind,
  'repeat-search': repeatSearchKind,
  stuck: stuckKind,
  'failed-check': failedCheckKind,
  'failed-command': failedCommandKind,
  'failed-tool': failedToolKind,
  denied: deniedKind,
  'stale-read': staleReadKind,
  correction: correctionKind,
  instruction: instructionKind,
} satisfies Record<string, KindDefinition>;

export type PainKind = keyof typeof PAIN_KINDS;
export const PAIN_KIND_NAMES = Object.keys(PAIN_KINDS) as PainKind[];
