// Finds a canary's invocations in a session: one for each turn that loaded the skill, with how that turn went.
import type { Activity, ToolCall } from '../../hosts/activity.ts';
import type { CallEvent } from '../../observe/event.ts';
import { observe } from '../../observe/observe.ts';
import type { CanaryInvocation } from './scorecard.ts';
import { ownCommandFailed, shellStepsOf } from './skill-commands.ts';
import { type Canary, MAIN_FILE, pathEnding } from './store.ts';

export type TimelineEntry = Activity | { type: 'interruption'; at: string };

function loadsCanary({ name }: Canary, { action, result }: ToolCall, event: CallEvent): boolean {
  if (event.opened?.some((path) => path.endsWith(pathEnding(name, MAIN_FILE)))) return true;
  if (action.type !== 'shell') return false;
  // A failed command counts as a load if it printed the skill's folder, since only a later part of it failed.
  if (event.status !== 'ok' && !result.text.includes(pathEnding(name, '').slice(0, -1))) return false;
  return shellStepsOf(action.command).some(({ program, args }) => {
    const words = [program, ...args].join(' ');
    return new RegExp(`^(?:npx )?(?:spiral-)?atlas canary ${name}(?: --file[ =]${MAIN_FILE})?$`).test(words);
  });
}

/** Lists the invocations in a timeline that is sorted by time. The last turn stays open unless the session ended. */
export function invocationsIn(
  canary: Canary,
  timeline: readonly TimelineEntry[],
  root: string,
  hasEnded: boolean,
): CanaryInvocation[] {
  const found: CanaryInvocation[] = [];
  let current: CanaryInvocation | undefined;
  const closeTurn = (outcome: CanaryInvocation['outcome'], evidence?: string): void => {
    if (current?.outcome === 'open') Object.assign(current, { outcome, evidence });
  };
  for (const entry of timeline) {
    if (entry.type === 'interruption') {
      closeTurn('interrupted');
      continue;
    }
    if (!current && !mayLoadCanary(entry)) continue;
    const event = observe(entry, root);
    if (event.type === 'prompt') {
      if (entry.type === 'prompt' && entry.midTurn && !event.correction) continue;
      closeTurn(event.correction ? 'corrected' : 'ok', event.correction);
      current = undefined;
    } else if (event.type === 'call' && entry.type === 'call') {
      if (mayLoadCanary(entry) && loadsCanary(canary, entry, event)) {
        found.push({ id: event.id, session: event.session, at: event.at, outcome: current ? 'repeat' : 'open' });
        current ??= found.at(-1);
      }
      if (ownCommandFailed(canary, entry, event)) closeTurn('command-failed', event.summary);
    }
  }
  if (hasEnded) closeTurn('ok');
  return found;
}

/** A quick first test for a load. The command `atlas canary` and the folder `canaries/` both contain "canar". */
export function mayLoadCanary(activity: Activity): boolean {
  if (activity.type !== 'call') return false;
  const { action } = activity;
  return (action.type === 'shell' ? action.command : action.type === 'read' ? action.path : '').includes('canar');
}
