// What a run must not get at: credentials, and the cases and skills that it is tested on.
import { join } from 'node:path';
import { statOf } from '../base/files.ts';
import { atlasHome, homeFolder, type Project } from '../base/project.ts';
import { hostSecrets } from '../host/headless.ts';
import { MIRRORS } from '../library/mirrors/sync.ts';

const IN_HOME = `
  .ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pypirc .git-credentials .pgpass .cargo/credentials.toml .codex
  .config/gh .config/gcloud .config/anthropic .config/tea .password-store .local/share/keyrings Library/Keychains`;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|_DSN$|^ANTHROPIC_CUSTOM_HEADERS$/i;

export function unreadablePaths(project: Project): string[] {
  const inProject = ['.atlas', '.git', '.env', '.env.local', project.skillStore(), ...Object.values(MIRRORS)];
  const paths = [
    ...IN_HOME.trim()
      .split(/\s+/)
      .map((path) => join(homeFolder(), path)),
    ...hostSecrets(),
    atlasHome(),
    ...inProject.flatMap((path) => [project.tracked(path), project.shared(path)]),
  ];
  return [...new Set(paths)].filter((path) => statOf(path));
}

export function secretVariables(env: NodeJS.ProcessEnv): string[] {
  const holdsLogin = (name: string): boolean => /:\/\/[^/\s]+:[^/\s]+@/.test(env[name] ?? '') && !/_proxy$/i.test(name);
  return Object.keys(env).filter((name) => /^[A-Za-z_]\w*$/.test(name) && (SECRET_NAME.test(name) || holdsLogin(name)));
}

export function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const secrets = secretVariables(env);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !secrets.includes(name)));
}
