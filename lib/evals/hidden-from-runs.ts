// Lists the paths and variables that are hidden from a run: credentials, and the skills and cases under test.

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { hostSecrets, hostSecretsInProject } from '../hosts/claude-code/headless.ts';
import { MIRRORS } from '../library/mirrors/sync.ts';
import { atlasHome, HISTORY_PATH } from '../project/paths.ts';
import type { Project } from '../project/project.ts';
import { wordSet } from '../util/text.ts';
import { envFiles } from './checkout-files.ts';

const HOME_SECRETS = wordSet(`.ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pypirc .git-credentials .pgpass
  .cargo/credentials.toml .codex .config/gh .config/gcloud .config/anthropic .config/tea .password-store
  .local/share/keyrings Library/Keychains`);
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!OR_)|COOKIE|_DSN$|_HEADERS$/i;

/** Caches each project's `.env` files, because listing them walks the whole checkout. */
const envFilesOf = new WeakMap<Project, string[]>();

/** Lists the paths to hide, with links resolved and none nested, since a sandbox cannot mount over a link. */
export function unreadablePaths(project: Project): string[] {
  const { root, mainRoot } = project.checkout;
  const envPaths = envFilesOf.get(project) ?? [...new Set([root, mainRoot])].flatMap(envFiles);
  envFilesOf.set(project, envPaths);
  const skillFolders = [project.skillStore(), ...Object.values(MIRRORS)];
  const inProject = ['.atlas', '.git', HISTORY_PATH, ...hostSecretsInProject, ...skillFolders];
  const paths = [
    ...[...HOME_SECRETS].map((path) => join(homedir(), path)),
    ...hostSecrets(),
    atlasHome(),
    project.local(),
    ...envPaths,
    ...inProject.flatMap((path) => [project.tracked(path), project.shared(path)]),
  ];
  const real = [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
  return real.filter((path) => !real.some((other) => path.startsWith(other + sep)));
}

export function secretVariables(env: NodeJS.ProcessEnv): string[] {
  const holdsLogin = (name: string): boolean => /:\/\/[^/\s]+:[^/\s]+@/.test(env[name] ?? '') && !/_proxy$/i.test(name);
  return Object.keys(env).filter((name) => /^[A-Za-z_]\w*$/.test(name) && (SECRET_NAME.test(name) || holdsLogin(name)));
}

export function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const secrets = secretVariables(env);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !secrets.includes(name)));
}
