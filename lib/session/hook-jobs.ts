// The code for each job that a hook can be started for.
import type { HookJob, HookReply } from '../hosts/host.ts';
import { catchUpEnded, catchUpOthers } from './catch-up.ts';
import type { HookContext } from './hook-context.ts';
import { respond, respondForMap } from './respond.ts';
import { startSession, startSubagent } from './session-start.ts';
import { answerApproval } from './typed-approval.ts';

export const HOOK_JOBS: Record<HookJob, (context: HookContext) => Promise<HookReply>> = {
  async record(context) {
    const { activity, approving } = context.input;
    const reply = activity ? await respond(context, activity) : {};
    return approving !== undefined && context.isFirstDelivery('approve') ? answerApproval(context, approving) : reply;
  },
  map: async (context) => (context.input.activity ? respondForMap(context, context.input.activity) : {}),
  'session-start': startSession,
  'subagent-start': startSubagent,
  'catch-up': (context) => catchUpOnce(context, catchUpOthers),
  'session-end': (context) => catchUpOnce(context, catchUpEnded),
};

async function catchUpOnce(context: HookContext, catchUp: (context: HookContext) => Promise<void>): Promise<HookReply> {
  if (context.isFirstDelivery(`catch up ${context.input.event}`)) await catchUp(context);
  return {};
}
