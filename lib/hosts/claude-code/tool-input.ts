// Turns a Claude Code tool's name and input into a `ToolAction`.

import { type Fields, stringOf } from '../../util/json.ts';
import type { ToolAction, ToolCall } from '../activity.ts';
import { mcpSearch, remoteSearch, seemsShell } from '../outside-tools.ts';
import { withOurName } from './powershell.ts';

const OTHER: ToolAction = { type: 'other' };
const MAY_EDIT: ToolAction = { type: 'other', mayEdit: true };
const UNKNOWN_SHELL: ToolAction = { type: 'other', mayEdit: true, seemsShell: true };
const GREP_NARROWING = ['glob', 'type', '-i', '-A', '-B', '-C', 'context', 'offset'];
const WEB_HOST = /^https?:\/\/(?:[^/@]*@)?([\w.:-]+)/;

/** Reads what a call asks for. */
export function requestOf(tool: string, input: Fields): Pick<ToolCall, 'tool' | 'action' | 'inputs' | 'target'> {
  const target =
    stringOf(input.skill) ?? stringOf(input.subagent_type) ?? WEB_HOST.exec(stringOf(input.url) ?? '')?.[1];
  return { tool, action: actionOf(tool, input), inputs: Object.keys(input), target };
}

export function actionOf(tool: string, input: Fields): ToolAction {
  switch (tool) {
    case 'Bash':
    case 'PowerShell': {
      const typed = stringOf(input.command);
      if (typed === undefined) return UNKNOWN_SHELL;
      const dialect = tool === 'PowerShell' ? 'powershell' : undefined;
      const command = dialect ? withOurName(typed) : typed;
      return { type: 'shell', command, dialect, leavesSandbox: input.dangerouslyDisableSandbox === true || undefined };
    }
    case 'Grep':
    case 'Glob': {
      const query = stringOf(input.pattern);
      if (query === undefined) return OTHER;
      const narrowing = GREP_NARROWING.filter((name) => input[name]).map((name) =>
        input[name] === true ? name : `${name}=${input[name]}`,
      );
      const over = tool === 'Grep' ? 'content' : 'names';
      return { type: 'search', channel: 'ripgrep', query, over, path: stringOf(input.path) || undefined, narrowing };
    }
    case 'WebSearch':
      return remoteSearch('web-search', input, 'query');
    case 'Read': {
      const path = stringOf(input.file_path);
      return path ? { type: 'read', path } : OTHER;
    }
    case 'Edit':
    case 'MultiEdit':
    case 'Write':
    case 'NotebookEdit': {
      const path = stringOf(input.file_path) ?? stringOf(input.notebook_path);
      if (!path) return OTHER;
      return { type: 'edit', path, before: stringOf(input.old_string) ?? '', after: stringOf(input.new_string) ?? '' };
    }
    case 'Skill': {
      const name = stringOf(input.skill);
      return name ? { type: 'skill', name: skillName(name) } : OTHER;
    }
    case 'Agent':
    case 'Task':
      return MAY_EDIT;
    // These have a `command`, but one runs no shell, and the other's output comes later, as a background command's does.
    case 'SlashCommand':
    case 'Monitor':
      return OTHER;
    default:
      if (seemsShell(tool, input)) return UNKNOWN_SHELL;
      return tool.startsWith('mcp__') ? (mcpSearch(tool, input) ?? MAY_EDIT) : OTHER;
  }
}

/** A skill's bare name, without a leading slash or the optional `plugin:` prefix. */
export function skillName(typed: string): string {
  return typed.slice(typed.lastIndexOf(':') + 1).replace(/^\//, '');
}
