// Writes the table in ARMORY.md, which names the best skill or map section for each niche (a job that skills compete
// for). Text around the table is the user's, and is kept.

import type { Project } from '../project/project.ts';
import { changeTo, type FileChange } from '../storage/changes.ts';
import { readMarkdown } from '../storage/files.ts';
import { appendBlock, codeSpan, replaceLines, splitLines } from '../util/markdown.ts';
import { compareText } from '../util/text.ts';
import type { Decision } from './decisions.ts';
import { ownField } from './files/skill-text.ts';
import { mirroredSkills } from './mirrors/sync.ts';
import { patchTargetOf, type Skill } from './skill.ts';

export const ARMORY_PATH = '.atlas/ARMORY.md';
const [OPENING, CLOSING] = ['<!-- atlas-armory: 1 -->', '<!-- /atlas-armory -->'];
const HEADER = ['| Niche | Tool | Status | Score | Since |', '|---|---|---|---|---|'];
const PREAMBLE = [
  '# Armory',
  '',
  'The best tool of each niche. spiral-atlas rewrites the table; write your own notes around it.',
];

export interface ArmoryEntry {
  niche: string;
  /** A skill's name, or a map section's title. */
  tool: string;
  status: string;
  skill?: Skill;
  score?: string;
  since: string;
}

export function nicheOf(skill: Skill): string {
  return ownField(skill, 'niche') ?? patchTargetOf(skill) ?? skill.name;
}

/** Picks the best promoted skill or map section of each niche. Verified beats experimental, then the newest wins. */
export function armoryEntries(skills: readonly Skill[], decisions: readonly Decision[]): ArmoryEntry[] {
  const latest = new Map(decisions.filter(({ to }) => to !== undefined).map((decision) => [decision.skill, decision]));
  const scores = new Map(decisions.filter(({ score }) => score).map(({ content, score }) => [content, score]));
  const contenders: ArmoryEntry[] = [];
  for (const skill of mirroredSkills(skills)) {
    const { name: tool, status } = skill;
    const decision = latest.get(tool);
    if (!decision || status === 'unverified') continue;
    const score = scores.get(decision.content);
    contenders.push({ niche: nicheOf(skill), tool, status, skill, score, since: decision.at });
  }
  for (const { niche, section, score, at } of decisions)
    if (niche && section)
      contenders.push({ niche, tool: `map section ${section}`, status: 'verified', score, since: at });
  const rank = ({ status, since }: ArmoryEntry): string => `${Number(status === 'verified')} ${since}`;
  const best = new Map(
    contenders.sort((a, b) => compareText(rank(a), rank(b))).map((holder) => [holder.niche, holder]),
  );
  return [...best.values()].sort((a, b) => compareText(a.niche, b.niche));
}

export function planArmory(project: Project, skills: readonly Skill[], decisions: readonly Decision[]): FileChange[] {
  const file = project.tracked(ARMORY_PATH);
  const before = readMarkdown(file, ARMORY_PATH, 16 << 20);
  const cell = (text: string): string => codeSpan(text).replaceAll('|', '\\|');
  const rows = armoryEntries(skills, decisions).map(
    ({ niche, tool, status, score, since }) =>
      `| ${cell(niche)} | ${cell(tool)} | ${status} | ${score ? cell(score) : 'not measured'} | ${since.slice(0, 10)} |`,
  );
  if (!before && rows.length === 0) return [];
  const table = [OPENING, '', ...HEADER, ...rows, '', CLOSING];
  const lines = splitLines(before?.toString('utf8') ?? '').map((line) => line.trim());
  const end = lines.indexOf(CLOSING);
  const start = lines.lastIndexOf(OPENING, end);
  if (before && end !== -1 && start !== -1) return changeTo(file, replaceLines(before, start, end + 1, table));
  return changeTo(file, appendBlock(before ?? appendBlock(Buffer.alloc(0), PREAMBLE), table));
}
