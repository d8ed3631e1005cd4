// The list of outside sources, and their lookup by name.
import { quoted } from '../pain/describe.ts';
import { UserError } from '../util/errors.ts';
import { anthropic } from './anthropic.ts';
import { context7 } from './context7.ts';
import { findSkills } from './find-skills.ts';
import { mcpRegistry } from './mcp-registry.ts';
import { npmSearch } from './npm.ts';
import type { Source } from './source.ts';
import { vendorDocs } from './vendor-docs.ts';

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
