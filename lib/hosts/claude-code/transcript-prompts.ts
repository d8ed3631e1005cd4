// Reads what the user typed out of a transcript's lines: prompts, queued prompts and the reasons for refusing a call.
import { type Fields, fieldsOf, stringOf, textBlocks } from '../../util/json.ts';
import { type Activity, type ActivityOrigin, laterPromptId, type ToolCall } from '../activity.ts';
import { promptId, rejectionReason, typedSkillId, typedText } from './prompts.ts';
import { skillName } from './tool-input.ts';

/** The tools with which the agent asks for the user's opinion. */
const ASKING_TOOLS = ['ExitPlanMode', 'EnterPlanMode', 'AskUserQuestion'];

/** Reads the main agent's lines in order, and gives each prompt the id that its hook gave it. */
export class PromptReader {
  /** The running turn's id, and its first typed prompt. A turn that a notification started has none at first. */
  #turn: { id: string; first?: string } | undefined;
  #queue: string[] = [];

  /** The prompt in a "user" line, and the skill if it is a slash command. */
  inMessage(line: Fields, message: Fields, origin: ActivityOrigin): Activity[] {
    const stated = stringOf(line.promptId);
    if (stated && stated !== this.#turn?.id) this.#turn = { id: stated };
    if (!isByPerson(line) || line.isCompactSummary || line.isVisibleInTranscriptOnly) return [];
    const parts = textBlocks(message.content);
    const skill = /^<command-message>[^<]*<\/command-message>\s*<command-name>([^<]+)</.exec(parts[0] ?? '')?.[1];
    const text = skill ?? typedIn(parts);
    if (text === '') return [];
    if (!stated) this.#turn = { id: promptId(undefined, origin.at, parts.join('\n')) };
    const id = this.#idOf(text, origin.at);
    const prompt: Activity = { type: 'prompt', id, ...origin, text };
    return skill ? [prompt, { type: 'skill', id: typedSkillId(id), ...origin, name: skillName(skill) }] : [prompt];
  }

  /** The prompt that this line hands to a running turn. One that waits for the turn's end gets a "user" line instead. */
  queuedIn(line: Fields, origin: ActivityOrigin): Activity | undefined {
    const text = typedIn(line.type === 'queue-operation' ? this.#followQueue(line) : attachedPrompt(line));
    if (text === '') return undefined;
    return { type: 'prompt', id: this.#idOf(text, origin.at), ...origin, text, midTurn: 'queued' };
  }

  #idOf(text: string, at: string): string {
    this.#turn ??= { id: promptId(undefined, at, text) };
    this.#turn.first ??= text;
    return this.#turn.first === text ? this.#turn.id : laterPromptId(this.#turn.id, text);
  }

  /** Older hosts write no attachment, only that the prompt was removed from the queue. Newer ones add a `reason`. */
  #followQueue({ operation, content, reason }: Fields): string[] {
    const text = textBlocks(content).join('\n');
    if (operation === 'enqueue') this.#queue.push(text);
    else if (operation === 'popAll') this.#queue = [];
    else if (operation === 'dequeue' || operation === 'remove') {
      const [taken = ''] = this.#queue.splice(Math.max(0, this.#queue.indexOf(text)), 1);
      if (operation === 'remove' && reason === undefined) return [text || taken];
    }
    return [];
  }
}

/** The reason that the user typed for refusing a call, given the call's result. No hook is told of it. */
export function rejectionIn(result: Fields, { id, session, agent, tool }: ToolCall, at: string): Activity | undefined {
  const text = result.is_error === true ? rejectionReason(textBlocks(result.content).join('\n')) : undefined;
  if (text === undefined) return undefined;
  const midTurn = ASKING_TOOLS.includes(tool) ? 'reply' : 'rejection';
  return { type: 'prompt', id: `${id}:reason`, session, agent, at, text, midTurn };
}

function attachedPrompt(line: Fields): string[] {
  const attachment = line.type === 'attachment' ? fieldsOf(line.attachment) : undefined;
  const isPrompt = attachment?.type === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt';
  return isPrompt && isByPerson(attachment) ? textBlocks(attachment.prompt) : [];
}

function isByPerson({ isMeta, origin }: Fields): boolean {
  return !isMeta && (stringOf(fieldsOf(origin)?.kind) ?? 'human') === 'human';
}

function typedIn(parts: readonly string[]): string {
  return parts.flatMap((part) => typedText(part) ?? []).join('\n');
}
