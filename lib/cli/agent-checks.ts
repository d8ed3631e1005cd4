// `atlas doctor --agent`: whether runs can be made here.

import { dollars } from '../evals/budget.ts';
import { HaltError } from '../evals/halt.ts';
import type { RunJob, RunPool } from '../evals/run-pool.ts';
import { sandboxProblem } from '../evals/sandbox.ts';
import type { HealthCheck, HealthResult } from '../install/health-check.ts';
import { UserError } from '../util/errors.ts';
import { anyProject } from './current-project.ts';
import { type SpendOptions, spend } from './spending.ts';

const LOGIN_PROBE: RunJob<null> = {
  key: [],
  isProbe: true,
  task: { prompt: 'Answer with the one word: ready', tools: [] },
  grade: () => null,
};

export async function agentChecks(options: SpendOptions): Promise<HealthCheck[]> {
  const problem = await sandboxProblem();
  return [
    { name: 'sandbox', result: problem ? 'fail' : 'ok', detail: problem ?? 'The sandbox starts.' },
    { name: 'agent', ...(await tryLogin(options)) },
  ];
}

async function tryLogin(options: SpendOptions): Promise<HealthResult> {
  const spending = { plan: () => 'one small call, with no tools', work: probeLogin, runsCommands: false };
  try {
    const checked = await spend(await anyProject(), { ...options, maxRuns: 1 }, spending);
    return checked ?? { result: 'warn', detail: 'The login was not tried.' };
  } catch (error) {
    if (!(error instanceof UserError) || (error instanceof HaltError && error.why === 'interrupted')) throw error;
    return { result: 'fail', detail: error.message };
  }
}

async function probeLogin(pool: RunPool): Promise<HealthResult> {
  const { crash, isBusy } = await pool.run(LOGIN_PROBE);
  if (isBusy) return { result: 'warn', detail: `The model is busy (${crash}). Try again in a minute.` };
  return crash === undefined
    ? { result: 'ok', detail: `The model answered an isolated call, for ${dollars(pool.budget.usd)}.` }
    : { result: 'fail', detail: `The call failed: ${crash} See whether \`claude -p hello\` works.` };
}
