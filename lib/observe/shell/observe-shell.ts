import type { ToolCall, ToolResult } from '../../hosts/activity.ts';
import { shortHash } from '../../util/hash.ts';
import { isAbsolute, toPortable } from '../../util/portable-path.ts';
import { secretsIn } from '../../util/redact.ts';
import { replaceSpans } from '../../util/spans.ts';
import { withoutEscapes, wordSet } from '../../util/text.ts';
import { type CallSignals, keyHash, mayBeEvidence, type ObservedSearch } from '../event.ts';
import { linterViolationsIn } from '../linters.ts';
import { toSearch } from '../search.ts';
import { mentionsMap, staleTitlesIn } from '../stale-sections.ts';
import { removedTerms } from '../terms.ts';
import { Workdir } from '../workdir.ts';
import { readablePart } from './limits.ts';
import { missingPathIn } from './missing-paths.ts';
import { type Pipeline, type PipelineStep, parseScript, type ShellScript } from './parse-script.ts';
import { certainlyEdits, filesShownBy, LISTERS, onlyInspects, operandsOf, pathsMadeBy } from './programs.ts';
import { commandRefusalIn } from './refusals.ts';
import { attributeOutput } from './search-outcomes.ts';
import { type ShellSearch, searchIn } from './searches.ts';

const COMPLAINT_HINT =
  /not (?:found|recogni|defined|expected|exist|an? |contain)|[nN]o (?:such|matches|module|rule|task)|[uU]n(?:known|recogni|expected|supported)|[iI](?:nvalid|llegal)|Missing script|[cC](?:an't|annot|ould not|ouldn't) (?:find|open|cd)|bad option|did not match/;
/** A line of a diff, a numbered match or a comment. Words of an error in it are somebody's source code. */
const SOURCE_LINE = /^(?:[+-][\s\w]|(?:[^\s:]*\.\w+[:-])?\d+[:-]|\/\/|>)/;
const MAX_COMPLAINTS = 20;
const MAX_OUTPUT_CHARACTERS = 200_000;
const MAX_LISTED = 8;
const TRIVIAL_PROGRAMS = wordSet('cd echo printf pwd head tail true export');
const FAILED_CD = /\bcd(?::\d+)?: /;
/** Commands that fail until something elsewhere is ready. */
const WAITS = /\b(?:sleep|until|watch|pr checks|run view)\b/;

/** Reads the signals out of a shell command and its output. */
export function observeShell(typed: string, call: ToolCall, { root, cwd }: Workdir): CallSignals {
  const command = readablePart(typed);
  const reported = new Workdir(root, cwd, secretsIn(command));
  const { status, text, exitCode } = call.result;
  const result: ToolResult = { status, text: withoutEscapes(text.slice(0, MAX_OUTPUT_CHARACTERS)), exitCode };
  const script = parseScript(command);
  const { pipelines } = script;
  const complaints = complaintsIn(result.text);
  const movedAsTold = !complaints.some((line) => FAILED_CD.test(line));
  const stayedMoved = movedAsTold && result.status === 'ok' && result.exitCode === undefined;
  const start = call.cwdIsAfter && stayedMoved ? beforeMoving(reported, script) : reported;
  const workdirOf = ({ folder }: Pipeline): Workdir | undefined =>
    folder === undefined ? undefined : start.movedTo(folder);
  const pathsOf = (pick: (step: PipelineStep) => string[]): string[] | undefined => {
    const paths = pipelines.flatMap((pipeline) => {
      const workdir = workdirOf(pipeline);
      if (!workdir) return [];
      const lasting = pipeline.steps.flatMap(pick).filter((path) => !/[$*`]/.test(path) && !workdir.isTransient(path));
      return lasting.slice(0, MAX_LISTED).map((path) => workdir.storedPath(path));
    });
    return paths.length > 0 ? paths.slice(0, MAX_LISTED) : undefined;
  };

  const steps = pipelines.flatMap((pipeline) => pipeline.steps);
  const inspectsOnly = steps.every(onlyInspects);
  const signals: CallSignals = {
    created: pathsOf(pathsMadeBy),
    searches: searchesOf(command, pipelines, result, (pipeline) => workdirOf(pipeline) ?? start),
  };
  const edits = steps.filter(certainlyEdits);
  if (result.status !== 'failed' && (edits.length > 0 || signals.created)) signals.effect = 'edit';
  else if (!inspectsOnly || signals.created) signals.effect = 'possible';
  signals.removed = removedTerms(edits.map(substitutedText).join(' '), '');

  signals.refusal = commandRefusalIn(complaints, pipelines, start);
  signals.deadPath = signals.refusal ? undefined : missingPathIn(complaints, pipelines, workdirOf);
  const missing = signals.refusal?.cause === 'program' && channelOf(signals.refusal.token);
  for (const search of signals.searches ?? []) if (search.channel === missing) search.outcome = 'crash';
  // Linter output is not looked for where the command only shows files, since a saved report is no new failure.
  if (!inspectsOnly) signals.findings = linterViolationsIn(result.text);
  if (mentionsMap(command)) signals.staleSections = staleTitlesIn(result.text);
  if (result.status === 'failed' && !WAITS.test(command)) {
    signals.failure = shortHash(
      `${start.cwd}\n${command}\n${result.exitCode}\n${result.text.slice(-600).replace(/\d[\d.:]*/g, '0')}`,
    );
  }
  // A linter that names a rule has failed, but it did run.
  if ((result.status === 'ok' || signals.findings) && !signals.refusal && !signals.deadPath) {
    signals.ran = steps
      .filter(({ program }) => program && !TRIVIAL_PROGRAMS.has(program))
      .slice(0, MAX_LISTED)
      .map(({ source }) => start.storedText(source));
    if (!complaints.some((line) => /no such file|no matches found/i.test(line))) {
      signals.opened = pathsOf((step) => (step.hidesErrors && result.text === '' ? [] : filesShownBy(step)));
      signals.visited = pathsOf((step) =>
        (LISTERS.has(step.program) && !step.hidesErrors) || step.program === 'cd' ? operandsOf(step) : [],
      );
    }
  }
  if (stayedMoved && script.finalFolder && script.finalFolder !== '.')
    signals.entered = start.storedPath(script.finalFolder);
  if (mayBeEvidence(signals)) {
    signals.summary = start.storedText(replaceSpans(command, script.values, '…'));
    if (signals.failure && script.values.length > 0) signals.stuckId = keyHash('stuck', start.storedText(command));
  }
  return signals;
}

/** What `sed s/old/new/` takes out. */
function substitutedText({ args }: PipelineStep): string {
  return /(?:^| )s([/|#])(.*?)\1/.exec(args.join(' ').slice(0, 500))?.[2]?.replaceAll('\\b', '') ?? '';
}

/** The lines of output that might be an error about the command itself. */
function complaintsIn(output: string): string[] {
  return output
    .split('\n')
    .filter((line) => line.length <= 500 && COMPLAINT_HINT.test(line) && !SOURCE_LINE.test(line.trim()))
    .slice(0, MAX_COMPLAINTS)
    .map((line) => line.trim());
}

/** Undoes a command's own `cd`, for a hook that only learns where the command ended. */
function beforeMoving(end: Workdir, { finalFolder }: ShellScript): Workdir {
  if (finalFolder === undefined || isAbsolute(finalFolder)) return end;
  const moves = toPortable(finalFolder).split('/');
  const ups = moves.filter((move) => move === '..').length;
  const downs = ['', ...moves.slice(ups)].join('/');
  if (!end.cwd.endsWith(downs)) return end;
  // The names of the folders that `..` left are lost. `…` stands in for each, so that later paths resolve correctly.
  return new Workdir(end.root, end.cwd.slice(0, end.cwd.length - downs.length) + '/…'.repeat(ups), end.secrets);
}

function channelOf(program: string): string {
  return program === 'rg' ? 'ripgrep' : program;
}

function searchesOf(
  command: string,
  pipelines: readonly Pipeline[],
  result: ToolResult,
  workdirOf: (pipeline: Pipeline) => Workdir,
): ObservedSearch[] | undefined {
  const found = new Map<Pipeline, ShellSearch>();
  for (const pipeline of pipelines) {
    const search = searchIn(pipeline);
    if (search) found.set(pipeline, search);
  }
  if (found.size === 0) return undefined;
  const attributed = attributeOutput(pipelines, found, result);
  const loops = /^\s*(?:until|while)\b/.test(command);
  const waits = loops || pipelines.some(({ steps }) => steps[0]?.program === 'sleep');
  return [...found].slice(0, MAX_LISTED).map(([pipeline, { program, patterns, paths, narrowing }]) => {
    const { outcome = 'unknown', lines = [] } = attributed.get(pipeline) ?? {};
    const query = patterns.join('|') || '*';
    return toSearch(
      { channel: channelOf(program), query, paths, narrowing, outcome, lines, waits },
      workdirOf(pipeline),
    );
  });
}
