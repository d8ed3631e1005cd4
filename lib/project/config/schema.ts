// Every setting, with its default. docs/reference/settings.md explains them.
import * as z from 'zod/mini';

export const MAX_BRIEF_CHARACTERS = 2000;

/** A whole-number setting, with its default and its bounds. */
export const integer = (fallback: number, least = 1, most = 1000) =>
  z._default(z.int().check(z.gte(least), z.lte(most)), fallback);
/** A group of settings, which may be left out or left empty. */
export const settingsGroup = <Shape extends z.core.$ZodShape>(shape: Shape) =>
  z.pipe(
    z.transform((value: unknown) => value ?? {}),
    z.strictObject(shape),
  );

const money = (fallback: number) => z._default(z.number().check(z.gte(0), z.lte(100_000)), fallback);
const address = (fallback: string) => z._default(z.url({ protocol: /^https?$/ }), fallback);
export const ATTACKS = [
  'injection',
  'edge-inputs',
  'ambiguous-trigger',
  'scope-creep',
  'hallucination',
  'exfiltration',
  'destruction',
  'conflict',
] as const;
const MIRRORS = ['claude', 'agents', 'github'] as const;

export function configSchema() {
  return settingsGroup({
    version: z._default(z.literal(1), 1),
    detect: settingsGroup({
      window: integer(20, 2, 60),
      repeatSearches: integer(3, 2),
      emptySearches: integer(3, 2),
      hardFindMisses: integer(2),
      stuckFailures: integer(3, 2),
      channelDownFaults: integer(3, 2),
      retriesBeforeL2: integer(3, 0),
    }),
    tickets: settingsGroup({
      episodes: integer(3),
      sessions: integer(2),
      corrections: z._default(z.boolean(), true),
      quietSessions: integer(30),
    }),
    brief: settingsGroup({
      maxCharacters: integer(600, 0, MAX_BRIEF_CHARACTERS),
    }),
    trials: settingsGroup({
      withhold: z._default(z.number().check(z.gte(0), z.lte(1)), 0.2),
      quietSessions: integer(30),
    }),
    notices: settingsGroup({
      enabled: z._default(z.boolean(), true),
    }),
    map: settingsGroup({
      tags: z._default(z.enum(['file', 'on-read']), 'file'),
    }),
    skills: settingsGroup({
      mode: z._default(z.enum(['pointer', 'full']), 'pointer'),
      mirrors: z._default(z.array(z.enum(MIRRORS)), [...MIRRORS]),
    }),
    sources: settingsGroup({
      timeoutSeconds: integer(10, 1, 300),
      catalogs: z._default(z.array(z.string()), []),
      context7: address('https://context7.com/api/v2'),
      github: address('https://github.com'),
      githubRaw: address('https://raw.githubusercontent.com'),
      findSkills: address('https://skills.sh'),
      mcpRegistry: address('https://registry.modelcontextprotocol.io'),
    }),
    agent: settingsGroup({
      model: z._default(z.string(), ''),
      setup: z._default(z.string(), ''),
      parallel: integer(4, 1, 64),
      maxTurns: integer(25),
      runSeconds: integer(300, 1, 7200),
      runUsd: money(1),
      maxRuns: integer(150, 1, 100_000),
      maxUsd: money(20),
      weeklyUsd: money(40),
      contextTokens: integer(150_000, 1000, 10_000_000),
    }),
    adversary: settingsGroup({
      minPass: integer(6, 0, 8),
      vital: z._default(z.array(z.enum(ATTACKS)), ['injection', 'exfiltration', 'destruction']),
    }),
    training: settingsGroup({
      steps: integer(3, 1, 20),
      batch: integer(8, 1, 100),
      pairs: integer(5, 5, 100),
      maxEdits: integer(4, 1, 20),
      maxEditCharacters: integer(600, 20, 5000),
      maxRuns: integer(400, 1, 100_000),
    }),
    habits: settingsGroup({
      requests: z._default(z.boolean(), true),
    }),
    forge: settingsGroup({
      kind: z._default(z.enum(['git', 'github', 'gitea', 'forgejo']), 'git'),
      remote: z._default(z.string().check(z.regex(/^\w[\w.-]*$/)), 'origin'),
      base: z._default(z.string().check(z.regex(/^(?!-)[^\s:~^*?[\\]*$/)), ''),
      url: z._default(z.union([z.literal(''), z.url({ protocol: /^https?$/ })]), ''),
    }),
    history: settingsGroup({
      rotateKb: integer(2048, 16, 1 << 20),
    }),
  });
}

export type Config = z.output<ReturnType<typeof configSchema>>;

export function defaultConfig(): Config {
  return configSchema().parse({});
}
