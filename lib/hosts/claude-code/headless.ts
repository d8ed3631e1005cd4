// Builds the command line and settings for `claude -p`, and parses its output. A run keeps the user's login and
// their privacy and gateway settings, but none of their hooks, memory or plugins.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import * as z from 'zod/mini';
import { type Fields, fieldsOf, parseJson, stringOf } from '../../util/json.ts';
import { wordSet } from '../../util/text.ts';
import { type Refusal, refusalIn } from './api-errors.ts';
import { hostConfigFolder } from './environment.ts';
import { readSettings } from './settings.ts';
import { skillName } from './tool-input.ts';

export const HOST_PROGRAM = 'claude';
export const HOST_PACKAGE = '@anthropic-ai/claude-code';
/** The variables that can log in a machine with no browser. One of them is enough. */
export const LOGIN_SECRETS = ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'];
/** Matches the variables that a session sets for its child processes. A run must not inherit them. */
const SESSION_VARIABLES =
  /^(?:CLAUDECODE|CLAUDE_(?:PROJECT_DIR|PLUGIN_\w+|ENV_FILE|CODE_(?:ENTRYPOINT|SESSION_ID|SSE_PORT|CHILD_SESSION|MESSAGING_\w+)))$/;
export const LOGIN_VARIABLES =
  /^(?:ANTHROPIC_|CLAUDE_CODE_(?:USE_|OAUTH_|CLIENT_|SKIP_\w+_AUTH)|AWS_|CLOUD_ML_|VERTEX_|GOOGLE_|GCLOUD_|AZURE_|NODE_EXTRA_CA_CERTS$|(?:HTTPS?|NO)_PROXY$)/i;
/** Matches the opt-outs, and the variables for proxies and certificates, that are no part of a login. */
export const CONNECTION_VARIABLES =
  /^(?:DO_NOT_TRACK|DISABLE_(?:TELEMETRY|ERROR_REPORTING)|CLAUDE_CODE_(?:DISABLE_(?:NONESSENTIAL_TRAFFIC|EXPERIMENTAL_BETAS)|CERT_STORE)|ALL_PROXY|SSL_CERT_\w+|\w+_CA_BUNDLE|NODE_(?:TLS|USE)_\w+)$/i;
/** Matches the host's own variables by family, so that one which it gains later is kept too. */
const HOST_VARIABLES = /^(?:CLAUDE_(?!CONFIG_DIR$)|DISABLE_|ENABLE_|API_|OTEL_|CLOUDSDK_|MAX_THINKING_TOKENS$)/i;
/** Matches the variables that would change which skills a run gets, or have it wait for a quota to come back. */
const UNWANTED_VARIABLES = /^CLAUDE_CODE_(?:PLUGIN_|SYNC_|RETRY_WATCHDOG|(?:SIMPLE|SAFE_MODE)$)/i;
/** The keys of the user's settings that say how to reach the model, and what else may be sent. */
const CONNECTION_SETTINGS = wordSet(`apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh proxyAuthHelper
  otelHeadersHelper forceLoginMethod forceLoginOrgUUID modelOverrides skipWebFetchPreflight feedbackSurveyRate`);
/** How often the host repeats a failed request, which takes it about 15 seconds and keeps the turns paid for. */
const REQUEST_RETRIES = 5;
/** The host's sandbox lets every session write in these, if they exist. */
const COMMON_TEMPORARY_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];

interface RunRestrictions {
  /** Absolute paths that neither a command nor a tool may read. */
  unreadable: string[];
  /** The folders that hold every run's files. Only this run's `own` paths in them can be read. */
  shared: { folders: string[]; own: string[] };
  /** Environment variables that are hidden from commands. */
  secretVariables: string[];
  /** Whether the agent may run shell commands. If not, a skill's inline commands are refused too. */
  commands: boolean;
  sandbox: boolean;
}

interface HeadlessOptions {
  settingsFile: string;
  pluginFolder?: string;
  tools: readonly string[];
  model?: string;
  maxTurns: number;
  maxUsd: number;
  /** A file, since a project's instructions can be longer than one argument may be. */
  appendedPromptFile?: string;
  schema?: object;
}

function userSettings(): Fields {
  return readSettings(join(hostConfigFolder(), 'settings.json'));
}

/** The paths of the user's login and sessions. The whole folder is not listed, as Bash needs its shell snapshots. */
export function hostSecrets(): string[] {
  const own = ['.credentials.json', '.claude.json', 'settings.json', 'projects', 'history.jsonl', 'backups', 'skills'];
  return [join(homedir(), '.claude.json'), ...own.map((name) => join(hostConfigFolder(), name))];
}

/** A project's settings files, relative to the checkout. Their `env` may hold a key. */
export const hostSecretsInProject = ['.claude/settings.json', '.claude/settings.local.json'];

/** Whether the host gives this file of rules to every session. One with `paths` is loaded only for those. */
export function isStandingRule(path: string, text: string): boolean {
  return path.startsWith('.claude/rules/') && !/^\ufeff?---\r?\n(?:(?!---).*\r?\n)*?paths:/.test(text);
}

/** Whether an instruction file in the checkout is one person's, and so differs between clones. */
export function isPersonalInstructions(path: string): boolean {
  return path === 'CLAUDE.local.md';
}

export function usualModel(): string | undefined {
  return headlessEnvironment().ANTHROPIC_MODEL || stringOf(userSettings().model);
}

/**
 * The environment of a run: ours, and the host's variables from the user's settings. A project's settings are never
 * read. The host retries a refused login too, so its retries are off until the login is known to work.
 */
export function headlessEnvironment(isLoginProven = false): NodeJS.ProcessEnv {
  const fromSettings = Object.entries(fieldsOf(userSettings().env) ?? {})
    .filter(([name]) => [LOGIN_VARIABLES, CONNECTION_VARIABLES, HOST_VARIABLES].some((kept) => kept.test(name)))
    .map(([name, value]) => [name, String(value)] as const);
  const variables = [...Object.entries(process.env), ...fromSettings];
  return {
    ...Object.fromEntries(
      variables.filter(([name]) => !SESSION_VARIABLES.test(name) && !UNWANTED_VARIABLES.test(name)),
    ),
    ATLAS_OFF: '1',
    CLAUDE_CODE_MAX_RETRIES: String(isLoginProven ? REQUEST_RETRIES : 0),
    DISABLE_AUTOUPDATER: '1',
  };
}

function connectionSettings(): Fields {
  return Object.fromEntries(Object.entries(userSettings()).filter(([key]) => CONNECTION_SETTINGS.has(key)));
}

/**
 * Builds a run's settings. Bash is allowed here, beside its sandbox, and not by a flag: the host silently ignores
 * settings that it cannot validate, and must then lose both.
 */
export function headlessSettings(restrictions: RunRestrictions, pluginFolder: string): Fields {
  const { unreadable, shared, secretVariables, commands, sandbox } = restrictions;
  const rulePath = (path: string): string =>
    `/${path.replace(/^([A-Za-z]):/, (_, drive) => `/${drive.toLowerCase()}`).replaceAll('\\', '/')}`;
  const holdsOwnPath = (folder: string): boolean => shared.own.some((path) => path.startsWith(folder + sep));
  const sandboxSettings = {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    filesystem: {
      denyRead: [...new Set([...unreadable, ...shared.folders])],
      allowRead: shared.own,
      denyWrite: COMMON_TEMPORARY_FOLDERS.filter((folder) => existsSync(folder) && !holdsOwnPath(folder)),
    },
    // On Linux, each command has a loopback of its own without this.
    network: process.platform === 'darwin' ? { allowLocalBinding: true } : undefined,
    credentials: { envVars: secretVariables.map((name) => ({ name, mode: 'deny' })) },
  };
  return {
    ...connectionSettings(),
    autoMemoryEnabled: false,
    disableBundledSkills: true,
    disableAllHooks: true,
    disableSkillShellExecution: !commands,
    permissions: {
      allow: [...(commands ? ['Bash'] : []), 'Skill', `Read(${rulePath(pluginFolder)}/**)`],
      // A rule that denies beats one that allows. With neither, a tool's read outside the copy is refused all the same.
      deny: unreadable
        .filter((path) => !holdsOwnPath(path))
        .flatMap((path) => [`Read(${rulePath(path)})`, `Read(${rulePath(path)}/**)`]),
    },
    sandbox: commands && sandbox ? sandboxSettings : undefined,
  };
}

/** The arguments of `claude` for one run. The prompt is not among them: it goes on standard input. */
export function headlessArguments(options: HeadlessOptions): string[] {
  const { settingsFile, pluginFolder, tools, model, maxTurns, maxUsd, appendedPromptFile, schema } = options;
  const optional = (flag: string, value: string | undefined): string[] => (value ? [`${flag}=${value}`] : []);
  return [
    ...['-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
    ...['--setting-sources', '', '--strict-mcp-config', '--settings', settingsFile],
    ...['--permission-mode', 'acceptEdits', '--tools', tools.join(',')],
    ...['--max-turns', String(maxTurns), '--max-budget-usd', String(maxUsd)],
    ...optional('--plugin-dir', pluginFolder),
    ...optional('--model', model),
    ...optional('--append-system-prompt-file', appendedPromptFile),
    ...optional('--json-schema', schema && JSON.stringify(schema)),
  ];
}

/** Placeholder files that the sandbox makes in the working folder. Unless git ignores them, `git add -A` fails. */
export const SANDBOX_PLACEHOLDERS =
  '.bash_profile .bashrc .claude .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc'.split(
    ' ',
  );

export const PLUGIN_MANIFEST = { path: '.claude-plugin/plugin.json', text: '{"name": "project"}\n' };

/** Whether the host will use this temporary folder. For one whose sockets' paths get too long, it uses a shared one. */
export function isShortEnoughForHost(folder: string): boolean {
  return process.platform === 'win32' || Buffer.byteLength(`${folder}/claude-${process.getuid?.()}`) <= 44;
}

/** The variables that make the host put its temporary files in this folder. */
export function scratchVariables(folder: string): NodeJS.ProcessEnv {
  return { CLAUDE_CODE_TMPDIR: folder };
}

export function loginArguments(): string[] {
  return ['--setting-sources', '', '--settings', JSON.stringify(connectionSettings()), 'auth', 'status'];
}

/** Says which account pays for runs, from the output of `claude auth status`. Undefined if nobody is logged in. */
export function payerIn(status: string): string | undefined {
  const { loggedIn, authMethod, apiProvider = 'firstParty', apiKeySource } = fieldsOf(parseJson(status)) ?? {};
  if (loggedIn === false) return undefined;
  if (apiProvider !== 'firstParty') return `your ${apiProvider} account`;
  if (apiKeySource) return `an API key (${apiKeySource})`;
  return /claude\.ai|oauth/i.test(String(authMethod))
    ? 'your Claude subscription'
    : 'whatever account Claude Code is logged in to';
}

const count = z.catch(z.number(), 0);
const usageSchema = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});
const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.catch(z.string(), ''),
  errors: z.catch(z.array(z.string()), []),
  api_error_status: count,
  api_error: z.catch(z.string(), ''),
  api_error_code: z.catch(z.string(), ''),
  total_cost_usd: count,
  usage: z.optional(z.unknown()),
  structured_output: z.optional(z.unknown()),
});

interface HeadlessResult {
  /** `capped` means out of turns or money. */
  ending: 'finished' | 'capped' | Refusal | 'error';
  /** The answer, or the error. */
  text: string;
  structured?: unknown;
  costUsd: number;
  tokens: number;
  /** The tokens in the run's largest request. */
  contextTokens: number;
  skillsListed: string[];
}

/** Whether a real model has answered. The host reports a refused request as an answer of `<synthetic>`. */
export function showsModelAnswering(output: string): boolean {
  return linesOf(output).some(
    ({ type, message }) => type === 'assistant' && fieldsOf(message)?.model !== '<synthetic>',
  );
}

function linesOf(output: string): Fields[] {
  return output.split('\n').map((line) => fieldsOf(parseJson(line)) ?? {});
}

function tokensIn(usage: unknown): number {
  return Object.values(usageSchema.safeParse(usage).data ?? {}).reduce((sum, tokens) => sum + tokens, 0);
}

/** Parses the output of a run. Undefined if the host ended without printing a result. */
export function headlessResult(output: string): HeadlessResult | undefined {
  const lines = linesOf(output);
  const { data } = resultSchema.safeParse(lines.findLast(({ type }) => type === 'result'));
  if (!data) return undefined;
  const listed = lines.find(({ subtype }) => subtype === 'init')?.slash_commands;
  const text = data.result || data.errors.join(' ');
  return {
    ending: endingOf(data, text),
    text,
    structured: data.structured_output,
    costUsd: data.total_cost_usd,
    tokens: tokensIn(data.usage),
    contextTokens: lines.reduce((most, { message }) => Math.max(most, tokensIn(fieldsOf(message)?.usage)), 0),
    skillsListed: Array.isArray(listed) ? listed.map((name) => skillName(String(name))) : [],
  };
}

/** Classifies how a run ended. The subtype is not enough, since a refused request has the subtype `success`. */
function endingOf(result: z.output<typeof resultSchema>, text: string): HeadlessResult['ending'] {
  if (!result.is_error) return 'finished';
  if (/^error_max_/.test(result.subtype)) return 'capped';
  return refusalIn(`${text} ${result.api_error} ${result.api_error_code}`, result.api_error_status) ?? 'error';
}

/** Whether the output ends with the host waiting to repeat a request that the service was too busy for. */
export function endsInRetry(output: string): boolean {
  const { subtype, error_status: status } = linesOf(output).findLast(({ type }) => type !== undefined) ?? {};
  return subtype === 'api_retry' && refusalIn('', Number(status)) === 'busy';
}
