// Whether two names of programs or scripts stand for the same job.
import { extname } from 'node:path';
import { editDistance } from '../../util/spelling.ts';
import { wordSet } from '../../util/text.ts';

const SIBLING_PROGRAMS = ['npm pnpm yarn bun', 'rg grep ag', 'docker podman', 'make just task', 'python py'].map(
  wordSet,
);
const SYNONYMS: Record<string, string> = { fmt: 'format', tsc: 'typecheck', types: 'typecheck', tests: 'test' };
/** A script with one of these in its name does something that the same name without it does not. */
const CHANGES_THE_JOB = wordSet(
  'fix write update watch clean deploy publish release reset drop delete force install help list e2e integration coverage',
);
/** The words that projects name one job by. The first are the names of a script that runs all checks. */
const JOBS = [
  'check checks verify validate ci qa',
  'test unit spec specs vitest jest mocha pytest',
  'lint eslint biome oxlint ruff clippy',
  'format prettier',
  'typecheck mypy',
  'build compile bundle',
  'dev start serve',
  'gen generate codegen',
  'setup bootstrap',
].map(wordSet);
const CHECKING_JOBS = JOBS.slice(1, 5);

/** `python3` is `python`, `gsed` is `sed`, and `gradlew` is `gradle`. */
export function areSameProgram(a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => name.replace(/[\d.]+$|\.(?:cmd|bat)$/, '')) as [string, string];
  const isVariant = (one: string, other: string): boolean =>
    other.length > 2 && (one === `g${other}` || one === `${other}w`);
  return first === second || isVariant(first, second) || isVariant(second, first);
}

export function areSiblingPrograms(a: string, b: string): boolean {
  return SIBLING_PROGRAMS.some((family) => [a, b].every((name) => family.has(name.replace(/[\d.]+$/, ''))));
}

function partsOfName(name: string): string[] {
  const parts = name.replace(/type[:_-]?check|check[:_-]?types?/i, 'typecheck').match(/[A-Z]?[a-z\d]+|[A-Z]+/g) ?? [];
  return parts
    .map((part) => part.toLowerCase())
    .map((part) => (Object.hasOwn(SYNONYMS, part) ? (SYNONYMS[part] as string) : part));
}

/** Whether one name holds all the parts of the other, as `test:unit` does of `unit`, or is a slip of the finger away. */
export function areRelatedNames(refused: string, other: string): boolean {
  const [old, now] = [partsOfName(refused), partsOfName(other)];
  const [lost, gained] = [old.filter((part) => !now.includes(part)), now.filter((part) => !old.includes(part))];
  if (old.length === 0 || now.length === 0 || [...lost, ...gained].some((part) => CHANGES_THE_JOB.has(part)))
    return false;
  return lost.length === 0 || gained.length === 0 || (refused.length > 4 && editDistance(refused, other) === 1);
}

/**
 * Whether two unlike names may stand for one job, as `check` and `verify` do. That is a guess until two sessions agree.
 * A script of all checks stands in for one check only if the agent chose it from the list, as `wasChosen` says.
 */
export function mayBeSameJob(refused: string, other: string, wasChosen = false): boolean {
  const [old, now] = [refused, other].map((name) => {
    const parts = partsOfName(name.replace(/^.*\/|\.\w+$/g, '')).filter((part) => part !== 'run' && part !== 'all');
    return JOBS.find((job) => parts.length > 0 && parts.every((part) => job.has(part)));
  });
  if (!old || extname(refused) !== extname(other)) return false;
  return old === now || (wasChosen && now === JOBS[0] && CHECKING_JOBS.includes(old));
}
