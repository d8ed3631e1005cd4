// Reads the git host's token from the environment, and keeps it out of messages.
import { UserError } from '../util/errors.ts';
import { REDACTED, toStorableText } from '../util/redact.ts';

export const TOKEN_VARIABLES = {
  github: ['ATLAS_FORGE_TOKEN', 'GITHUB_TOKEN', 'GH_TOKEN'],
  gitea: ['ATLAS_FORGE_TOKEN', 'GITEA_TOKEN', 'FORGEJO_TOKEN'],
  forgejo: ['ATLAS_FORGE_TOKEN', 'FORGEJO_TOKEN', 'GITEA_TOKEN'],
};

export function isTokenVariable(name: string): boolean {
  return Object.values(TOKEN_VARIABLES).flat().includes(name);
}

export interface GitHostToken {
  /** The environment variable that held the token. Messages name this, and never the value. */
  variable: string;
  value: string;
  /** The token encoded for git's `Authorization: Basic` header. */
  basic: string;
}

export function tokenFor(kind: keyof typeof TOKEN_VARIABLES): GitHostToken {
  for (const variable of TOKEN_VARIABLES[kind]) {
    const value = process.env[variable]?.trim();
    if (!value) continue;
    if (/[^!-~]/.test(value)) throw new UserError(`${variable} holds characters that no token has. Set it again.`);
    return { variable, value, basic: Buffer.from(`x-access-token:${value}`).toString('base64') };
  }
  throw new UserError(
    `forge.kind is ${kind}, which needs a token. Set ${TOKEN_VARIABLES[kind].join(' or ')}, or set forge.kind to git.`,
  );
}

/** Removes the token and other secrets from a server's or git's message, and shortens it. */
export function redactToken(text: string, token: GitHostToken | undefined): string {
  return toStorableText(token ? text.replaceAll(token.value, REDACTED).replaceAll(token.basic, REDACTED) : text, 400);
}
