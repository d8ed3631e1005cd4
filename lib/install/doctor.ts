import { join } from 'node:path';
import { marketplaceFolder } from '../hosts/claude-code/marketplace-install.ts';
import {
  HOOK_BUNDLE,
  hookSwitchedOff,
  LAUNCHER,
  PLUGIN_NAME,
  PROJECT_COPY,
  PROJECT_SETTINGS,
  pluginFolder,
} from '../hosts/claude-code/settings.ts';
import { Ledger } from '../pain/ledger/ledger.ts';
import { readConfig } from '../project/config/read.ts';
import { defaultConfig } from '../project/config/schema.ts';
import { type FaultGroup, recentFaults } from '../project/fault-reports.ts';
import { lastBeat } from '../project/heartbeat.ts';
import { isSwitchedOff } from '../project/off-switch.ts';
import type { Project } from '../project/project.ts';
import { checkMap } from '../remedies/map/staleness.ts';
import { CONFLICT_ADVICE } from '../remedies/rules/methodology.ts';
import { RULE_FORM } from '../remedies/rules/rule.ts';
import { methodologyPath, readMethodology } from '../remedies/rules/rule-index.ts';
import { parseTickets } from '../remedies/tickets/plan.ts';
import { readPlan } from '../remedies/tickets/ticket-desk.ts';
import { readBytes, statOf } from '../storage/files.ts';
import { errorMessage } from '../util/errors.ts';
import { packageRoot } from '../util/package.ts';
import { plural } from '../util/text.ts';
import { DAY_MS } from '../util/time.ts';
import { hasTemplateHooks, pluginHooks, registeredHooks } from './copies.ts';
import type { Check, Finding } from './health-check.ts';
import { tryHooks } from './hook-trial.ts';
import { checkJob } from './schedule/check-job.ts';
import { listingWarnings } from './skill-listing.ts';
import { storageWarnings, unwritablePaths } from './storage-checks.ts';

/** What a desktop app or a launcher has, with no shell profile run. */
const MINIMAL_PATH = '/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin';

export interface Diagnosis {
  /** `quiet` hooks fire and have found no pain; `active` ones have. */
  state: 'not-installed' | 'failing' | 'paused' | 'never-fired' | 'quiet' | 'active';
  lastHook: string | null;
  checks: Check[];
  faults: FaultGroup[];
}

const ok = (detail: string): Finding => ({ result: 'ok', detail });
const warn = (detail: string): Finding => ({ result: 'warn', detail });
const fail = (detail: string): Finding => ({ result: 'fail', detail });

/** `further` are checks that the caller has made, which count like the rest. */
export async function diagnose(project: Project, now: Date, further: readonly Check[] = []): Promise<Diagnosis> {
  if (!project.takesPart()) {
    return {
      state: 'not-installed',
      lastHook: null,
      faults: [],
      checks: [{ name: 'project', ...fail('This project does not take part. Run `atlas init`.') }, ...further],
    };
  }
  const checks: Check[] = [];
  const check = async (name: string, run: () => Finding[] | Promise<Finding[]>): Promise<void> => {
    const findings = await Promise.resolve()
      .then(run)
      .catch((error) => [fail(errorMessage(error))]);
    checks.push(...findings.map((finding) => ({ name, ...finding })));
  };
  let config = defaultConfig();
  let pains = 0;

  await check('hooks', () => checkHooks(project));
  await check('settings', async () => {
    config = await readConfig(project);
    return [ok('The project settings are valid.')];
  });
  await check('storage', () => checkStorage(project));
  await check('ledger', async () => {
    const { unreadable, pains: all } = await new Ledger(project, config.tickets).readAll();
    pains = all.length;
    return [
      unreadable > 0
        ? warn(`${plural(unreadable, 'line')} torn, damaged or from a later version. The rest is in use.`)
        : ok(`${plural(pains, 'pain')} recorded.`),
    ];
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
  await check('schedule', () => checkJob(project, now));

  checks.push(...further);

  const faults = recentFaults(project, now);
  const lastHook = lastBeat(project)?.toISOString() ?? null;
  const isFailing =
    checks.some(({ result }) => result === 'fail') ||
    faults.some(({ lastAt }) => now.getTime() - Date.parse(lastAt) < DAY_MS);
  const working = !lastHook ? 'never-fired' : pains > 0 ? 'active' : 'quiet';
  return {
    state: isFailing ? 'failing' : project.participation() === 'paused' ? 'paused' : working,
    lastHook,
    checks,
    faults,
  };
}

function checkHooks(project: Project): Finding[] {
  const { root } = project.checkout;
  const { plugin, settings } = registeredHooks(root);
  const market = marketplaceFolder(root);
  const leaveMarket = `\`claude plugin marketplace remove ${PLUGIN_NAME}\`, then \`atlas init\``;
  if (market && !statOf(join(market, LAUNCHER)))
    return [fail(`The marketplace plugin in ${market} is gone or was never built. Run ${leaveMarket}.`)];
  const installs = [
    ...(market
      ? [{ name: 'marketplace plugin', hooks: pluginHooks(market), folder: market, repair: leaveMarket }]
      : []),
    { name: 'plugin', hooks: plugin, folder: pluginFolder(), repair: '`atlas init`' },
  ].filter(({ hooks }) => hooks.length > 0);
  const registrations = installs.length + Number(settings.length > 0);
  if (registrations === 0) return [fail('No hooks are registered. Run `atlas init`.')];

  const findings = installs.flatMap(({ name, hooks, folder, repair }): Finding[] => {
    const forCalls = hooks.filter(({ event }) => event === 'PostToolUse');
    const folders = { plugin: folder, project: root };
    const isSameBuild = isAsShipped(folder, LAUNCHER);
    const problem =
      forCalls.length === 0
        ? 'it is not registered for tool calls'
        : (tryHooks(hooks, folders) ?? (isSameBuild ? damagedBundle(folder) : undefined));
    if (problem) return [fail(`The hook of the ${name} does not work: ${problem}. Run ${repair} to repair it.`)];
    const needsProfile = name === 'plugin' && process.platform !== 'win32' && tryHooks(forCalls, folders, MINIMAL_PATH);
    return [
      ok(`The hook of the ${name} ran each of its jobs, and recorded a test search in a scratch folder.`),
      ...(isSameBuild ? [] : [warn(`The ${name} is another build than this command. Run ${repair} to match them.`)]),
      ...(needsProfile
        ? [
            warn(
              'Node is only on the PATH of your shell. If you start Claude Code another way, run `atlas init --pin-node`.',
            ),
          ]
        : []),
    ];
  });
  const switchedOff = hookSwitchedOff(root);
  return [
    ...findings,
    ...(settings.length > 0 ? checkProjectCopy(root) : []),
    ...(registrations > 1
      ? [
          warn(
            'Hooks are registered twice, which costs two processes for each event. If one is version 0.1, the agent may also be told things twice.',
          ),
        ]
      : []),
    ...(switchedOff ? [fail(`Claude Code will not run them: ${switchedOff}.`)] : []),
    ...(isSwitchedOff()
      ? [warn('ATLAS_OFF is set, which silences the hooks of sessions started from this shell.')]
      : []),
  ];
}

/** A clone chooses this code and the command that starts it, so neither is run. Both are compared with our own. */
function checkProjectCopy(root: string): Finding[] {
  const copy = join(root, PROJECT_COPY);
  const repair = 'Run `atlas init --settings`';
  const broken = (problem: string): Finding[] => [
    fail(`The hook of the project's copy does not work: ${problem}. ${repair} to repair it.`),
  ];
  if (!registeredHooks(root).settings.some(({ event }) => event === 'PostToolUse'))
    return broken('it is not registered for tool calls');
  if (!statOf(join(copy, LAUNCHER))) return broken(`${LAUNCHER} is missing`);
  if (!isAsShipped(copy, LAUNCHER))
    return [
      warn(`The project's copy is another build than this command, so it was not tried. ${repair} to match them.`),
    ];
  const problem = damagedBundle(copy) ?? tryHooks(pluginHooks(packageRoot()), { plugin: packageRoot(), project: root });
  if (problem) return broken(problem);
  return [
    ok(
      "The project's copy is this build, whose hook ran each of its jobs and recorded a test search in a scratch folder.",
    ),
    ...(hasTemplateHooks(root)
      ? []
      : [warn(`Its hooks in ${PROJECT_SETTINGS} were edited, and were not tried as written.`)]),
  ];
}

function isAsShipped(copy: string, path: string): boolean {
  const textIn = (folder: string): string => String(readBytes(join(folder, path))).trim();
  return textIn(copy) === textIn(packageRoot());
}

/** Finds what a trial cannot: damage to code that hooks seldom reach. */
function damagedBundle(copy: string): string | undefined {
  return isAsShipped(copy, HOOK_BUNDLE) ? undefined : `${HOOK_BUNDLE} is missing or damaged`;
}

function checkStorage(project: Project): Finding[] {
  const blocked = unwritablePaths(project);
  return [
    blocked.length > 0
      ? fail(`Cannot write to ${blocked.join(', ')}: read-only. Nothing is recorded until that is fixed.`)
      : ok('The private files can be written.'),
    ...storageWarnings(project).map(warn),
  ];
}
