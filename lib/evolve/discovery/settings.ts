// The discovery loop's settings: the user's, which a project may override. docs/reference/forging.md explains them.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { parseSettings } from '../../project/config/parse.ts';
import { type Config, integer, settingsGroup } from '../../project/config/schema.ts';
import { atlasHome } from '../../project/paths.ts';
import type { Project } from '../../project/project.ts';
import type { CanaryTerms } from '../../remedies/canaries/store.ts';
import { readText, rewriteUserFile } from '../../storage/files.ts';

const FILE_NAME = 'skill-discovery-loop.yaml';
const PROJECT_PATH = `.atlas/${FILE_NAME}`;

const STARTER = `# The skill discovery loop. A project's ${PROJECT_PATH} overrides what it names.
version: 1
hitl:
  required_signoffs: 3
  signoffs_completed: 0   # mirrors the record of the project that ran last; editing it changes nothing
  approvers: []           # accounts on the forge whose review counts
  survival_days: 30
  stale_days: 14
gates:
  min_confidence: 0.7
  # adversary_min_pass: 6 # without this line, adversary.minPass in the project's config.yaml applies
  canary_share: 0.1
  canary_error_budget_pct: 2.0
  canary_window_invocations: 50
  canary_max_days: 60
  canary_preset: team     # or solo: half of sessions, 10 invocations, no error
  regression_min_baseline_ratio: 1.0
cadence:
  proposals_per_day_max: 1
  cooldown_days: 30
  steady_state_target: "1 skill/month"
naming:
  prefix: "auto-"
  reserved_words: [atlas, core, admin, dev]
  tier: admin
`;

/** Stands for a threshold that no file gives. A file cannot say this, since the least that it may say is 1. */
const UNSET = 0;

const DEFAULTS = {
  hitl: { required_signoffs: 3, signoffs_completed: 0, approvers: [] as string[], survival_days: 30, stale_days: 14 },
  gates: {
    min_confidence: 0.7,
    adversary_min_pass: UNSET,
    canary_share: 0.1,
    canary_error_budget_pct: 2,
    canary_window_invocations: 50,
    canary_max_days: 60,
    canary_preset: 'team' as 'team' | 'solo',
    regression_min_baseline_ratio: 1,
  },
  cadence: { proposals_per_day_max: 1, cooldown_days: 30, steady_state_target: '1 skill/month' },
  naming: { prefix: 'auto-', reserved_words: ['atlas', 'core', 'admin', 'dev'], tier: 'admin' },
};

export type DiscoverySettings = typeof DEFAULTS;

/** The schema of one settings file, with the given values as its defaults. No range lets a gate be switched off. */
function schemaOver({ hitl, gates, cadence, naming }: DiscoverySettings) {
  const between = (fallback: number, least: number, most: number) =>
    z._default(z.number().check(z.gte(least), z.lte(most)), fallback);
  const text = (fallback: string) => z._default(z.coerce.string(), fallback);
  const words = (fallback: string[]) => z._default(z.array(z.coerce.string()), fallback);
  return settingsGroup({
    version: z._default(z.literal(1), 1),
    hitl: settingsGroup({
      required_signoffs: integer(hitl.required_signoffs),
      signoffs_completed: integer(hitl.signoffs_completed, 0),
      approvers: words(hitl.approvers),
      survival_days: integer(hitl.survival_days),
      stale_days: integer(hitl.stale_days),
    }),
    gates: settingsGroup({
      min_confidence: between(gates.min_confidence, 0.1, 1),
      adversary_min_pass: integer(gates.adversary_min_pass, 1, 8),
      canary_share: between(gates.canary_share, 0.01, 0.9),
      canary_error_budget_pct: between(gates.canary_error_budget_pct, 0, 50),
      canary_window_invocations: integer(gates.canary_window_invocations),
      canary_max_days: integer(gates.canary_max_days),
      canary_preset: z._default(z.enum(['team', 'solo']), gates.canary_preset),
      regression_min_baseline_ratio: between(gates.regression_min_baseline_ratio, 0.5, 10),
    }),
    cadence: settingsGroup({
      proposals_per_day_max: integer(cadence.proposals_per_day_max, 0),
      cooldown_days: integer(cadence.cooldown_days),
      steady_state_target: text(cadence.steady_state_target),
    }),
    naming: settingsGroup({
      prefix: z._default(z.string().check(z.regex(/^(?:[a-z0-9]+-)*[a-z0-9]*$/)), naming.prefix),
      reserved_words: words(naming.reserved_words),
      tier: text(naming.tier),
    }),
  });
}

function userSettingsFile(): string {
  return join(atlasHome(), FILE_NAME);
}

export function createDiscoverySettings(): void {
  if (readText(userSettingsFile()) === undefined) rewriteUserFile(userSettingsFile(), STARTER);
}

export function discoverySettings(project: Project): DiscoverySettings {
  const own = parseSettings(readText(userSettingsFile()) ?? '', userSettingsFile(), schemaOver(DEFAULTS));
  return parseSettings(readText(project.tracked(PROJECT_PATH)) ?? '', PROJECT_PATH, schemaOver(own));
}

/** Writes the sign-off count into the user's file, if it has that line, and changes no other byte. */
export function mirrorSignOffs(count: number): void {
  const before = readText(userSettingsFile()) ?? '';
  const after = before.replace(/^([ \t]+signoffs[_ -]?completed[ \t]*:[ \t]*["']?)\d+/im, `$1${count}`);
  if (after !== before) rewriteUserFile(userSettingsFile(), after);
}

/** How many attacks a candidate must survive: the loop's own setting, or else `adversary.minPass`, but at least 1. */
export function attackThreshold({ gates }: DiscoverySettings, { adversary }: Config): number {
  return gates.adversary_min_pass === UNSET ? Math.max(1, adversary.minPass) : gates.adversary_min_pass;
}

export function canaryTerms({ gates }: DiscoverySettings): CanaryTerms {
  const maxDays = gates.canary_max_days;
  return gates.canary_preset === 'solo'
    ? { share: 0.5, window: 10, errorBudgetPct: 0, maxDays }
    : {
        share: gates.canary_share,
        window: gates.canary_window_invocations,
        errorBudgetPct: gates.canary_error_budget_pct,
        maxDays,
      };
}
