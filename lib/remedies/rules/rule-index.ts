// Finds and reads a project's rules file, and caches the parsed rules for hooks.

import { existsSync } from 'node:fs';
import type { RuleRoute } from '../../pain/timeline.ts';
import { type FileMistake, fileAndLines } from '../../project/diagnostics/file-mistake.ts';
import type { Project } from '../../project/project.ts';
import { fileState, readCache, readMarkdown, writeCache } from '../../storage/files.ts';
import { errorCode, UserError } from '../../util/errors.ts';
import { shortHash } from '../../util/hash.ts';
import { splitLines } from '../../util/markdown.ts';
import { BUILD_ID } from '../../util/package.ts';
import { RULE_FORM, type Rule, routeOf, ruleSentence } from './rule.ts';
import { CONFLICT_ADVICE, type Methodology, parseMethodology } from './rules-file.ts';
import { unsafeTextReason } from './unsafe-text.ts';

export const RULES_SKILL = 'retrieval-methodology';

const MAX_METHODOLOGY_BYTES = 1 << 20;

export interface RuleIndex {
  rules: Rule[];
  routes: RuleRoute[];
  mistakes: FileMistake[];
}

export function methodologyPath(project: Project): string {
  return `${project.skillStore()}/${RULES_SKILL}/SKILL.md`;
}

/** The checkout's own rules file, or the main checkout's if it has none, as on a branch older than `atlas init`. */
function fileInForce(project: Project): string {
  const path = methodologyPath(project);
  return existsSync(project.tracked(path)) ? project.tracked(path) : project.shared(path);
}

export function readMethodologyBytes(file: string): Buffer | undefined {
  return readMarkdown(file, 'retrieval-methodology/SKILL.md', MAX_METHODOLOGY_BYTES);
}

function methodologyText(project: Project): string {
  return readMethodologyBytes(fileInForce(project))?.toString('utf8') ?? '';
}

export function readMethodology(project: Project): Methodology {
  return parseMethodology(methodologyText(project));
}

export function readRoutes(project: Project): RuleRoute[] {
  return readMethodology(project).rules.map(routeOf);
}

/** Reads the rules through a cache, for hooks. It never throws: an unreadable file is reported, and has no rules. */
export function cachedRules(project: Project, report: (problem: string) => void): RuleIndex {
  const cacheFile = project.local('cache', `rules-${shortHash(project.checkout.root)}.json`);
  let basis = '';
  try {
    const state = fileState(fileInForce(project));
    if (state === '') return { rules: [], routes: [], mistakes: [] };
    basis = BUILD_ID + state;
    const cached = readCache<RuleIndex & { basis: string }>(cacheFile);
    if (cached?.basis === basis) return cached;
  } catch {
    // The file itself is read next, and what is wrong with it is reported there.
  }
  let index: RuleIndex;
  try {
    index = indexRules(methodologyText(project), methodologyPath(project));
  } catch (error) {
    const isInTheFile = error instanceof UserError;
    const problem = isInTheFile ? error.message : `${methodologyPath(project)} cannot be read (${errorCode(error)}).`;
    report(problem);
    const mistake = { message: `${problem} Its rules are left out.`, identity: shortHash(problem) };
    index = { rules: [], routes: [], mistakes: [mistake] };
    // A system error is not cached, since it may pass while the file stays the same.
    if (!isInTheFile) return index;
  }
  try {
    writeCache(cacheFile, { basis, ...index });
  } catch {
    // Without a cache, the next hook parses the file again.
  }
  return index;
}

function indexRules(text: string, file: string): RuleIndex {
  const { rules, malformed, conflicts } = parseMethodology(text);
  const lines = splitLines(text);
  // A message gives only line numbers, so that a cloned file cannot put its own words in our messages.
  const mistakeAt = (numbers: readonly number[], advice: string): FileMistake[] => {
    const identity = shortHash([advice, ...numbers.map((line) => lines[line - 1])].join('\n'));
    return numbers.length > 0 ? [{ message: `${fileAndLines(file, numbers)} ${advice}`, identity }] : [];
  };
  const unsafe = rules.filter((rule) => unsafeTextReason(ruleSentence(rule))).map(({ line }) => line + 1);
  const mistakes = [
    ...mistakeAt(conflicts, CONFLICT_ADVICE),
    ...mistakeAt(malformed, `is left out: a rule reads "${RULE_FORM}", or "When running …", outside code fences.`),
    ...mistakeAt(unsafe, 'is left out, since it fails the safety check. `atlas lessons` says why.'),
  ];
  return { rules, routes: rules.map(routeOf), mistakes };
}
