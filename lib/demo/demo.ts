// Runs `atlas demo`: plays a made-up week of sessions through the real hooks, and writes the report.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { madeUp } from '../hosts/claude-code/made-up-payloads.ts';
import { readConfig } from '../project/config/read.ts';
import { readFaults } from '../project/diagnostics/faults.ts';
import { projectAround } from '../project/find-project.ts';
import { DEFAULT_MAP_PATH } from '../remedies/map/sections.ts';
import { type ProjectOverview, projectOverview } from '../report/overview.ts';
import { MADE_UP_MARKER } from '../report/status.ts';
import { writePage } from '../report/write-page.ts';
import { readText, writeAtomic } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import type { Fields } from '../util/json.ts';
import { DAY_MS } from '../util/time.ts';
import { DemoProject } from './demo-project.ts';
import { actAsUser } from './scripted-user.ts';
import { CHANGE, CURE_DAY, callsOf, MAP_SECTION, reviewOf, SESSIONS_BY_DAY, SHOP_FILES } from './scripted-week.ts';

const [HOUR_MS, STEP_MS] = [DAY_MS / 24, 20_000];

export interface DemoResult {
  overview: ProjectOverview;
  /** The longest brief that any session was given. */
  brief: string;
  changedFile: string;
  page: string;
  /** The demo project's folder, if the user asked to keep it. */
  project?: string;
}

export async function runDemo(keep: boolean, now: Date): Promise<DemoResult> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'atlas-demo-')));
  const demo = new DemoProject(folder);
  const page = join(folder, 'report.html');
  let toRemove = [folder];
  try {
    const played = await demo.enter(() => play(demo, now));
    await writePage(page, played.overview);
    toRemove = keep ? [demo.home] : [demo.home, demo.root];
    return { ...played, changedFile: CHANGE.path, page, project: keep ? demo.root : undefined };
  } finally {
    for (const path of toRemove) rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function play(demo: DemoProject, now: Date): Promise<Pick<DemoResult, 'overview' | 'brief'>> {
  for (const [path, content] of Object.entries(SHOP_FILES)) demo.write(path, content);
  demo.commit();
  demo.atlas(['init', '--yes', '--no-import', '--no-permissions']);
  demo.atlas(['map', 'add', MAP_SECTION.title, '--sources', MAP_SECTION.source], MAP_SECTION.text);
  const project = projectAround(demo.root);
  writeAtomic(project.local(MADE_UP_MARKER), '');

  const firstDayMs = (Math.floor(now.getTime() / DAY_MS) - SESSIONS_BY_DAY.length) * DAY_MS;
  const config = await readConfig(project);
  let brief = '';
  for (const [day, sessions] of SESSIONS_BY_DAY.entries()) {
    if (day === CURE_DAY) await actAsUser({ project, config, now: new Date(firstDayMs + day * DAY_MS) });
    for (let nth = 0; nth < sessions; nth++) {
      const startMs = firstDayMs + day * DAY_MS + (9 + nth) * HOUR_MS;
      const told = await playSession(demo, day, nth, startMs);
      if (told.length > brief.length) brief = told;
    }
  }

  // Hooks only log their errors, so the log is checked. A report with missing events would mislead.
  const [fault] = readFaults(project);
  if (fault)
    throw new UserError(`A hook failed in the demo: ${fault.detail}. Check the install with \`atlas doctor\`.`);
  return { overview: await projectOverview(project, config, now, true), brief };
}

/** Plays one session through the hooks, and returns the brief that it was given. */
async function playSession(demo: DemoProject, day: number, nth: number, startMs: number): Promise<string> {
  const session = `made-up-${day}-${nth}`;
  let steps = 0;
  const deliver = (payload: Fields) => demo.deliver(payload, session, new Date(startMs + STEP_MS * steps++));
  const { toModel: brief = '' } = await deliver(madeUp.start());
  if (day === CHANGE.day && nth === 0) {
    demo.write(CHANGE.path, CHANGE.content);
    await deliver(madeUp.write(join(demo.root, CHANGE.path), CHANGE.content));
  }
  for (const call of callsOf(session, brief, demo.root, day)) await deliver(call);
  if (day === SESSIONS_BY_DAY.length - 1 && nth === 0) {
    // The agent reads the stale section, which leaves a pain for the user to heal.
    const map = join(demo.root, DEFAULT_MAP_PATH);
    await deliver(madeUp.read(map, readText(map)));
  }
  if (nth === 1) for (const step of reviewOf(day)) await deliver(step);
  await deliver(madeUp.end());
  return brief;
}
