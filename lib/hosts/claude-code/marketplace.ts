// Reads and edits a catalog's marketplace.json, in which each published skill is one plugin entry.
import { posix } from 'node:path';
import { fieldsOf, stringOf } from '../../util/json.ts';
import { parseJsonObject, withAppended, withReplaced } from '../../util/json-edit.ts';

export const MARKETPLACE_PATH = '.claude-plugin/marketplace.json';

interface MarketplaceEntry {
  index: number;
  name: string;
  description?: string;
  /** The folder of the entry's skill, from the repository's root. Undefined for a plugin that lives elsewhere. */
  folder?: string;
  /** The hash of the skill's files. Only an entry that we wrote has one. */
  hash?: string;
}

export interface ListedSkill {
  name: string;
  description: string;
  hash: string;
}

export const listedFolder = (name: string): string => `skills/${name}`;

export function marketplaceEntries(text: string): MarketplaceEntry[] {
  const { plugins } = parseJsonObject(text, `The catalog's ${MARKETPLACE_PATH}`);
  const entries = Array.isArray(plugins) ? plugins.map(fieldsOf) : [];
  return entries.flatMap((entry, index) => {
    const { name, description, source, skills, metadata } = entry ?? {};
    if (typeof name !== 'string') return [];
    const only = Array.isArray(skills) && skills.length === 1 ? stringOf(skills[0]) : undefined;
    const folder = typeof source === 'string' ? posix.join(source, only ?? '') : undefined;
    return { index, name, description: stringOf(description), folder, hash: stringOf(fieldsOf(metadata)?.contentHash) };
  });
}

export function marketplaceEntryOf(text: string, name: string): MarketplaceEntry | undefined {
  return marketplaceEntries(text).find((entry) => entry.name === name);
}

/** The text of an empty marketplace. Its name omits words such as "claude", since the host refuses those. */
export function newMarketplace(repository: string, owner: string): string {
  const words = repository.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const name = [...words.filter((word) => !/claude|anthropic|official|^catalog$/.test(word)), 'catalog'].join('-');
  const marketplace = { name, owner: { name: owner }, metadata: { description: 'Shared skills' }, plugins: [] };
  return `${JSON.stringify(marketplace, null, 2)}\n`;
}

/** Adds or updates a skill's entry, and no other byte. With no version, the host takes each commit for an update. */
export function withMarketplaceEntry(text: string, { name, description, hash }: ListedSkill): string {
  const listing = marketplaceEntryOf(text, name);
  if (listing) {
    const described = withReplaced(text, ['plugins', listing.index, 'description'], description);
    return withReplaced(described, ['plugins', listing.index, 'metadata', 'contentHash'], hash);
  }
  const skills = [`./${listedFolder(name)}`];
  const entry = { name, description, source: './', strict: false, skills, metadata: { contentHash: hash } };
  return withAppended(text, ['plugins'], entry, MARKETPLACE_PATH);
}
