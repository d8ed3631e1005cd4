// Handles a typed `/atlas remember <text>`. A hook does this, so that the words are the user's own and not the agent's.

import type { HookReply } from '../hosts/host.ts';
import { otherReadersOf } from '../hosts/other-readers.ts';
import { remember, rememberedSentence } from '../remedies/remember.ts';
import { errorCode, errorMessage, UserError } from '../util/errors.ts';
import type { HookContext } from './hook-context.ts';

const PERSONAL = /^--personal(?:\s+|$)|\s+--personal$/;
const QUOTED = /^"([^"]*)"$|^'([^']*)'$|^“([^”]*)”$/;

export async function rememberTyped(context: HookContext, typed: string): Promise<HookReply> {
  const { host, project, config, now, waitMs } = context;
  const tell = (sentence: string): HookReply => ({
    toUser: `spiral-atlas: ${sentence}`,
    toModel: `spiral-atlas: ${sentence}`,
  });
  if (!host.isPersonPresent())
    return tell(
      'nothing was remembered, because this session is not interactive. The user can run `atlas remember` in a terminal.',
    );
  const text = typed.replace(PERSONAL, '').replace(QUOTED, '$1$2$3');
  try {
    const audience = PERSONAL.test(typed) ? 'user' : 'project';
    const written = await remember(project, config, text, audience, now, { waitMs, others: otherReadersOf(project) });
    return tell(rememberedSentence(project, written));
  } catch (error) {
    if (!(error instanceof UserError) && !errorCode(error)) throw error;
    return tell(`nothing was remembered. ${errorMessage(error)}`);
  }
}
