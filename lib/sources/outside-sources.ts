// The list of outside sources, and their lookup by name.

import { UserError } from '../util/errors.ts';
import { quoted } from '../util/quoted.ts';
import { anthropic } from './providers/anthropic.ts';
import { context7 } from './providers/context7.ts';
import { findSkills } from './providers/find-skills.ts';
import { mcpRegistry } from './providers/mcp-registry.ts';
import { npmSearch } from './providers/npm-search.ts';
import { vendorDocs } from './providers/vendor-docs.ts';
import type { Source } from './source.ts';

export const SOURCES: readonly Source[] = [context7, anthropic, findSkills, vendorDocs, mcpRegistry, npmSearch];

export function sourceNamed(typed: string): Source {
  const name = typed.trim().toLowerCase();
  // Community skills come from the find-skills search.
  const source = name === 'community' ? findSkills : SOURCES.find((known) => known.name === name);
  if (source) return source;
  throw new UserError(
    `No source is named ${quoted(typed)}. Choose among ${SOURCES.map((known) => known.name).join(', ')}.`,
  );
}

/** Like `sourceNamed`, and also takes `catalog` for the user's catalogs, which are fetched with git. */
export function searchedSource(typed: string): Source | 'catalog' {
  return /^catalogs?$/i.test(typed.trim()) ? 'catalog' : sourceNamed(typed);
}
