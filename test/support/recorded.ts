// Fills a project's files directly, for more history than a test has time to put through the hooks.

import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { madeBy, originOf } from './candidate-data.ts';

export function append(box, path, records) {
  mkdirSync(dirname(box.path(path)), { recursive: true });
  appendFileSync(box.path(path), records.map((record) => `${JSON.stringify({ v: 1, ...record })}\n`).join(''));
}

export const onDay = (day) => new Date(Date.UTC(2026, 2, 2 + day, 9)).toISOString();

/** Each is `{day, pains, shown, withheld}`, with pains by id. An episode is a dead path that wasted two calls. */
export function recordSessions(box, sessions, pathOf = (pain) => `lib/${pain}.ts`) {
  const episodes = sessions.flatMap(({ day = 0, pains = [] }, at) =>
    pains.map((pain) => ({
      ...{ type: 'episode', id: `${at}f${pain}`, pain, topic: pain, kind: 'dead-path', key: pathOf(pain) },
      ...{
        subject: { name: pathOf(pain), cause: 'missing' },
        session: `s${at}`,
        agent: 'main',
        at: onDay(day),
        level: 1,
      },
      ...{ calls: [`${at}-${pain}`], wasted: 2, retries: 0, evidence: [], fix: { text: 'src/auth.ts', call: 'fix' } },
    })),
  );
  append(box, '.git/spiral-atlas/pain_ledger.jsonl', episodes);
  append(
    box,
    '.git/spiral-atlas/trials.jsonl',
    sessions.map(({ day = 0, shown = [], withheld = [] }, at) => ({
      type: 'start',
      session: `s${at}`,
      at: onDay(day),
      shown,
      withheld,
    })),
  );
}

/** One lesson's trial. Each arm is `[hits, n]`. */
export function trialSessions(arms, pain = 'aaaa') {
  return Object.entries(arms).flatMap(([arm, [hits, n]]) =>
    Array.from({ length: n }, (_, at) => ({ day: at % 5, [arm]: [pain], pains: at < hits ? [pain] : [] })),
  );
}

const STEPS = ['draft', 'branch', 'adversary', 'canary', 'regression', 'pull', 'merge', 'survive'];

/** A candidate of the discovery loop that passed the steps before `endsAt`, and ended there. */
export function recordCandidate(box, iteration, endsAt, outcome, text = 'a gap') {
  const attempt = (step, result, data) => ({
    ...{ type: 'attempt', at: onDay(0), step, approach: step, action: step },
    ...{ result, class: result === 'done' ? 'done' : 'progress', data },
  });
  append(box, `.git/spiral-atlas/work/discovery-${iteration}.jsonl`, [
    { type: 'start', at: onDay(0), goal: text, data: originOf(iteration, text) },
    ...STEPS.slice(0, STEPS.indexOf(endsAt)).map((step) => attempt(step, 'passed', madeBy(`area${iteration}`)[step])),
    attempt(endsAt, 'done', { outcome, reason: text }),
  ]);
}

/** Puts the text in every place that the page quotes from. */
export async function recordEverywhere(box, text) {
  const strays = Array.from({ length: 3 }, (_, day) => ({ day, pains: ['bbbb'] }));
  recordSessions(box, [...trialSessions({ shown: [2, 12], withheld: [2, 4] }), ...strays], (pain) =>
    pain === 'bbbb' ? `pain ${text}` : 'lib/auth.ts',
  );
  box.write('.atlas/overnight-plan.md', '## Evolution Ticket #1\n\n- **Status**: PENDING\n\n<!-- pain: bbbb -->\n');
  box.write('.atlas/ARCHITECTURE_MAP.md', `# Map\n\n## section ${text}\n<!-- sources: src/auth.ts -->\n\nText.\n`);
  await box.atlas(['map', 'check']);
  box.write('src/auth.ts', 'changed\n');
  recordCandidate(box, 1, 'adversary', 'adversary-failed', `gap ${text}`);
  recordCandidate(box, 2, 'survive', 'survived');
  append(box, '.atlas/decisions.jsonl', [
    { at: onDay(0), skill: `skill ${text}`, action: text, reason: `reason ${text}`, score: `score ${text}` },
    { at: onDay(1), skill: `skill ${text}`, action: 'promote', from: 'draft', to: 'active', reason: 'It passed.' },
  ]);
}
