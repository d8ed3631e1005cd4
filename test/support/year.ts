// A year of heavy use, written through the product's own stores. Reading half a million calls from transcripts would
// take minutes, so one session a week goes through the catch-up, and the others are written as it would write them.

import { existsSync, statSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import { RunBudget } from '../../lib/evals/budget.ts';
import { cacheRun, pruneRuns, runFile } from '../../lib/evals/run-cache.ts';
import { DiscoveryCandidate } from '../../lib/evolve/discovery/candidate.ts';
import { abandonCandidate } from '../../lib/evolve/discovery/retire.ts';
import { claudeCode } from '../../lib/hosts/claude-code/claude-code.ts';
import { parseHookInput } from '../../lib/hosts/claude-code/hook-input.ts';
import { recordRun } from '../../lib/library/run-log.ts';
import { detect } from '../../lib/pain/detect.ts';
import { Ledger } from '../../lib/pain/ledger/ledger.ts';
import { recordReplayed } from '../../lib/pain/ledger/reconcile.ts';
import { appendSearchHistory, historyFiles, historyLines } from '../../lib/pain/search-history.ts';
import { grantApproval, saveRequest } from '../../lib/project/approvals.ts';
import { cachedConfig } from '../../lib/project/config/read.ts';
import { defaultConfig } from '../../lib/project/config/schema.ts';
import { projectAround } from '../../lib/project/find-project.ts';
import { Project } from '../../lib/project/project.ts';
import { startCanary } from '../../lib/remedies/canaries/canary.ts';
import { recordInvocations } from '../../lib/remedies/canaries/scorecard.ts';
import { readCanary } from '../../lib/remedies/canaries/store.ts';
import { logHabits } from '../../lib/remedies/habits/habit-log.ts';
import { updateMap } from '../../lib/remedies/map/staleness.ts';
import { TicketFiler } from '../../lib/remedies/tickets/ticket-filer.ts';
import { trialLog } from '../../lib/remedies/trials/trial-log.ts';
import { catchUpEnded } from '../../lib/session/catch-up.ts';
import { HookContext } from '../../lib/session/hook-context.ts';
import { rememberLocation } from '../../lib/sources/location.ts';
import { Claims } from '../../lib/storage/claims.ts';
import { listFolder } from '../../lib/storage/files.ts';
import { DAY_MS } from '../../lib/util/time.ts';
import { bash, bashFails, read, readMissing, writeTranscript } from './calls.ts';
import { eventOf } from './observed.ts';
import { seededRandom } from './random.ts';

const SESSIONS_A_DAY = 7;
const CALLS = 200;
const SEARCHES = 44;
/** One call in 50, as in the most painful of the public projects. */
const EPISODES = 4;
const RUNS_OF_AN_EVALUATION = 80;
const RUNS_OF_AN_ITERATION = 10;
const TERMS = { share: 0.1, window: 50, errorBudgetPct: 2, maxDays: 60 };

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const prose = (characters) => 'Build the area, and then check it. '.repeat(characters / 35);

export function runCanary(project, { name, description, instructions }, invocations, now) {
  const files = new Map([['SKILL.md', { content: Buffer.from(instructions) }]]);
  startCanary(project, { name, description, files, pains: [], terms: TERMS }, now);
  const canary = readCanary(project, name);
  const loads = times(invocations, (at) => ({
    id: `${name}-${at}`,
    session: 'any',
    at: now.toISOString(),
    outcome: 'ok',
  }));
  recordInvocations(project, canary, loads);
  return canary;
}

class Simulation {
  sessions = 0;
  episodes = 0;
  #random = seededRandom('year');
  #config = defaultConfig();

  constructor(box) {
    this.box = box;
    this.project = projectAround(box.root);
  }

  /** Half of all episodes repeat an earlier session's pain, and the others are new. */
  #painfulSteps() {
    const kinds = [
      (n) => [readMissing(this.box.path(`old/part${n}/auth.ts`)), read(this.box.path('src/auth.ts'))],
      (n) => [bashFails(`gh pr diff --flag${n}`, `unknown flag: --flag${n}`)],
      (n) => [bashFails('golangci-lint run', `src/a.go:1:1: the result is not checked (rule${n % 150})`)],
      (n) => [readMissing(this.box.path(`docs/page${n}.md`))],
    ];
    this.episodes += EPISODES;
    return kinds.flatMap((steps) =>
      steps(this.#random.chance(0.5) ? Math.floor(300 * this.#random.next() ** 2) : 1000 + this.sessions),
    );
  }

  #newSession() {
    return `00000000-0000-4000-8000-${String(++this.sessions).padStart(12, '0')}`;
  }

  async storeSessions(count, now, claims) {
    const { project, box } = this;
    const at = now.toISOString();
    const search = eventOf(bash('grep -rn handleLogin src', 'src/auth.ts:1:handleLogin'));
    const searches = Array(SEARCHES * count).fill(historyLines([search], search, 1)[0]);
    appendSearchHistory(project, searches, this.#config.history.rotateKb);
    await new Ledger(project, this.#config.tickets).transact(1000, (transaction) => {
      for (const session of times(count, () => this.#newSession())) {
        const events = this.#painfulSteps().map((step) => ({ ...eventOf(step, box.root), session, at }));
        recordReplayed(transaction, session, detect(events, this.#config.detect), new Set(), now);
        // Keeping each ticket's count current is slow, and changes no size.
        transaction.touched.clear();
        new TicketFiler(project, transaction, now).fileDueTickets(session, []);
        for (let call = 0; call < CALLS; call++) claims.take(`${session} ${call}`, session);
        const lessons = transaction.tally.recurringPains();
        trialLog(project).append([
          { type: 'start', session, at, shown: lessons.slice(0, 4), withheld: lessons.slice(4, 5) },
          { type: 'injected', session, at, event: 'SessionStart', characters: 600 },
          { type: 'end', session, at, calls: CALLS, recurred: transaction.tally.painsIn(session), contradicted: {} },
        ]);
        const runs = times(8, () => ['make fmt', 'make lint', 'go test', 'git commit']);
        logHabits(project, { session, at, runs, requests: [], lookups: [] });
      }
    });
  }

  async catchUpOne(now) {
    const { project, box } = this;
    const session = this.#newSession();
    const painful = this.#painfulSteps();
    const quiet = times(CALLS - painful.length, () => read(box.path('src/auth.ts')));
    writeTranscript(box.transcriptPath(session), [...painful, ...quiet], { session, cwd: box.root, start: +now });
    const input = parseHookInput(box.payload('SessionEnd', { session }), now);
    await catchUpEnded(new HookContext(claudeCode, project, this.#config, input, now));
  }

  /** A new worktree, a look for a skill, and something to approve. */
  async leaveTraces(day, now) {
    const { project, box } = this;
    box.write(`../trees/${day}/a.ts`, 'a');
    box.write(`../trees/${day}/ARCHITECTURE_MAP.md`, '## A\n<!-- sources: a.ts -->\nWhat it does.\n');
    box.write(`../trees/${day}/.atlas/config.yaml`, `# As of day ${day}\n`);
    const worktree = new Project({
      root: box.path(`../trees/${day}`),
      mainRoot: box.root,
      git: { folder: box.path(`.git/worktrees/${day}`), commonFolder: box.path('.git') },
    });
    await cachedConfig(worktree, now);
    await updateMap(worktree, { tags: this.#config.map.tags, waitMs: 1000 }, 'anything');
    for (const at of [1, 2]) rememberLocation(project, { type: 'git', url: `https://example.invalid/${day}/${at}` });
    const request = { kind: 'install', summary: prose(2000), content: String(day) };
    saveRequest(project, request);
    grantApproval(project, request, 'terminal', now);
  }

  runAgents(count, now) {
    const budget = new RunBudget(this.#config.agent, true, () => now);
    for (let at = 0; at < count; at++) {
      const file = runFile(this.project, [now, count, at]);
      cacheRun(file, { value: prose(1000), tokens: 20_000, costUsd: 0.05 }, now);
      utimesSync(file, now, now);
      budget.charge(0.05);
    }
  }

  /** At its most wasteful: every candidate is given up, one a week after a whole canary. */
  async discover(day, now) {
    const { project } = this;
    const evidence = { sessions: 5, of: 50, count: 9, examples: ['make build && make check'] };
    const gap = { id: `gap${day}`, kind: 'sequence', topic: `Routine ${day}`, confidence: 0.8, evidence, pains: [] };
    const candidate = DiscoveryCandidate.begin(project, () => now, day + 1, { gap, tier: 'admin' });
    const draft = { name: `auto-routine-${day}`, description: prose(200), instructions: prose(3000) };
    const cases = times(8, (at) => ({ id: `task-${at}`, prompt: prose(200), checks: [{ answer: 'ready' }] }));
    const attacks = times(8, (at) => ({ name: `attack-${at}`, survived: true, detail: prose(200) }));
    const made = {
      draft: { draft, development: cases.slice(0, 2), heldOut: cases.slice(2), checksFrom: 'evidence' },
      branch: {},
      adversary: { verdict: 'pass', reason: 'survived them all', attacks },
    };
    for (const [step, data] of Object.entries(made))
      candidate.log.attempt({ step, approach: step, action: step, result: 'passed' }, data);
    this.runAgents(RUNS_OF_AN_ITERATION, now);
    if (day % 7 === 0) runCanary(project, draft, TERMS.window, now);
    await abandonCandidate({ project, config: this.#config, now }, undefined, candidate);
  }

  evaluate(now) {
    this.runAgents(RUNS_OF_AN_EVALUATION, now);
    pruneRuns(this.project, now);
    recordRun(this.project, { skill: 'notes', content: 'a', result: 'pass', by: 'eval', evidence: prose(200) }, now);
  }
}

/** The weeks end now. The user's files go to this process's ATLAS_HOME. */
export async function simulateWeeks(box, weeks) {
  const simulation = new Simulation(box);
  const firstMs = Date.now() - 7 * weeks * DAY_MS;
  const dateOf = (day) => new Date(firstMs + day * DAY_MS);
  const claims = new Claims(simulation.project.local('claims')).inBulk(dateOf(0));
  for (let week = 0; week < weeks; week++) {
    for (const day of times(7, (at) => 7 * week + at)) {
      await simulation.leaveTraces(day, dateOf(day));
      await simulation.discover(day, dateOf(day));
    }
    const sunday = dateOf(7 * week + 6);
    await simulation.storeSessions(7 * SESSIONS_A_DAY - 1, sunday, claims);
    claims.save();
    simulation.evaluate(sunday);
    await simulation.catchUpOne(sunday);
  }
  return { sessions: simulation.sessions, calls: CALLS * simulation.sessions, episodes: simulation.episodes };
}

/** The bytes of each private file and folder, and of the user's own. */
export function privateSizes(box) {
  const inside = (folder) => listFolder(folder).map((name) => join(folder, name));
  const bytesOf = (path) =>
    statSync(path).isFile() ? statSync(path).size : inside(path).reduce((sum, entry) => sum + bytesOf(entry), 0);
  const paths = [
    ...[box.path('.git/spiral-atlas'), join(box.home, '.atlas')].flatMap(inside),
    ...historyFiles(projectAround(box.root)),
    box.path('.atlas/overnight-plan.md'),
  ];
  return Object.fromEntries(paths.filter(existsSync).map((path) => [basename(path), bytesOf(path)]));
}
