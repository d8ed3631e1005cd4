// The interface that every outside source of skills and docs implements.

import { UserError } from '../util/errors.ts';
import { codeSpan } from '../util/markdown.ts';
import type { SkillLocation } from './location.ts';
import type { Need } from './needs/need.ts';
import type { OutboundRequest } from './permits.ts';
import type { SourceClient, SourceSettings } from './source-client.ts';

/** Where results come from, in the order in which they are offered. */
export const SOURCE_ORDER = [
  'store',
  'mirrors',
  'catalog',
  'context7',
  'anthropic',
  'find-skills',
  'vendor-docs',
  'mcp-registry',
  'community',
  'npm',
] as const;
export type SourceName = (typeof SOURCE_ORDER)[number];

/**
 * `listed` is in a catalog that the settings name, `official` is the publisher's own work, `indexed` passed Context7's
 * screening, and anybody can publish `unreviewed`.
 */
type Trust = 'local' | 'listed' | 'official' | 'indexed' | 'unreviewed';

/** One search result as a source gave it. Its text is untrusted until `resolveNeeds` makes it safe to show. */
export interface SourceOffer {
  source: SourceName;
  kind: 'skill' | 'plugin' | 'docs' | 'mcp-server' | 'dependency';
  trust: Trust;
  name: string;
  description?: string;
  publisher?: string;
  version?: string;
  url?: string;
  /** Remarks for the user. We write these ourselves, so they are safe to show. */
  notes?: string[];
  location?: SkillLocation;
}

export interface SourceOutcome {
  source: SourceName;
  origin: string | null;
  /** `partial` means that the source gave results, but some of its requests failed. */
  state: 'answered' | 'partial' | 'failed' | 'not-approved' | 'skipped';
  details: string[];
}

export interface Source {
  name: SourceName;
  /** A general description of what the source is sent, for `atlas sources`. */
  receives: string;
  /** The address to search for this need. Undefined skips the source, for the reason in `whySkipped`. */
  address(settings: SourceSettings, need: Pick<Need, 'site' | 'isDerived'>): string | undefined;
  whySkipped?: string;
  /** Other addresses that a search reaches. */
  alsoReaches?(address: string): string[];
  /** Describes exactly what a search for these needs would send, for the user to approve. */
  sends(needs: readonly Need[], address: string): string;
  search(client: SourceClient, need: Need): Promise<SourceOffer[]>;
}

/** The source's address for each need. A bad setting comes back as `problem`, so the other sources still run. */
export function addressesOf(
  source: Source,
  settings: SourceSettings,
  needs: readonly Pick<Need, 'site' | 'isDerived'>[],
): { addresses: (string | undefined)[]; problem?: string } {
  try {
    return { addresses: needs.map((need) => source.address(settings, need)) };
  } catch (error) {
    if (error instanceof UserError) return { addresses: [], problem: error.message };
    throw error;
  }
}

export function sourceOrigins(source: Source, address: string): Pick<OutboundRequest, 'source' | 'origins'> {
  const addresses = [address, ...(source.alsoReaches?.(address) ?? [])];
  return { source: source.name, origins: [...new Set(addresses.map((one) => new URL(one).origin))] };
}

export function codeSpanList(texts: readonly string[]): string {
  return [...new Set(texts)].map(codeSpan).join(', ');
}

export function searchWords(needs: readonly Need[]): string {
  return `the search words ${codeSpanList(needs.map(({ text }) => text))}`;
}
