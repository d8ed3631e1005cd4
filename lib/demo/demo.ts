// Plays the made-up week, and leaves its report.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { madeUp } from '../hosts/claude-code/made-up-payloads.ts';
import { readConfig } from '../project/config/read.ts';
import { readFaults } from '../project/fault-reports.ts';
import { projectAround } from '../project/find-project.ts';
import { type ProjectOverview, projectOverview } from '../report/overview.ts';
import { writePage } from '../report/page-file.ts';
import { MADE_UP_MARKER } from '../report/status.ts';
import { writeWhole } from '../storage/files.ts';
import { UserError } from '../util/errors.ts';
import type { Fields } from '../util/json.ts';
import { DAY_MS } from '../util/time.ts';
import { Stage } from './stage.ts';
import { CHANGE, callsOf, MAP_SECTION, SESSIONS_BY_DAY, SHOP_FILES } from './week.ts';

const [HOUR_MS, STEP_MS] = [DAY_MS / 24, 20_000];

export interface Demo {
  overview: ProjectOverview;
  /** The fullest that a session was given. */
  brief: string;
  changedFile: string;
  page: string;
  /** Where it was kept, if it was. */
  project?: string;
}

export async function runDemo(keep: boolean, now: Date): Promise<Demo> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'atlas-demo-')));
  const stage = new Stage(folder);
  const page = join(folder, 'report.html');
  let doomed = [folder];
  try {
    const played = await stage.enter(() => play(stage, now));
    await writePage(page, played.overview);
    doomed = keep ? [stage.home] : [stage.home, stage.root];
    return { ...played, changedFile: CHANGE.path, page, project: keep ? stage.root : undefined };
  } finally {
    for (const path of doomed) rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function play(stage: Stage, now: Date): Promise<Pick<Demo, 'overview' | 'brief'>> {
  for (const [path, content] of Object.entries(SHOP_FILES)) stage.write(path, content);
  stage.atlas(['init', '--yes', '--no-import', '--no-permissions']);
  stage.atlas(['map', 'add', MAP_SECTION.title, '--sources', MAP_SECTION.source], MAP_SECTION.text);
  const project = projectAround(stage.root);
  writeWhole(project.local(MADE_UP_MARKER), '');

  const firstDayMs = (Math.floor(now.getTime() / DAY_MS) - SESSIONS_BY_DAY.length) * DAY_MS;
  let brief = '';
  for (const [day, sessions] of SESSIONS_BY_DAY.entries()) {
    for (let nth = 0; nth < sessions; nth++) {
      const startMs = firstDayMs + day * DAY_MS + (9 + nth) * HOUR_MS;
      const told = await playSession(stage, `made-up-${day}-${nth}`, startMs, day === CHANGE.day && nth === 0);
      if (told.length > brief.length) brief = told;
    }
  }

  // A hook never fails aloud, and a story with holes in it would mislead.
  const [fault] = readFaults(project);
  if (fault)
    throw new UserError(`A hook failed in the demo: ${fault.detail}. Check the install with \`atlas doctor\`.`);
  return { overview: await projectOverview(project, await readConfig(project), now, true), brief };
}

/** Returns the session's brief. */
async function playSession(stage: Stage, session: string, startMs: number, makesChange: boolean): Promise<string> {
  let steps = 0;
  const deliver = (payload: Fields) => stage.deliver(payload, session, new Date(startMs + STEP_MS * steps++));
  const { toModel: brief = '' } = await deliver(madeUp.start());
  if (makesChange) {
    stage.write(CHANGE.path, CHANGE.content);
    await deliver(madeUp.write(join(stage.root, CHANGE.path), CHANGE.content));
  }
  for (const call of callsOf(session, brief, stage.root)) await deliver(call);
  await deliver(madeUp.end());
  return brief;
}
