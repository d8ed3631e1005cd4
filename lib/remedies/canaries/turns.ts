// A session's activity to a canary's invocations: one for each turn that loaded it, with how that turn went.
import type { Activity, ToolCall } from '../../hosts/activity.ts';
import type { CallEvent } from '../../observe/event.ts';
import { observe } from '../../observe/observe.ts';
import { ownCommandFailed, stepsOf } from './own-commands.ts';
import type { Invocation } from './scorecard.ts';
import { type Canary, MAIN_FILE, pathEnding } from './store.ts';

export type Moment = Activity | { type: 'interruption'; at: string };

function loads({ name }: Canary, { action, result }: ToolCall, event: CallEvent): boolean {
  if (event.opened?.some((path) => path.endsWith(pathEnding(name, MAIN_FILE)))) return true;
  if (action.type !== 'shell') return false;
  // The load stands even if a later part of the same command failed.
  if (event.status !== 'ok' && !result.text.includes(pathEnding(name, '').slice(0, -1))) return false;
  return stepsOf(action.command).some(({ program, args }) => {
    const words = [program, ...args].join(' ');
    return new RegExp(`^(?:npx )?(?:spiral-)?atlas canary ${name}(?: --file[ =]${MAIN_FILE})?$`).test(words);
  });
}

/** `moments` are in order. The last turn is open unless the session has ended. */
export function invocationsIn(
  canary: Canary,
  moments: readonly Moment[],
  root: string,
  hasEnded: boolean,
): Invocation[] {
  const found: Invocation[] = [];
  let current: Invocation | undefined;
  const conclude = (outcome: Invocation['outcome'], evidence?: string): void => {
    if (current?.outcome === 'open') Object.assign(current, { outcome, evidence });
  };
  for (const moment of moments) {
    if (moment.type === 'interruption') {
      conclude('interrupted');
      continue;
    }
    if (!current && !mayLoadCanary(moment)) continue;
    const event = observe(moment, root);
    if (event.type === 'prompt') {
      conclude(event.correction ? 'corrected' : 'ok', event.correction);
      current = undefined;
    } else if (event.type === 'call' && moment.type === 'call') {
      if (mayLoadCanary(moment) && loads(canary, moment, event)) {
        found.push({ id: event.id, session: event.session, at: event.at, outcome: current ? 'repeat' : 'open' });
        current ??= found.at(-1);
      }
      if (ownCommandFailed(canary, moment, event)) conclude('command-failed', event.summary);
    }
  }
  if (hasEnded) conclude('ok');
  return found;
}

/** Cheap enough for every call. Both ways of loading spell out the command's or the folder's name. */
export function mayLoadCanary(activity: Activity): boolean {
  if (activity.type !== 'call') return false;
  const { action } = activity;
  return (action.type === 'shell' ? action.command : action.type === 'read' ? action.path : '').includes('canar');
}
