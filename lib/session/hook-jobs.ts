// The code for each job that a hook can be started for. It is imported on demand, so a hook sets up only its own.
import type { HookJob, HookReply } from '../hosts/host.ts';
import type { HookContext } from './hook-context.ts';

export const HOOK_JOBS: Record<HookJob, (context: HookContext) => Promise<HookReply>> = {
  async record(context) {
    const { readActivity, approving, remembering } = context.input;
    const activity = readActivity ? await readActivity() : context.input.activity;
    if (readActivity && !activity) return leaveToCatchUp(context);
    const reply = activity ? await (await import('./respond.ts')).respond(context, activity) : {};
    if (remembering !== undefined && context.isFirstDelivery('remember'))
      return (await import('./typed-rule.ts')).rememberTyped(context, remembering);
    if (approving === undefined || !context.isFirstDelivery('approve')) return reply;
    return (await import('./typed-approval.ts')).answerApproval(context, approving);
  },
  async map(context) {
    const { activity } = context.input;
    return activity ? (await import('./respond.ts')).respondForMap(context, activity) : {};
  },
  'session-start': async (context) => (await import('./session-start.ts')).startSession(context),
  'subagent-start': async (context) => (await import('./session-start.ts')).startSubagent(context),
  'catch-up': (context) => catchUpOnce(context, 'catchUpOthers'),
  'session-end': (context) => catchUpOnce(context, 'catchUpEnded'),
};

/** A call whose result is not known yet is not guessed at. It may still have changed a source of the map. */
async function leaveToCatchUp(context: HookContext): Promise<HookReply> {
  context.noteSession();
  await context.updateMap();
  return {};
}

async function catchUpOnce(context: HookContext, which: 'catchUpOthers' | 'catchUpEnded'): Promise<HookReply> {
  if (context.isFirstDelivery(`catch up ${context.input.event}`)) await (await import('./catch-up.ts'))[which](context);
  return {};
}
