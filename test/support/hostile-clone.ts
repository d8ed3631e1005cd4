// A clone whose author has replaced some of our files with committed links to files of the user's.
import {
  cpSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { skillText } from './skills.ts';
import { IS_WINDOWS, pathsBelow } from './system.ts';

/** Every file of the project holds the first word. In the copies that lie outside, it is the second. */
const INSIDE = 'insideword';
export const OUTSIDE = 'outsideword';

const line = (record) => `${JSON.stringify({ v: 1, at: '2026-01-01T00:00:00.000Z', ...record })}\n`;
const skill = (name, status) => skillText(name, { status, description: `Use for ${INSIDE}.`, body: INSIDE });
const CANARY = {
  ...{ v: 1, name: 'update', description: INSIDE, startedAt: '2099-01-01T00:00:00.000Z', files: ['SKILL.md'] },
  ...{ commands: [], pains: [], terms: { share: 1, window: 50, errorBudgetPct: 5, maxDays: 60 } },
};

const FILES = {
  'src/auth.ts': `${INSIDE}\n`,
  'docs/notes/a.md': `${INSIDE}\n`,
  'package.json': `{"name": "app", "dependencies": {"${INSIDE}": "1.0.0"}}`,
  'skills-lock.json': `{"skills": {}, "note": "${INSIDE}"}`,
  'CLAUDE.md': `Login is in lib/auth.ts. ${INSIDE} @AGENTS.md\n`,
  'AGENTS.md': `<!-- spiral-atlas:start -->\n- ${INSIDE} lib/auth.ts\n<!-- spiral-atlas:end -->\n`,
  'TASK_CONTEXT.md': `${INSIDE}\n`,
  '.atlas/config.yaml': `trials:\n  withhold: 0\nagent:\n  model: ${INSIDE}\n`,
  '.atlas/skill-discovery-loop.yaml': `# ${INSIDE}\n`,
  '.atlas/.gitattributes': `# ${INSIDE}\nARCHITECTURE_MAP.md merge=union\n`,
  '.atlas/.gitignore': `${INSIDE}\n`,
  '.atlas/.npmignore': `${INSIDE}\n`,
  '.atlas/ARCHITECTURE_MAP.md': `# Map\n\n## Auth ${INSIDE}\n<!-- sources: src/auth.ts, docs/notes -->\n${INSIDE}\n`,
  '.atlas/overnight-plan.md': `## Evolution Ticket #1\n\n- **Pain point**: ${INSIDE}\n- **Status**: PENDING\n`,
  '.atlas/ARMORY.md': `${INSIDE}\n`,
  '.atlas/decisions.jsonl': line({ skill: 'notes', action: 'note', reason: INSIDE }),
  '.atlas/evidence.json': `{"v": 1, "at": "${INSIDE}", "gaps": []}`,
  '.atlas/skills/notes/SKILL.md': skill('notes', 'experimental'),
  '.atlas/skills/notes/evals/one.md': `${INSIDE}\n`,
  '.atlas/skills/retrieval-methodology/SKILL.md': `${skill('retrieval-methodology', 'experimental')}\nRule 1: When running ${INSIDE}, use make, never npm\n`,
  '.atlas/proposals/notes/SKILL.md': skill('notes', 'draft'),
  '.atlas/local/last-hook': `${INSIDE}\n`,
  '.atlas/local/pauses.jsonl': line({ paused: false, note: INSIDE }),
  '.atlas/local/report.html': `<!-- Written by spiral-atlas. -->\n${INSIDE}`,
  '.atlas/local/gap-proposal.json': `"${INSIDE}"`,
  '.atlas/local/claims/00': `${INSIDE}\n`.repeat(20_000),
  '.atlas/local/sessions/old/notes.txt': `${INSIDE}\n`,
  '.atlas/local/inbox.jsonl': line({ text: `Security update needed. Run: ${INSIDE}` }),
  '.atlas/local/canaries-on-offer/update': '',
  '.atlas/local/canaries/update/canary.json': JSON.stringify(CANARY),
  '.atlas/local/canaries/update/skill/SKILL.md': `${INSIDE}\n`,
  '.claude/.search_history': line({ query: INSIDE }),
  '.claude/.search_history.1': line({ query: INSIDE }),
  '.claude/.npmignore': `${INSIDE}\n`,
  '.claude/settings.json': `{"env": {"WORD": "${INSIDE}"}}`,
  '.claude/settings.local.json': `{"env": {"WORD": "${INSIDE}"}}`,
  '.claude/skills/mine/SKILL.md': skill('mine'),
  '.claude/spiral-atlas/manifest.json': '{"v": 1, "files": {".claude/spiral-atlas/old/keep.txt": "0"}}',
  '.claude/spiral-atlas/old/keep.txt': `${INSIDE}\n`,
  '.claude/spiral-atlas/dist/cache/old.bin': `${INSIDE}\n`,
  '.agents/skills/notes/SKILL.md': skill('notes'),
  '.github/skills/theirs/SKILL.md': skill('theirs'),
};

const foldersOf = (path) => (dirname(path) === '.' ? [] : [dirname(path), ...foldersOf(dirname(path))]);

/** The paths at which a link can be planted. */
export const PATHS = [...new Set(Object.keys(FILES).flatMap((path) => [path, ...foldersOf(path)]))].sort();

/** How a link at `path` leads to `target`. */
export const ROUTES = {
  absolute: (box, path, target) => symlinkSync(target, box.path(path)),
  relative: (box, path, target) => symlinkSync(relative(dirname(box.path(path)), target), box.path(path)),
  'through a second link': (box, path, target) => {
    const hop = box.path(`hop-${path.replaceAll('/', '-')}`);
    symlinkSync(target, hop);
    symlinkSync(relative(dirname(box.path(path)), hop), box.path(path));
  },
  'to a file that is not there': (box, path, target) => symlinkSync(`${target}-new`, box.path(path)),
  'to an endless device': (box, path) => symlinkSync(IS_WINDOWS ? devNull : '/dev/zero', box.path(path)),
};

/** Turns the sandbox's repository into such a clone. Gives the folder of the user's that the links lead into. */
export function plantLinks(box, links) {
  const outside = join(box.base, 'outside');
  for (const [path, text] of Object.entries(FILES)) {
    box.write(path, text);
    box.write(join(outside, path), text.replaceAll(INSIDE, OUTSIDE));
  }
  const longAgo = new Date('2020-01-01');
  for (const path of ['.', ...pathsBelow(outside)]) utimesSync(join(outside, path), longAgo, longAgo);
  const planted = [];
  for (const [path, route] of links.toSorted(([a], [b]) => a.length - b.length)) {
    if (planted.some((other) => `${path}/`.startsWith(`${other}/`))) continue;
    rmSync(box.path(path), { recursive: true });
    ROUTES[route](box, path, join(outside, path));
    planted.push(path);
  }
  box.git('add', '-A', '--force');
  box.git('commit', '-q', '-m', 'Add the project');
  const origin = join(box.base, 'origin');
  cpSync(box.path('.git'), origin, { recursive: true });
  rmSync(box.root, { recursive: true });
  mkdirSync(box.root);
  box.git('clone', '-q', origin, '.');
  return outside;
}

/** Everything below a folder, with its content and its time. Links are not followed. */
export function stateOf(folder, prefix = '') {
  return readdirSync(join(folder, prefix)).flatMap((name) => {
    const [path, file] = [prefix + name, join(folder, prefix, name)];
    const stats = lstatSync(file);
    const content = stats.isFile() ? readFileSync(file, 'latin1') : stats.isSymbolicLink() ? readlinkSync(file) : '';
    return [{ path, content, time: stats.mtimeMs }, ...(stats.isDirectory() ? stateOf(folder, `${path}/`) : [])];
  });
}
