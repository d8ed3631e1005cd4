// Generates workflows for GitHub and Forgejo Actions. Outside text reaches a `run:` script only through variables.
import { stringify } from 'yaml';
import { MAX_SHARDS } from '../../evals/shards.ts';
import { HOST_PACKAGE, LOGIN_SECRETS } from '../../hosts/claude-code/headless.ts';
import { PROJECT_COPY } from '../../hosts/claude-code/settings.ts';
import { LOCAL_PATH } from '../../project/paths.ts';
import { UserError } from '../../util/errors.ts';
import { DUE_HOUR } from './last-run.ts';
import { dailySteps } from './nightly.ts';

export type WorkflowKind = 'github' | 'forgejo';

export interface Workflow {
  /** The workflow's file, relative to the checkout's root. */
  path: string;
  text: string;
}

export const WORKFLOW_HEADER = '# Written by spiral-atlas.';
export const GIT_HOST_SECRET = 'ATLAS_FORGE_TOKEN';
export const COMMITTED_COMMAND = `node ${PROJECT_COPY}/dist/atlas.cjs`;

const expression = (text: string): string => `\${{ ${text} }}`;
const EVEN_AFTER_FAILURE = expression('!cancelled()');
/** Builds a command whose step still passes on exit 1, which is a negative verdict and not a breakdown. */
const ignoringVerdict = (args: string): string => `${COMMITTED_COMMAND} ${args} || test $? -eq 1`;
const GIT_HOST_TOKEN = expression(`secrets.${GIT_HOST_SECRET} || github.token`);
/** Creating a label takes `issues`, even for a pull request. */
const PROPOSING = { contents: 'write', 'pull-requests': 'write', issues: 'write' };
const LOGIN = Object.fromEntries(LOGIN_SECRETS.map((name) => [name, expression(`secrets.${name}`)]));

function proposingVariables(kind: WorkflowKind): object {
  return { ...LOGIN, [kind === 'github' ? 'GITHUB_TOKEN' : 'FORGEJO_TOKEN']: GIT_HOST_TOKEN };
}

/** Returns the `permissions` key for GitHub, and nothing for Forgejo, which does not read it. */
function permissionsKey(kind: WorkflowKind, permissions: Record<string, string>): object {
  return kind === 'github' ? { permissions } : {};
}

function job(kind: WorkflowKind, access: 'read' | 'propose', steps: object[]): object {
  const proposes = access === 'propose';
  // A Forgejo job runs as root. On GitHub we need sudo, and must allow the user namespaces that bubblewrap uses.
  const sudo = kind === 'github' ? 'sudo ' : '';
  const prepare = [
    `${sudo}apt-get update`,
    `${sudo}apt-get install --yes bubblewrap socat`,
    ...(kind === 'github' ? ['sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0'] : []),
    `npm install --global ${HOST_PACKAGE}`,
    // Fails early if atlas was not committed. Node then exits with 1, which a later step would take for a verdict.
    `${COMMITTED_COMMAND} --version`,
    'git config --global user.name spiral-atlas',
    'git config --global user.email spiral-atlas@noreply.invalid',
  ];
  return {
    'runs-on': 'ubuntu-latest',
    'timeout-minutes': 300,
    ...permissionsKey(kind, proposes ? PROPOSING : { contents: 'read' }),
    steps: [
      {
        uses: 'actions/checkout@v4',
        with: proposes ? { 'fetch-depth': 0, token: GIT_HOST_TOKEN } : { 'persist-credentials': false },
      },
      { uses: 'actions/setup-node@v4', with: { 'node-version': 22 } },
      { name: 'Install Claude Code and its sandbox', run: `${prepare.join('\n')}\n` },
      ...steps,
    ],
  };
}

/**
 * Wraps steps in a restore and a save of our state. Each run saves under a new key, since a cache cannot be
 * overwritten, and saves after a failure too, since that run also spent money.
 */
function withStateCache(name: string, steps: object[]): object[] {
  const prefix = `atlas.${name}.`;
  const key = `${prefix}${expression('github.run_id')}-${expression('github.run_attempt')}`;
  // The state is in ~/.atlas. The paths are part of a cache's identity, so the first is needed to find what version 0.1
  // saved.
  const cache = { path: `${LOCAL_PATH}\n~/.atlas\n`, key };
  return [
    { uses: 'actions/cache/restore@v4', with: { ...cache, 'restore-keys': prefix } },
    ...steps,
    { if: expression('always()'), uses: 'actions/cache/save@v4', with: cache },
  ];
}

function workflow(kind: WorkflowKind, name: string, cron: string, jobs: object): Workflow {
  const content = {
    name,
    on: { schedule: [{ cron }], workflow_dispatch: {} },
    ...permissionsKey(kind, {}),
    concurrency: { group: name, 'cancel-in-progress': false },
    jobs,
  };
  const yaml = stringify(content, { lineWidth: 0, aliasDuplicateObjects: false });
  return {
    path: `.${kind}/workflows/${name}.yml`,
    text: `${WORKFLOW_HEADER} It runs the copy that \`atlas init --settings\` put in ${PROJECT_COPY}.\n${yaml}`,
  };
}

export function discoveryWorkflow(kind: WorkflowKind, withEvolve: boolean): Workflow {
  const steps = dailySteps(withEvolve).map((step, at) => ({
    name: `atlas ${step[0]}`,
    ...(at > 0 && { if: EVEN_AFTER_FAILURE }),
    env: proposingVariables(kind),
    run: ignoringVerdict(step.join(' ')),
  }));
  const discover = job(kind, 'propose', withStateCache('discovery', steps));
  return workflow(kind, 'atlas-discovery', `0 ${DUE_HOUR} * * *`, { discover });
}

export function trainingWorkflow(options: { kind: WorkflowKind; skills: string[]; shards: number }): Workflow {
  const { kind, skills, shards } = options;
  if (skills.length === 0) throw new UserError('There is no skill to train. Name at least one.');
  if (!Number.isInteger(shards) || shards < 1 || shards > MAX_SHARDS)
    throw new UserError(`A job matrix takes 1 to ${MAX_SHARDS} shards. Give a number in that range.`);
  // Allows only plain names, because Actions evaluates `${{` anywhere in the file and has no way to quote it.
  const odd = skills.find((skill) => !/^[a-z0-9][a-z0-9-]*$/.test(skill));
  if (odd !== undefined)
    throw new UserError(`${JSON.stringify(odd)} is no skill's name. Use lower-case letters, digits and hyphens.`);
  const jobs = skills.flatMap((skill) => [
    [`eval-${skill}`, evaluationJob(kind, skill, shards)],
    [`train-${skill}`, trainingJob(kind, skill)],
  ]);
  return workflow(kind, 'atlas-training', `0 ${DUE_HOUR + 1} * * 0`, Object.fromEntries(jobs));
}

/** Names the artifact action for a git host. GitHub's own actions refuse to run on Forgejo. */
function artifactAction(kind: WorkflowKind, verb: 'upload' | 'download'): string {
  return `${kind === 'github' ? 'actions' : 'forgejo'}/${verb}-artifact@v4`;
}

/** The folder for shard files. It is outside the checkout, or they would be copied into every run. */
const SHARDS = `${expression('runner.temp')}/shards`;

function evaluationJob(kind: WorkflowKind, skill: string, shards: number): object {
  const shard = expression('matrix.shard');
  const evaluate = ignoringVerdict(`eval "$SKILL" --shard "$SHARD/${shards}" --out "$SHARDS/$SHARD.json" --yes`);
  return {
    strategy: { 'fail-fast': false, matrix: { shard: Array.from({ length: shards }, (_, at) => at + 1) } },
    ...job(kind, 'read', [
      {
        name: 'Evaluate one shard',
        env: { ...LOGIN, SKILL: skill, SHARD: shard, SHARDS },
        run: `mkdir -p "$SHARDS"\n${evaluate}\n`,
      },
      {
        uses: artifactAction(kind, 'upload'),
        with: { name: `${skill}.shard-${shard}`, path: SHARDS, 'if-no-files-found': 'error', 'retention-days': 7 },
      },
    ]),
  };
}

function trainingJob(kind: WorkflowKind, skill: string): object {
  const steps = [
    {
      uses: artifactAction(kind, 'download'),
      with: { pattern: `${skill}.shard-*`, path: SHARDS, 'merge-multiple': true },
    },
    {
      name: 'Merge the shards',
      env: { SKILL: skill, SHARDS },
      run: ignoringVerdict('eval "$SKILL" --merge "$SHARDS"'),
    },
    {
      name: 'Train',
      env: { ...proposingVariables(kind), SKILL: skill },
      run: ignoringVerdict('train "$SKILL" --yes'),
    },
  ];
  return { needs: `eval-${skill}`, ...job(kind, 'propose', withStateCache(`train.${skill}`, steps)) };
}
