// Writes a skill's first cases: either drafted by a model, or one template to fill in.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { CASES_FOLDER, deliveredPart, mainFile } from '../../library/files/tree.ts';
import { applyChanges, changeTo } from '../../storage/changes.ts';
import { listFolder } from '../../storage/files.ts';
import { UserError } from '../../util/errors.ts';
import { redact } from '../../util/redact.ts';
import { clip, oneLine } from '../../util/text.ts';
import { asData, askModel, contractSection } from '../ask-model.ts';
import type { RunPool } from '../run-pool.ts';
import { isTypedOnly } from '../runners/offer-skills.ts';
import type { SkillUnderTest } from '../skill-under-test.ts';
import { MIN_CASES } from '../verdict.ts';
import { caseFile, checksFrom, type EvalCase, PLACEHOLDER_PROMPT, parseCase } from './case.ts';
import { checkText } from './graders.ts';
import { isTrivial } from './weak-checks.ts';

export const DRAFT_TRIES = 3;
const MODEL_WRITTEN = '# Written by a model. Read the prompt and every check before you rely on it.';

const draftShape = z.object({
  cases: z.array(
    z.object({
      name: z.string(),
      prompt: z.string(),
      checks: z.array(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
      files: z.optional(z.record(z.string(), z.string())),
    }),
  ),
  shouldTrigger: z.array(z.string()),
  shouldNotTrigger: z.array(z.string()),
});

type ProposedCase = Omit<EvalCase, 'checks'> & { checks: readonly unknown[] };

interface DraftedCases {
  cases: EvalCase[];
  /** One reason for each answer or proposed case that was discarded. */
  dropped: string[];
}

export const CASE_TEMPLATE = `---
# A case: checks on top, the prompt below. A run passes when every check does.
checks:
  - answer: words that a right answer holds
  # - answer-matches: '^Version \\d+'
  # - answer-lacks: I could not
  # - file: CHANGELOG.md
  #   contains: '## Fixed'
  # - changes-files: true
  # - command: npm test
  # - uses: Bash
  #   with: npm run unit
  # - avoids: any
  #   with: git push
  # - wasted-calls: 1
  # - judge: Every entry is one sentence.
# Whether this prompt should load the skill. A case may have this and no checks.
# trigger: true
# Written into the run's copy of the repository first.
# files:
#   notes/2.1.md: Fixed the login.
---

${PLACEHOLDER_PROMPT}
`;

function proposedIn({ cases, shouldTrigger, shouldNotTrigger }: z.output<typeof draftShape>): ProposedCase[] {
  const triggers = (id: string, prompts: readonly string[], trigger: boolean): ProposedCase[] =>
    prompts.map((prompt) => ({ id, prompt, checks: [], trigger }));
  return [
    ...cases.map(({ name, ...rest }) => ({ id: name, ...rest })),
    ...triggers('should-trigger', shouldTrigger, true),
    ...triggers('should-not-trigger', shouldNotTrigger, false),
  ];
}

/** Validates a proposed case by formatting and parsing it, so that the saved file is sure to be readable. */
function validated(proposed: ProposedCase): EvalCase {
  const words = proposed.id.toLowerCase().match(/[a-z0-9]+/g) ?? ['case'];
  const id = words.slice(0, 6).join('-').slice(0, 60);
  const checks = checksFrom(proposed.checks, (_, problem) => {
    throw new UserError(`${id}: ${problem}`);
  });
  const trivial = checks.find(isTrivial);
  if (trivial) throw new UserError(`${id}: almost any run passes the check "${checkText(trivial)}".`);
  return parseCase(id, redact(caseFile({ ...proposed, checks })), id);
}

interface CaseRequest {
  key: readonly unknown[];
  /** What the model is told besides the contract. */
  context: string[];
  /** How many cases with checks to ask for, and which sorts of trigger prompt there have to be. */
  wanted: number;
  triggers: boolean[];
  existing: readonly EvalCase[];
  objectionTo?(evalCase: EvalCase): Promise<string | undefined>;
}

function shortfallOf(
  cases: readonly EvalCase[],
  { wanted, triggers }: Pick<CaseRequest, 'wanted' | 'triggers'>,
): string[] {
  const withChecks = cases.filter(({ checks }) => checks.length > 0).length;
  const lacks = (expected: boolean): boolean =>
    triggers.includes(expected) && !cases.some(({ trigger }) => trigger === expected);
  return [
    withChecks < wanted && `only ${withChecks} of the ${wanted} cases with checks can be used`,
    lacks(true) && 'no prompt should trigger the skill',
    lacks(false) && 'no prompt should leave the skill alone',
  ].filter((problem) => problem !== false);
}

/** Asks until there are enough cases or no tries left. Each retry keeps the usable ones, and says what was wrong. */
export async function askForCases(pool: RunPool, request: CaseRequest): Promise<DraftedCases> {
  const drafted: DraftedCases = { cases: [], dropped: [] };
  const prompts = new Set(request.existing.map(({ prompt }) => prompt));
  for (let tries = 0; tries < DRAFT_TRIES; tries++) {
    const shortfall = shortfallOf(drafted.cases, request);
    if (shortfall.length === 0) break;
    const prompt = [
      contractSection('skill-regression-test', 'Writing cases'),
      `Give at least ${request.wanted} cases with checks.`,
      ...request.context,
      asData('prompts-in-use', [...prompts]),
      ...(tries > 0 ? [asData('problems-with-the-last-answer', [...shortfall, ...drafted.dropped])] : []),
    ].join('\n\n');
    const key = ['cases', ...request.key, tries];
    const { answer, objection } = await askModel(pool, { key, prompt, shape: draftShape, mayLook: true });
    if (objection !== undefined) drafted.dropped.push(objection);
    for (const proposed of answer ? proposedIn(answer) : []) {
      const evalCase = validatedOrProblem(proposed);
      if (typeof evalCase === 'string') drafted.dropped.push(evalCase);
      else if (!prompts.has(evalCase.prompt)) {
        const problem = await request.objectionTo?.(evalCase);
        if (problem) drafted.dropped.push(`${evalCase.id}: ${problem}`);
        else {
          drafted.cases.push(evalCase);
          prompts.add(evalCase.prompt);
        }
      }
    }
  }
  return drafted;
}

function validatedOrProblem(proposed: ProposedCase): EvalCase | string {
  try {
    return validated(proposed);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return oneLine(redact(error.message));
  }
}

/** Has a model draft a skill's cases. It aims for `wanted`, and throws with fewer than a verdict takes. */
export async function draftCases(
  pool: RunPool,
  { skill, tree, arm }: SkillUnderTest,
  existing: readonly EvalCase[],
  wanted = MIN_CASES,
): Promise<DraftedCases> {
  const [offered = { name: skill.name, tree }] = arm.skills;
  const triggers = isTypedOnly(offered) ? [] : [true, false];
  const shown = { text: mainFile(offered.tree).toString('utf8'), files: [...deliveredPart(offered.tree).keys()] };
  // The key holds the time, so that a draft that the user discarded never comes back from the cache.
  const key = [pool.clock().toISOString()];
  const drafted = await askForCases(pool, { key, context: [asData('skill', shown)], wanted, triggers, existing });
  const cases = drafted.cases.filter(({ trigger }) => trigger === undefined || triggers.length > 0);
  const shortfall = shortfallOf(cases, { wanted: MIN_CASES, triggers });
  if (shortfall.length === 0) return { ...drafted, cases };
  const problems = clip([...shortfall, ...new Set(drafted.dropped)].join('; '), 600);
  throw new UserError(
    `Nothing was written. After ${DRAFT_TRIES} tries, ${problems}. Try another --model, or start from --template.`,
  );
}

export function draftFile(evalCase: EvalCase): string {
  return caseFile(evalCase).replace('\n', `\n${MODEL_WRITTEN}\n`);
}

/** Writes case files under names that are free in any letter case. Returns their paths for display. */
export function addCaseFiles(
  { skill, live, place }: SkillUnderTest,
  files: readonly [id: string, text: string][],
  dryRun = false,
): string[] {
  const present = [skill, live ?? []].flat().flatMap(({ folder }) => listFolder(join(folder, CASES_FOLDER)));
  const taken = new Set(['readme.md', ...present.map((name) => name.toLowerCase())]);
  const named = files.map(([id, text]) => {
    let name = `${id}.md`;
    for (let number = 2; taken.has(name); number++) name = `${id}-${number}.md`;
    taken.add(name);
    return { path: `${CASES_FOLDER}/${name}`, text };
  });
  if (!dryRun) applyChanges(named.flatMap(({ path, text }) => changeTo(join(skill.folder, path), text)));
  return named.map(({ path }) => `${place}/${path}`);
}
