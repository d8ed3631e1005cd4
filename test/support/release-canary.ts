import { projectAround } from '../../lib/project/find-project.ts';
import { startCanary } from '../../lib/remedies/canaries/canary.ts';
import { sandbox } from './in-sandbox.ts';

export const NAME = 'auto-release';
export const TEXT = 'Run `npm test`, then `npm run release -- <version>`. Mind the marmalade.\n';
export const TEAM = { share: 0.1, window: 50, errorBudgetPct: 2, maxDays: 60 };

export function start(box, { text = TEXT, ...changes } = {}) {
  const files = new Map([
    ['SKILL.md', { content: Buffer.from(text) }],
    ['scripts/tag.sh', { content: Buffer.from('git tag -s "$1"\n'), executable: true }],
  ]);
  const candidate = { name: NAME, description: 'Use when cutting a release', files, pains: [], terms: TEAM };
  startCanary(projectAround(box.root), { ...candidate, ...changes }, new Date());
  return box;
}

export const onTrial = async (changes = {}) => start(await sandbox().init(), changes);
export const outcomes = (box) => [
  ...new Map(box.records('.git/spiral-atlas/scorecard.jsonl').map(({ id, outcome }) => [id, outcome])).values(),
];
