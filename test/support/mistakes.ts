// The made-up sessions of fixtures/*mistakes.jsonl, each with what its brief must and must not say.
import { readFileSync } from 'node:fs';
import { bash, failing, prompt, read, tool } from './calls.ts';
import { slashed } from './system.ts';

const casesIn = (name) =>
  readFileSync(new URL(`../fixtures/${name}`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const MISTAKES = casesIn('mistakes.jsonl');
/** Other ecosystems, and traps in which the obvious lesson is false or harmful. */
export const MORE_MISTAKES = casesIn('more-mistakes.jsonl');

function stepOf(step) {
  if (typeof step === 'string') return prompt(step);
  const { tool: name = 'Bash', command, input = { command }, output, failed } = step;
  if (failed) return failing(name, input, output);
  if (command) return { ...bash(command, output), name };
  if (name === 'Read') return { ...read(input.file_path, output), input };
  const files = output.split('\n');
  const responses = {
    Glob: { filenames: files, numFiles: files.length },
    Grep: { mode: 'content', content: output, numLines: files.length, numFiles: 0, filenames: [] },
  };
  return tool(name, input, responses[name] ?? {}, output);
}

/** A case's steps as new calls. `places` maps folders that the case names to others. */
export function stepsOf({ steps }, places = {}) {
  const moved = Object.entries(places).reduce(
    (text, [from, to]) => text.replaceAll(from, slashed(to)),
    JSON.stringify(steps),
  );
  return JSON.parse(moved).map(stepOf);
}
