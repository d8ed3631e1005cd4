import type { ToolResult } from '../../hosts/activity.ts';
import type { Workdir } from '../workdir.ts';
import type { Pipeline } from './parse-script.ts';

/** A shell command, parsed, with its result. */
export interface ShellRun {
  pipelines: readonly Pipeline[];
  result: ToolResult;
  /** The lines of output that might be an error about the command itself. */
  complaints: readonly string[];
  isPowerShell: boolean;
  start: Workdir;
  /** Undefined where the folder depends on a variable. */
  workdirOf(pipeline: Pipeline): Workdir | undefined;
}
