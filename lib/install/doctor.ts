// Runs the checks of `atlas doctor`.
import { join } from 'node:path';
import { isInHostSandbox } from '../hosts/claude-code/environment.ts';
import { runsAfterCalls } from '../hosts/claude-code/hook-events.ts';
import { marketplaceFolder } from '../hosts/claude-code/marketplace-install.ts';
import {
  HOOK_BUNDLE,
  hookSwitchedOff,
  isEarlierForm,
  LAUNCHER,
  PLUGIN_NAME,
  PROJECT_COPY,
  PROJECT_SETTINGS,
  pluginFolder,
} from '../hosts/claude-code/settings.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { readConfig } from '../project/config/read.ts';
import { defaultConfig } from '../project/config/schema.ts';
import { type FaultGroup, recentFaults } from '../project/diagnostics/faults.ts';
import { lastHeartbeat } from '../project/diagnostics/heartbeat.ts';
import { recentUnreadCalls, unreadCallsText } from '../project/diagnostics/unread-calls.ts';
import { isSwitchedOff } from '../project/off-switch.ts';
import type { Project } from '../project/project.ts';
import { checkMap } from '../remedies/map/staleness.ts';
import { RULE_FORM } from '../remedies/rules/rule.ts';
import { methodologyPath, readMethodology } from '../remedies/rules/rule-index.ts';
import { CONFLICT_ADVICE } from '../remedies/rules/rules-file.ts';
import { parseTickets } from '../remedies/tickets/overnight-plan.ts';
import { readPlan } from '../remedies/tickets/ticket-filer.ts';
import { readBytes, statOf } from '../storage/files.ts';
import { errorMessage } from '../util/errors.ts';
import { packageRoot } from '../util/package.ts';
import { plural } from '../util/text.ts';
import { DAY_MS } from '../util/time.ts';
import { fail, type HealthCheck, type HealthResult, ok, warn } from './health-check.ts';
import { checkManagedSettings, checkVersions } from './machine-checks.ts';
import { hasTemplateHooks, pluginHooks, registeredHooks } from './package-copies.ts';
import { probeHooks } from './probe-hooks.ts';
import { allowWriteAdvice, closedFolders } from './sandbox-advice.ts';
import { checkDailyJob } from './schedule/check-job.ts';
import { listingWarnings } from './skill-listing.ts';
import { storageWarnings, unwritablePaths } from './storage-checks.ts';

/** The PATH of a desktop app, which runs no shell profile. Hooks are tried with it too. */
const MINIMAL_PATH = '/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin';
const LEAVE_MARKETPLACE = `\`claude plugin marketplace remove ${PLUGIN_NAME}\`, then \`atlas init\``;
const REGISTERED_TWICE =
  'Hooks are registered twice, which costs two processes for each event. If one is version 0.1, the agent may also be told things twice.';
const NODE_ONLY_IN_SHELL =
  'Node is only on the PATH of your shell. If you start Claude Code another way, run `atlas init --pin-node`.';
const EARLIER_FORM = `The hooks in ${PROJECT_SETTINGS} are written in an earlier form, which crashes under Copilot CLI. Run \`atlas init --settings\`.`;

export interface DoctorReport {
  /** `quiet` means that hooks run and have found no pain, and `active` that they have found some. */
  state: 'not-installed' | 'failing' | 'paused' | 'never-fired' | 'quiet' | 'active';
  lastHook: string | null;
  checks: HealthCheck[];
  faults: FaultGroup[];
}

/** Checks the install and the project's files. `further` holds the results of checks that the caller made. */
export async function runHealthChecks(
  project: Project,
  now: Date,
  further: readonly HealthCheck[] = [],
): Promise<DoctorReport> {
  if (!project.takesPart()) {
    const checks = [{ name: 'project', ...fail('This project does not take part. Run `atlas init`.') }, ...further];
    return { state: 'not-installed', lastHook: null, faults: [], checks };
  }
  const checks: HealthCheck[] = [];
  const check = async (name: string, run: () => HealthResult[] | Promise<HealthResult[]>): Promise<void> => {
    try {
      checks.push(...(await run()).map((result) => ({ name, ...result })));
    } catch (error) {
      checks.push({ name, ...fail(errorMessage(error)) });
    }
  };
  let config = defaultConfig();
  let pains = 0;

  await check('hooks', () => checkHooks(project));
  await check('versions', checkVersions);
  await check('managed', () => checkManagedSettings(project.checkout.root));
  await check('settings', async () => {
    config = await readConfig(project);
    return [ok('The project settings are valid.')];
  });
  await check('storage', () => checkStorage(project));
  await check('ledger', async () => {
    const { unreadable, pains: all } = await new Ledger(project, config.tickets).readAll();
    pains = all.length;
    if (unreadable === 0) return [ok(`${plural(pains, 'pain')} recorded.`)];
    return [warn(`${plural(unreadable, 'line')} torn, damaged or from a later version. The rest is in use.`)];
  });
  await check('calls', () => {
    const unread = unreadCallsText(recentUnreadCalls(project, now), ' in the last 7 days');
    return unread ? [warn(unread)] : [];
  });
  await check('plan', () =>
    parseTickets(readPlan(project))
      .filter(({ status }) => !status)
      .map(({ number }) => warn(`Ticket #${number} has no Status line with PENDING, IN_PROGRESS, DONE or REJECTED.`)),
  );
  await check('rules', () => {
    const { malformed, conflicts } = readMethodology(project);
    const file = methodologyPath(project);
    return [
      ...conflicts.map((line) => warn(`${file}:${line} ${CONFLICT_ADVICE}`)),
      ...malformed.map((line) => warn(`${file}:${line} does not read "${RULE_FORM}".`)),
    ];
  });
  await check('map', async () => {
    const map = await checkMap(project, { tags: config.map.tags, writes: 'nothing', waitMs: 0 });
    return map?.sections.flatMap(({ problem, line }) => (problem ? warn(`${map.file}:${line}: ${problem}`) : [])) ?? [];
  });
  await check('skills', () => listingWarnings(project).map(warn));
  await check('schedule', () => checkDailyJob(project, now));

  checks.push(...further);

  const faults = recentFaults(project, now);
  const lastHook = lastHeartbeat(project)?.toISOString() ?? null;
  const isFailing =
    checks.some(({ result }) => result === 'fail') ||
    faults.some(({ lastAt }) => now.getTime() - Date.parse(lastAt) < DAY_MS);
  const working = !lastHook ? 'never-fired' : pains > 0 ? 'active' : 'quiet';
  const state = isFailing ? 'failing' : project.participation() === 'paused' ? 'paused' : working;
  return { state, lastHook, checks, faults };
}

function checkHooks(project: Project): HealthResult[] {
  const { root } = project.checkout;
  const { plugin, settings } = registeredHooks(root);
  const market = marketplaceFolder(root);
  if (market && !statOf(join(market, LAUNCHER)))
    return [fail(`The marketplace plugin in ${market} is gone or was never built. Run ${LEAVE_MARKETPLACE}.`)];
  const fromMarket = market ? pluginHooks(market) : [];
  const installs = [fromMarket, plugin, settings].filter((hooks) => hooks.length > 0).length;
  if (installs === 0) return [fail('No hooks are registered. Run `atlas init`.')];

  const results: HealthResult[] = [];
  if (market && fromMarket.length > 0) results.push(...checkPlugin('marketplace plugin', market, root));
  if (plugin.length > 0) results.push(...checkPlugin('plugin', pluginFolder(), root));
  if (settings.length > 0) results.push(...checkProjectCopy(root));
  if (settings.some(isEarlierForm)) results.push(warn(EARLIER_FORM));
  if (installs > 1) results.push(warn(REGISTERED_TWICE));
  const switchedOff = hookSwitchedOff(root);
  if (switchedOff) results.push(fail(`Claude Code will not run them: ${switchedOff}.`));
  if (isSwitchedOff())
    results.push(warn('ATLAS_OFF is set, which silences the hooks of sessions started from this shell.'));
  return results;
}

function checkPlugin(name: 'plugin' | 'marketplace plugin', folder: string, root: string): HealthResult[] {
  const repair = name === 'plugin' ? '`atlas init`' : LEAVE_MARKETPLACE;
  const hooks = pluginHooks(folder);
  const forCalls = hooks.filter(runsAfterCalls);
  const isSameBuild = isAsShipped(folder, LAUNCHER);
  const problem =
    forCalls.length === 0
      ? 'it is not registered for tool calls'
      : (probeHooks(hooks, folder, root) ?? (isSameBuild ? damagedBundle(folder) : undefined));
  if (problem) return [fail(`The hook of the ${name} does not work: ${problem}. Run ${repair} to repair it.`)];
  const results = [ok(`The hook of the ${name} ran each of its jobs, and recorded a test search in a scratch folder.`)];
  if (!isSameBuild) results.push(warn(`The ${name} is another build than this command. Run ${repair} to match them.`));
  if (name === 'plugin' && process.platform !== 'win32' && probeHooks(forCalls, folder, root, MINIMAL_PATH))
    results.push(warn(NODE_ONLY_IN_SHELL));
  return results;
}

/** Checks the project's copy by comparing it with this build. It is never run, since a cloned project is not trusted. */
function checkProjectCopy(root: string): HealthResult[] {
  const copy = join(root, PROJECT_COPY);
  const repair = 'Run `atlas init --settings`';
  const broken = (problem: string): HealthResult[] => [
    fail(`The hook of the project's copy does not work: ${problem}. ${repair} to repair it.`),
  ];
  if (!registeredHooks(root).settings.some(runsAfterCalls)) return broken('it is not registered for tool calls');
  if (!statOf(join(copy, LAUNCHER))) return broken(`${LAUNCHER} is missing`);
  if (!isAsShipped(copy, LAUNCHER))
    return [
      warn(`The project's copy is another build than this command, so it was not tried. ${repair} to match them.`),
    ];
  const problem = damagedBundle(copy) ?? probeHooks(pluginHooks(packageRoot()), packageRoot(), root);
  if (problem) return broken(problem);
  const works = ok(
    "The project's copy is this build, whose hook ran each of its jobs and recorded a test search in a scratch folder.",
  );
  if (hasTemplateHooks(root) || registeredHooks(root).settings.every(isEarlierForm)) return [works];
  return [works, warn(`Its hooks in ${PROJECT_SETTINGS} were edited, and were not tried as written.`)];
}

function isAsShipped(copy: string, path: string): boolean {
  const textIn = (folder: string): string => String(readBytes(join(folder, path))).trim();
  return textIn(copy) === textIn(packageRoot());
}

/** Compares a copy's hook bundle with ours, to find damage in code that the made-up events do not reach. */
function damagedBundle(copy: string): string | undefined {
  return isAsShipped(copy, HOOK_BUNDLE) ? undefined : `${HOOK_BUNDLE} is missing or damaged`;
}

function checkStorage(project: Project): HealthResult[] {
  return [checkWriting(project), ...storageWarnings(project).map(warn)];
}

function checkWriting(project: Project): HealthResult {
  // Hooks run outside the sandbox, so what it closes says nothing about them.
  const blocked = isInHostSandbox() ? closedFolders(project) : unwritablePaths(project);
  if (blocked.length === 0) return ok('The private files can be written.');
  return isInHostSandbox()
    ? warn(
        `Claude Code's sandbox keeps the agent's commands, though not the hooks, from our files. The user can ${allowWriteAdvice(project, blocked)}.`,
      )
    : fail(`Cannot write to ${blocked.join(', ')}: read-only. Nothing is recorded until that is fixed.`);
}
