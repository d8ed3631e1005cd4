import type { ToolAction, ToolCall } from '../../hosts/activity.ts';
import { shortHash } from '../../util/hash.ts';
import { isAbsolute, toPortable } from '../../util/portable-path.ts';
import { secretsIn } from '../../util/redact.ts';
import { replaceSpans } from '../../util/spans.ts';
import { withoutEscapes, wordSet } from '../../util/text.ts';
import { errorLineIn } from '../error-line.ts';
import { type CallSignals, keyHash, mayBeEvidence, type ObservedSearch } from '../event.ts';
import { toSearch } from '../search.ts';
import { mentionsMap, staleTitlesIn } from '../stale-sections.ts';
import { removedTerms } from '../terms.ts';
import { Workdir } from '../workdir.ts';
import { isUnwitnessed, WAITS } from './failure.ts';
import { complaintsIn, failureSignals } from './failure-signals.ts';
import { readablePart } from './limits.ts';
import { type Pipeline, type PipelineStep, parseScript, type ShellScript } from './parse-script.ts';
import { withPathsFirst, withPlainErrors } from './powershell/output.ts';
import { parsePowerShell } from './powershell/parse-powershell.ts';
import {
  certainlyEdits,
  filesShownBy,
  LISTERS,
  onlyInspects,
  operandsOf,
  pathsMadeBy,
  rewritesCode,
  runsInlineScript,
} from './programs.ts';
import { attributeOutput } from './search-outcomes.ts';
import { type ShellSearch, searchIn } from './searches.ts';
import type { ShellRun } from './shell-run.ts';
import { typedCommandOf } from './typed-command.ts';

const MAX_OUTPUT_CHARACTERS = 200_000;
const MAX_LISTED = 8;
const TRIVIAL_PROGRAMS = wordSet('cd echo printf pwd head tail true export');
const WRITERS = wordSet('cat echo printf tee');
const FAILED_CD = /\b(?:cd(?::\d+)?|(?:Set|Push)-Location): /;

/** Reads the signals out of a shell command and its output. */
export function observeShell(
  action: Extract<ToolAction, { type: 'shell' }>,
  call: ToolCall,
  { root, cwd }: Workdir,
): CallSignals {
  const isPowerShell = action.dialect === 'powershell';
  const typed = readablePart(action.command);
  const { text: command, ...script } = isPowerShell ? parsePowerShell(typed) : { ...parseScript(typed), text: typed };
  const reported = new Workdir(root, cwd, secretsIn(typed));
  const output = withoutEscapes(call.result.text.slice(0, MAX_OUTPUT_CHARACTERS));
  const result = { ...call.result, text: isPowerShell ? withPlainErrors(output) : output };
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

  const failed = failureSignals({ pipelines, result, complaints, isPowerShell, start, workdirOf });
  const summary = (): string => start.storedText(replaceSpans(command, script.values, '…'));
  if (result.stoppedBy) return { ...failed, summary: summary() };

  const steps = pipelines.flatMap((pipeline) => pipeline.steps);
  const signals: CallSignals = {
    ...failed,
    created: pathsOf(pathsMadeBy),
    searches: searchesOf(command, { pipelines, result, isPowerShell }, (pipeline) => workdirOf(pipeline) ?? start),
    leavesSandbox: action.leavesSandbox || undefined,
  };
  // Syntax that the shell itself may have refused is no blindness of ours.
  if (typed.length < action.command.length || (script.isPartial && result.status === 'ok')) signals.unread = 'command';
  const edits = steps.filter(certainlyEdits);
  if (result.status !== 'failed' && (edits.length > 0 || signals.created)) signals.effect = 'edit';
  else if (!steps.every(onlyInspects) || signals.created) signals.effect = 'possible';
  const writesText = (step: PipelineStep): string[] => (WRITERS.has(step.program) ? pathsMadeBy(step) : []);
  const writesByScript = steps.some(runsInlineScript) && /write/i.test(command);
  if (steps.some(rewritesCode) || writesByScript || pathsOf(writesText)) signals.changesCode = true;
  signals.removed = removedTerms(edits.map(substitutedText).join(' '), '');

  const missing = signals.refusal?.cause === 'program' && channelOf(signals.refusal.token);
  for (const search of signals.searches ?? []) if (search.channel === missing) search.outcome = 'crash';
  const hasBroken = signals.searches?.some(({ outcome }) => outcome === 'crash' || outcome === 'timeout');
  if (hasBroken) signals.error ??= start.storedText(errorLineIn(result.text)?.text ?? 'It timed out or broke down.');
  if (mentionsMap(command)) signals.staleSections = staleTitlesIn(result.text);
  if (result.status === 'failed' && !WAITS.test(command)) {
    signals.failure = shortHash(
      `${start.cwd}\n${command}\n${result.exitCode}\n${result.text.slice(-600).replace(/\d[\d.:]*/g, '0')}`,
    );
  }
  // A linter that names a rule, or a test that fails, did run.
  if ((result.status === 'ok' && !signals.error) || signals.findings || signals.complaint?.cause === 'code') {
    const ran = pipelines
      .flatMap((pipeline) => pipeline.steps.map((step) => ({ step, pipeline })))
      .filter(({ step }) => step.program && !TRIVIAL_PROGRAMS.has(step.program))
      .slice(0, MAX_LISTED)
      .map(({ step, pipeline }) => typedCommandOf(step, workdirOf(pipeline) ?? start));
    signals.ran = ran.map(({ text }) => text);
    if (ran.some(({ folder, variables }) => folder ?? variables))
      signals.ranIn = ran.map(({ folder, variables }) => ({ folder, variables }));
    if (isUnwitnessed(pipelines, result.text)) signals.isUnwitnessed = true;
    if (!complaints.some((line) => /no such file|no matches found|cannot find (?:the )?(?:path|file)/i.test(line))) {
      signals.opened = pathsOf((step) => (step.hidesErrors && result.text === '' ? [] : filesShownBy(step)));
      signals.visited = pathsOf((step) =>
        (LISTERS.has(step.program) && !step.hidesErrors) || step.program === 'cd' ? operandsOf(step) : [],
      );
    }
  }
  if (stayedMoved && script.finalFolder && script.finalFolder !== '.')
    signals.entered = start.storedPath(script.finalFolder);
  if (mayBeEvidence(signals)) {
    signals.summary = summary();
    if (signals.failure && script.values.length > 0) signals.stuckId = keyHash('stuck', start.storedText(command));
  }
  return signals;
}

/** What `sed s/old/new/` takes out. */
function substitutedText({ args }: PipelineStep): string {
  return /(?:^| )s([/|#])(.*?)\1/.exec(args.join(' ').slice(0, 500))?.[2]?.replaceAll('\\b', '') ?? '';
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
  { pipelines, result, isPowerShell }: Pick<ShellRun, 'pipelines' | 'result' | 'isPowerShell'>,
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
    const { outcome = 'unknown', lines: printed = [] } = attributed.get(pipeline) ?? {};
    const lines = isPowerShell ? withPathsFirst(printed, workdirOf(pipeline).cwd) : printed;
    const query = patterns.join('|') || '*';
    return toSearch(
      { channel: channelOf(program), query, paths, narrowing, outcome, lines, waits },
      workdirOf(pipeline),
    );
  });
}
