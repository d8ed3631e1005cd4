// Turns a Codex tool's name and input into a `ToolAction`.
import { type Fields, stringOf } from '../../util/json.ts';
import { resolvePortable } from '../../util/portable-path.ts';
import { shellQuote } from '../../util/text.ts';
import type { ToolAction, ToolCall } from '../activity.ts';
import { mcpSearch, seemsShell } from '../outside-tools.ts';
import { plainPath } from './environment.ts';
import { actionOfPatch } from './patch.ts';

const SHELL_TOOL = /^(?:exec_command|shell_command|shell|local_shell|container\.exec)$/;
/** Tools that start, or give time to, another agent. */
const AGENT_TOOL = /agent|^(?:wait|send_input|send_message|followup_task|js|js_repl)$/;
const POSIX_SHELL = /^(?:ba|z|da|k|a)?sh$/;
const POWERSHELL = /^(?:powershell|pwsh)$/;
const PATCH_COMMAND = /^\s*apply_?patch\s[\s\S]*?(\*\*\* Begin Patch[\s\S]*)/;
/** Codex puts this in front of a PowerShell command. */
const ENCODING_LINE = /^(?:try \{ )?\[Console\]::OutputEncoding ?=.*\r?\n/;
const MAY_EDIT: ToolAction = { type: 'other', mayEdit: true };
const UNKNOWN_SHELL: ToolAction = { type: 'other', mayEdit: true, seemsShell: true };

export type Request = Pick<ToolCall, 'tool' | 'action' | 'inputs' | 'target' | 'cwd'>;

/** What holds for every call of a turn. */
export interface TurnSetting {
  /** With `/`. */
  cwd: string;
  hasNoSandbox?: boolean;
  /** Whether the agent has asked for more than the sandbox allows, other than in a call's own arguments. */
  leavesSandbox?: boolean;
}

/** Reads what a call asks for. A tool that takes bare text has it as `input.input`. */
export function requestOf(tool: string, input: Fields, setting: TurnSetting): Request {
  const workdir = stringOf(input.workdir) ?? stringOf(input.working_directory);
  const cwd = workdir ? resolvePortable(setting.cwd || '/', plainPath(workdir)) : setting.cwd;
  const action = actionOf(tool, input, { ...setting, cwd });
  // Our own tools' arguments are never named, so that asking to leave the sandbox cannot pass for a repair.
  const inputs = SHELL_TOOL.test(tool) ? [] : Object.keys(input);
  return { tool, action, inputs, cwd };
}

function actionOf(tool: string, input: Fields, setting: TurnSetting): ToolAction {
  if (SHELL_TOOL.test(tool)) return shellAction(input, setting);
  if (tool === 'apply_patch') return actionOfPatch(stringOf(input.input) ?? stringOf(input.command) ?? '');
  const path = stringOf(input.file_path) ?? stringOf(input.path);
  if (path && (tool === 'view_image' || tool === 'read_file')) return { type: 'read', path };
  if (seemsShell(tool, input)) return UNKNOWN_SHELL;
  if (tool.startsWith('mcp__')) return mcpSearch(tool, input) ?? MAY_EDIT;
  return AGENT_TOOL.test(tool) ? MAY_EDIT : { type: 'other' };
}

function shellAction(input: Fields, setting: TurnSetting): ToolAction {
  const given = input.cmd ?? input.command;
  const { command, shell } = Array.isArray(given)
    ? commandIn(given.map(String))
    : { command: stringOf(given), shell: stringOf(input.shell) };
  const program = shell ? programName(shell) : /^[A-Z]:/.test(setting.cwd) ? 'powershell' : 'sh';
  if (command === undefined || !(POSIX_SHELL.test(program) || POWERSHELL.test(program))) return UNKNOWN_SHELL;
  const patch = PATCH_COMMAND.exec(command)?.[1];
  if (patch) return actionOfPatch(patch);
  const asks =
    input.with_escalated_permissions === true || (input.sandbox_permissions ?? 'use_default') !== 'use_default';
  return {
    type: 'shell',
    command: command.replace(ENCODING_LINE, ''),
    dialect: POWERSHELL.test(program) ? 'powershell' : undefined,
    leavesSandbox: asks || setting.leavesSandbox || undefined,
    hasNoSandbox: setting.hasNoSandbox,
  };
}

function programName(path: string): string {
  return path.replace(/^.*[\\/]|\.exe$/gi, '').toLowerCase();
}

/** Takes the script out of `bash -lc <script>` and its like. Any other list of words is one command. */
function commandIn(argv: readonly string[]): { command?: string; shell: string } {
  const [program = ''] = argv;
  const flagAt = argv.findIndex((word) => /^(?:-l?i?c|-Command|\/c)$/i.test(word));
  const name = programName(program);
  if (flagAt > 0 && POSIX_SHELL.test(name)) return { command: argv[flagAt + 1], shell: program };
  if (flagAt > 0 && (POWERSHELL.test(name) || /^(?:cmd|fish|nu)$/.test(name)))
    return { command: argv.slice(flagAt + 1).join(' '), shell: program };
  const words = argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuote(word)));
  return { command: words.join(' ') || undefined, shell: 'sh' };
}

/** A tool's full name. Newer versions give an MCP server's part of it as a namespace. */
export function toolName(name: string, namespace = ''): string {
  return namespace.startsWith('mcp__') ? `${namespace.replace(/_+$/, '')}__${name.replace(/^_+/, '')}` : name;
}
