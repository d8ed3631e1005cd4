// Where a project's rules are, and the parsed copy that hooks read.
import { existsSync } from 'node:fs';
import { UserError } from '../../base/errors.ts';
import { fileState, readCache, writeCache } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { readMarkdown } from '../../base/markdown.ts';
import type { Project } from '../../base/project.ts';
import { BUILD_ID } from '../../base/version.ts';
import type { Route } from '../../pain/detectors/dead-route.ts';
import { type Methodology, parseMethodology } from './methodology.ts';
import { type Rule, routeOf } from './rule.ts';

export const RULES_SKILL = 'retrieval-methodology';

const MAX_METHODOLOGY_BYTES = 1 << 20;

export interface RuleIndex {
  rules: Rule[];
  routes: Route[];
}

export function methodologyPath(project: Project): string {
  return `${project.skillStore()}/${RULES_SKILL}/SKILL.md`;
}

/** A worktree on a branch older than `init` follows the main checkout's rules. */
function fileInForce(project: Project): string {
  const path = methodologyPath(project);
  return existsSync(project.tracked(path)) ? project.tracked(path) : project.shared(path);
}

export function readMethodologyBytes(file: string): Buffer | undefined {
  return readMarkdown(file, 'retrieval-methodology/SKILL.md', MAX_METHODOLOGY_BYTES);
}

export function readMethodology(project: Project): Methodology {
  return parseMethodology(readMethodologyBytes(fileInForce(project))?.toString('utf8') ?? '');
}

export function readRoutes(project: Project): Route[] {
  return readMethodology(project).rules.map(routeOf);
}

/** For hooks. A file that cannot be read has no rules, and is reported once per change. */
export function cachedRules(project: Project, report: (problem: string) => void): RuleIndex {
  const state = fileState(fileInForce(project));
  if (state === '') return { rules: [], routes: [] };
  const cacheFile = project.local('cache', `rules-${shortHash(project.checkout.root)}.json`);
  const cached = readCache<RuleIndex & { basis: string }>(cacheFile);
  if (cached?.basis === BUILD_ID + state) return cached;
  let rules: Rule[] = [];
  try {
    rules = readMethodology(project).rules;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    report(error.message);
  }
  const index = { rules, routes: rules.map(routeOf) };
  writeCache(cacheFile, { basis: BUILD_ID + state, ...index });
  return index;
}
