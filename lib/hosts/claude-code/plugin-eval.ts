// Builds the files and arguments with which `claude plugin eval` runs our evaluation cases.
import { posix } from 'node:path';
import { shellQuote } from '../../util/text.ts';
import { PLUGIN_MANIFEST } from './headless.ts';

const SCAFFOLD = 'scaffold.sh';
/** Folder names under `evals/` that the host uses itself, so a case's folder may not have them. */
const RESERVED = /^(?:results|mocks)$/i;

export type HostGrader = { type: 'regex' | 'tool_used' | 'file_exists' | 'llm' } & Record<string, unknown>;

export interface HostCase {
  id: string;
  prompt: string;
  tools: readonly string[];
  graders: readonly HostGrader[];
  files: Readonly<Record<string, string>>;
}

interface HostLimits {
  runs: number;
  maxTurns: number;
  seconds: number;
}

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const matchOf = (isWanted: boolean): string => (isWanted ? 'contains' : 'not_contains');
/** A grader's bounds on the number of calls. Without `arm`, the host would not score one on the Skill tool. */
const countOf = (isWanted: boolean): object => (isWanted ? { min: 1 } : { min: 0, max: 0, arm: 'both' });

export const hostGraders = {
  answerMatches: (pattern: string): HostGrader => ({ type: 'regex', pattern, flags: 'im' }),
  answerHolds: (words: string, isWanted: boolean): HostGrader => ({
    type: 'regex',
    pattern: escapeRegExp(words),
    flags: 'i',
    match: matchOf(isWanted),
  }),
  /** Checks a file for some words. A missing file always fails, so with no words it checks that the file exists. */
  fileHolds: (path: string, words: string, isWanted: boolean): HostGrader => ({
    type: 'regex',
    target: { source: 'file', path },
    pattern: escapeRegExp(words) || '^',
    match: matchOf(isWanted),
  }),
  notCreated: (path: string): HostGrader => ({ type: 'file_exists', path, exists: false }),
  /** Checks for a call of a tool. The words are escaped as JSON, since the host matches the call's input as JSON. */
  calls: (tool: string, words: string | undefined, isWanted: boolean): HostGrader => ({
    type: 'tool_used',
    tool,
    input_match: words && escapeRegExp(JSON.stringify(words).slice(1, -1)),
    ...countOf(isWanted),
  }),
  loads: (skill: string, isWanted: boolean): HostGrader => ({
    type: 'tool_used',
    tool: 'Skill',
    input_match: `"skill": ?"(?:[^":]+:)?${escapeRegExp(skill)}"`,
    ...countOf(isWanted),
  }),
  judge: (criteria: string): HostGrader => ({ type: 'llm', criteria }),
};

function scaffoldOf(files: HostCase['files']): string {
  const lines = Object.entries(files).map(
    ([path, text]) =>
      `mkdir -p -- ${shellQuote(posix.dirname(path))}\nprintf %s ${shellQuote(text)} > ${shellQuote(path)}`,
  );
  return ['#!/bin/sh', 'set -e', ...lines, ''].join('\n');
}

/** The plugin's manifest and case files, by path. Each case.yaml is written as JSON, which is valid YAML. */
export function pluginEvalFiles(name: string, cases: readonly HostCase[], limits: HostLimits): Map<string, string> {
  const written = new Map([[PLUGIN_MANIFEST.path, `${JSON.stringify({ name }, null, 2)}\n`]]);
  for (const { id, prompt, tools, graders, files } of cases) {
    const folder = `evals/${RESERVED.test(id) ? `${id}.case` : id}`;
    const hasFiles = Object.keys(files).length > 0;
    const fields = {
      schema_version: '1.1',
      name: id,
      runs: limits.runs,
      context: hasFiles ? { scaffold_script: SCAFFOLD } : undefined,
      execution: {
        prompt,
        allowed_tools: tools,
        max_turns: Math.min(limits.maxTurns, 200),
        timeout_seconds: Math.min(limits.seconds, 3600),
      },
      graders: graders.map((grader, at) => ({ name: `${at + 1}-${grader.type}`, ...grader })),
    };
    written.set(`${folder}/case.yaml`, `${JSON.stringify(fields, null, 2)}\n`);
    if (hasFiles) written.set(`${folder}/${SCAFFOLD}`, scaffoldOf(files));
  }
  return written;
}

/** The arguments of `claude`, run in the plugin's folder. Without `--no-publish`, the host publishes its report. */
export function pluginEvalArguments(cases: readonly HostCase[]): string[] {
  const gated = ['Bash', 'Edit', 'Write'].filter((tool) => cases.some(({ tools }) => tools.includes(tool)));
  const scaffold = cases.some(({ files }) => Object.keys(files).length > 0) ? ['--scaffold'] : [];
  return ['plugin', 'eval', '.', '--no-publish', ...scaffold, '--allow-tools', ...gated];
}
