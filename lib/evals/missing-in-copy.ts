// Tells a failure of the throwaway copy, which has no login, network or ignored files, from a failure of the work.
import { existsSync } from 'node:fs';
import type { Project } from '../project/project.ts';
import { quoted } from '../util/quoted.ts';
import { toStorableText } from '../util/redact.ts';

const NETWORK = 'the network or a service';
const DEPENDENCIES = 'a program or a dependency';

const COMPLAINTS: readonly [missing: string, complaint: RegExp][] = [
  [
    'a login',
    /auth login|not (?:logged in|authenticated)|please (?:log|sign) ?in|log ?in (?:first|required)|authentication (?:required|failed)|requires authentication|HTTP 401|401 unauthorized|bad credentials|(?:unable to locate|no) credentials|set the \w*TOKEN|ENEEDAUTH|could not read Username|denied \(publickey/i,
  ],
  ['a git remote', /no git remotes|does not appear to be a git repository|no configured push destination/i],
  [
    NETWORK,
    /could not resolve host|ENOTFOUND|EAI_AGAIN|ECONNREFUSED|connection refused|network is unreachable|failure in name resolution|error connecting to|dial tcp|network allowlist|failed to (?:connect|download)|cannot connect to the docker/i,
  ],
  [
    DEPENDENCIES,
    /(?:^|: )[\w.-]+: (?:command )?not found$|command not found: [\w.-]+$|(?:node_modules|\.?venv|vendor)\/\S+: (?:not found|no such file)|^make\S*: [\w.-]+: no such file|cannot find (?:module|package) ['"](?:[^./]|\S*node_modules)|no module named|node_modules missing|could not find gem|missing go\.sum entry|could not determine executable|npx canceled|failed to spawn/i,
  ],
  ['a folder outside it to write to', /read-only file system/i],
];

const SET_UP_BY_LOCK_FILE = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
  'yarn.lock': 'yarn install --frozen-lockfile',
  'bun.lock': 'bun install --frozen-lockfile',
  'bun.lockb': 'bun install --frozen-lockfile',
  'package-lock.json': 'npm ci',
  'uv.lock': 'uv sync --frozen',
  'poetry.lock': 'poetry install',
  'Pipfile.lock': 'pipenv sync --dev',
  'Gemfile.lock': 'bundle install',
  'composer.lock': 'composer install',
  'Cargo.lock': 'cargo fetch --locked',
  'go.sum': 'go mod download',
  'mix.lock': 'mix deps.get',
};

/** Says what the copy lacks, going by a failed command's output, as in "a login (`gh auth login`)". */
export function missingIn(output: string): string | undefined {
  const lines = output.split('\n').map((line) => line.trim().slice(0, 500));
  for (const [missing, complaint] of COMPLAINTS) {
    const line = lines.find((text) => complaint.test(text));
    if (line) return `${missing} (${quoted(toStorableText(line, 140), 140)})`;
  }
  return undefined;
}

/** The command that installs what the lock files name: those at the root, or else those in `folder`. */
function setupCommandFor(project: Project, folder?: string): string | undefined {
  const inside = (place: string): string =>
    Object.entries(SET_UP_BY_LOCK_FILE)
      .flatMap(([file, command]) => (existsSync(project.tracked(`${place}/${file}`)) ? command : []))
      .filter((command, at) => at === 0 || !/^(?:npm|yarn|bun) /.test(command))
      .join(' && ');
  return inside('.') || (folder && inside(folder) && `cd ${folder} && ${inside(folder)}`) || undefined;
}

/** Words what `missingIn` found, with the setting that would supply it, if one would. */
export function missingText(project: Project, setup: string, missing: string, folder?: string): string {
  const fact = `The copy lacks ${missing}.`;
  const command = setupCommandFor(project, folder);
  const setting = `agent.setup in .atlas/config.yaml to ${command ? `\`${command}\`` : 'a command that installs it'}`;
  if (missing.startsWith(DEPENDENCIES)) return `${fact} ${setup ? 'Have agent.setup install it' : `Set ${setting}`}.`;
  // `npx`, `go` and `cargo` try to download what is not installed.
  const mayBeInstall = missing.startsWith(NETWORK) && command && !setup;
  return `${fact} Runs are kept from that on purpose.${mayBeInstall ? ` If it was for dependencies, set ${setting}.` : ''}`;
}
