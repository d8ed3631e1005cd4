/** The keys are stored, and are the values of `--host`, so they are for good. */
export const HOST_TITLES = { 'claude-code': 'Claude Code', codex: 'Codex' } as const;

export type HostName = keyof typeof HOST_TITLES;

/** The host of any activity or record that names none. */
export const DEFAULT_HOST = 'claude-code' satisfies HostName;

/** Names hosts for people. A record from a later version may name one that we do not know. */
export function hostTitles(hosts: readonly string[], joiner: 'and' | 'or' = 'and'): string {
  const titles = new Map<string, string>(Object.entries(HOST_TITLES));
  return hosts.map((host) => titles.get(host) ?? 'another agent').join(` ${joiner} `);
}
