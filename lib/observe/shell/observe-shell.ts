import type { Result, ToolCall } from '../../hosts/activity.ts';
import { shortHash } from '../../util/hash.ts';
import { isAbsolute, toPortable } from '../../util/portable-path.ts';
import { secretsIn } from '../../util/redact.ts';
import { replaceSpans } from '../../util/spans.ts';
import { includesAny, withoutEscapes, wordSet } from '../../util/text.ts';
import { mayBeEvidence, type Search, type Signals } from '../event.ts';
import { keyHash } from '../key-hash.ts';
import { findingsIn } from '../linters.ts';
import { Place } from '../place.ts';
import { toSearch } from '../search.ts';
import { mentionsMap, staleTitlesIn } from '../stale-sections.ts';
import { removedTerms } from '../terms.ts';
import { readablePart } from './limits.ts';
import { missingPathIn } from './missing-paths.ts';
import { certainlyEdits, filesShownBy, LISTERS, onlyInspects, operandsOf, pathsMadeBy } from './programs.ts';
import { refusalIn } from './refusals.ts';
import { type Pipeline, parseScript, type Script, type Step } from './script.ts';
import { attributeOutput } from './search-outcomes.ts';
import { type ShellSearch, searchIn } from './searches.ts';

const COMPLAINT_HINT =
  /not (?:found|recogni|defined|expected|exist|an? |contain)|[nN]o (?:such|matches|module|rule|task)|[uU]n(?:known|recogni|expected|supported)|[iI](?:nvalid|llegal)|Missing script|[cC](?:an't|annot|ould not|ouldn't) (?:find|open|cd)|bad option|did not match/g;
const MAX_COMPLAINTS = 20;
const MAX_OUTPUT_CHARACTERS = 200_000;
const MAX_LISTED = 8;
const PLUMBING = wordSet('cd echo printf pwd head tail true export');
const FAILED_CD = /\bcd(?::\d+)?: /;
/** Commands that fail until something elsewhere is ready. */
const WAITS = /\b(?:sleep|until|watch|pr checks|run view)\b/;

export function observeShell(typed: string, call: ToolCall, { root, cwd }: Place): Signals {
  const command = readablePart(typed);
  const reported = new Place(root, cwd, secretsIn(command));
  const { status, text, exitCode } = call.result;
  const result: Result = { status, text: withoutEscapes(text.slice(0, MAX_OUTPUT_CHARACTERS)), exitCode };
  const script = parseScript(command);
  const { pipelines } = script;
  const complaints = complaintsIn(result.text);
  const movedAsTold = !complaints.some((line) => line.includes('cd') && FAILED_CD.test(line));
  const stayedMoved = movedAsTold && result.status === 'ok' && result.exitCode === undefined;
  const start = call.cwdIsAfter && stayedMoved ? beforeMoving(reported, script) : reported;
  const placeOf = ({ folder }: Pipeline): Place | undefined =>
    folder === undefined ? undefined : start.movedTo(folder);
  const pathsOf = (pick: (step: Step) => string[]): string[] | undefined => {
    const paths = pipelines.flatMap((pipeline) => {
      const plain = pipeline.steps.flatMap(pick).filter((path) => !includesAny(path, ['$', '*', '`']));
      const place = plain.length > 0 ? placeOf(pipeline) : undefined;
      if (!place) return [];
      const lasting = plain.filter((path) => !place.isTransient(path));
      return lasting.slice(0, MAX_LISTED).map((path) => place.locate(path));
    });
    return paths.length > 0 ? paths.slice(0, MAX_LISTED) : undefined;
  };

  const steps = pipelines.flatMap((pipeline) => pipeline.steps);
  const inspectsOnly = steps.every(onlyInspects);
  const signals: Signals = {
    created: pathsOf(pathsMadeBy),
    searches: searchesOf(command, pipelines, result, (pipeline) => placeOf(pipeline) ?? start),
  };
  const edits = steps.filter(certainlyEdits);
  if (result.status !== 'failed' && (edits.length > 0 || signals.created)) signals.effect = 'edit';
  else if (!inspectsOnly || signals.created) signals.effect = 'possible';
  if (edits.length > 0) signals.removed = removedTerms(edits.map(substitutedText).join(' '), '');

  if (complaints.length > 0) {
    signals.refusal = refusalIn(complaints, pipelines, start);
    signals.deadPath = signals.refusal ? undefined : missingPathIn(complaints, pipelines, placeOf);
    const missing = signals.refusal?.cause === 'program' && channelOf(signals.refusal.token);
    for (const search of signals.searches ?? []) if (search.channel === missing) search.outcome = 'crash';
  }
  // A saved report that is only being looked at again is no new failure.
  if (!inspectsOnly) signals.findings = findingsIn(result.text);
  if (mentionsMap(command)) signals.staleSections = staleTitlesIn(result.text);
  if (result.status === 'failed' && !WAITS.test(command)) {
    signals.failure = shortHash(
      `${start.cwd}\n${command}\n${result.exitCode}\n${result.text.slice(-600).replace(/\d[\d.:]*/g, '0')}`,
    );
  }
  // A linter that names a rule has failed, but it did run.
  if ((result.status === 'ok' || signals.findings) && !signals.refusal && !signals.deadPath) {
    signals.ran = steps
      .filter(({ program }) => program && !PLUMBING.has(program))
      .slice(0, MAX_LISTED)
      .map(({ source }) => start.describe(source));
    if (!complaints.some((line) => /no such file|no matches found/i.test(line))) {
      signals.opened = pathsOf((step) => (step.hidesErrors && result.text === '' ? [] : filesShownBy(step)));
      signals.visited = pathsOf((step) =>
        (LISTERS.has(step.program) && !step.hidesErrors) || step.program === 'cd' ? operandsOf(step) : [],
      );
    }
  }
  if (stayedMoved && script.finalFolder && script.finalFolder !== '.')
    signals.entered = start.locate(script.finalFolder);
  if (mayBeEvidence(signals)) {
    signals.summary = start.describe(replaceSpans(command, script.values, '…'));
    if (signals.failure && script.values.length > 0) signals.stuckId = keyHash('stuck', start.describe(command));
  }
  return signals;
}

/** What `sed s/old/new/` takes out. */
function substitutedText({ args }: Step): string {
  return /(?:^| )s([/|#])(.*?)\1/.exec(args.join(' ').slice(0, 500))?.[2]?.replaceAll('\\b', '') ?? '';
}

/** The lines that might be an error about the command itself. */
function complaintsIn(output: string): string[] {
  const lines: string[] = [];
  COMPLAINT_HINT.lastIndex = 0;
  while (lines.length < MAX_COMPLAINTS) {
    const at = COMPLAINT_HINT.exec(output)?.index;
    if (at === undefined) break;
    const next = output.indexOf('\n', at);
    const end = next === -1 ? output.length : next;
    const start = output.lastIndexOf('\n', at) + 1;
    // A diff or a numbered match that happens to hold such words is somebody's source code.
    const line = end - start <= 500 ? output.slice(start, end).trim() : '';
    if (line && !/^(?:[+-][\s\w]|(?:[^\s:]*\.\w+[:-])?\d+[:-]|\/\/|>)/.test(line)) lines.push(line);
    COMPLAINT_HINT.lastIndex = end;
  }
  return lines;
}

/** Undoes a command's own `cd`, for a hook that only learns where the command ended. */
function beforeMoving(end: Place, { finalFolder }: Script): Place {
  if (finalFolder === undefined || isAbsolute(finalFolder)) return end;
  const moves = toPortable(finalFolder).split('/');
  const ups = moves.filter((move) => move === '..').length;
  const downs = moves
    .slice(ups)
    .map((move) => `/${move}`)
    .join('');
  if (!end.cwd.endsWith(downs)) return end;
  // The names of the folders that were left are lost, but stand-ins make later paths come out right.
  return new Place(end.root, end.cwd.slice(0, end.cwd.length - downs.length) + '/…'.repeat(ups), end.secrets);
}

function channelOf(program: string): string {
  return program === 'rg' ? 'ripgrep' : program;
}

function searchesOf(
  command: string,
  pipelines: readonly Pipeline[],
  result: Result,
  placeOf: (pipeline: Pipeline) => Place,
): Search[] | undefined {
  const found = new Map<Pipeline, ShellSearch>();
  for (const pipeline of pipelines) {
    const search = searchIn(pipeline);
    if (search) found.set(pipeline, search);
  }
  if (found.size === 0) return undefined;
  const attributed = attributeOutput(pipelines, found, result);
  const loops = includesAny(command, ['until', 'while']) && /^\s*(?:until|while)\b/.test(command);
  const waits = loops || pipelines.some(({ steps }) => steps[0]?.program === 'sleep');
  return [...found].slice(0, MAX_LISTED).map(([pipeline, { program, patterns, paths, narrowing }]) => {
    const { outcome = 'unknown', lines = [] } = attributed.get(pipeline) ?? {};
    return toSearch(
      { channel: channelOf(program), query: patterns.join('|') || '*', paths, narrowing, outcome, lines, waits },
      placeOf(pipeline),
    );
  });
}
