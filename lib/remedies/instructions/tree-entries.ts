// Reads directory trees and nested lists of files, in which a path is spread over several lines.
import { type Line, toText } from './lines.ts';

export interface TreeEntry {
  /** The line's index, and the place of the name in it. */
  line: number;
  start: number;
  end: number;
  /** The folders that the entry stands under, outermost first. */
  folders: string[];
  name: string;
}

/** The bytes from `\xe2\x94` on are the box-drawing characters. */
const IN_TREE = /^((?:[\s|+`\\-]|\xe2\x94[\x80-\xbf]|\xc2\xa0)*)([\w.@][\w./@-]*)(?=\s|$)/;
const IN_LIST = /^(\s*[-*+] +\**`)([\w.@][\w./@-]*)`/;
const IN_HEADING = /^(#+ (?:[^`]*`)?)([\w.@][\w./@-]*\/)(?![\w.])/;
const FENCE = /^\s*(?:```|~~~)/;

export function treeEntries(lines: readonly Line[]): TreeEntry[] {
  const entries: TreeEntry[] = [];
  let open: { depth: number; name: string }[] = [];
  for (const [line, { text, place }] of lines.entries()) {
    const isHeading = place === 'prose' && text.startsWith('#');
    if (isHeading || FENCE.test(text)) open = [];
    const pattern = place === 'code' ? IN_TREE : isHeading ? IN_HEADING : IN_LIST;
    const [, lead = '', name] = (!FENCE.test(text) && pattern.exec(text)) || [];
    if (name === undefined) continue;
    const depth = isHeading ? -1 : toText(lead.replace(/\**`$/, '')).length;
    open = open.filter((above) => above.depth < depth);
    // Without a drawn branch, only a slash shows that the line above is a folder.
    const isDrawn = place === 'code' && /\S/.test(lead);
    const folders = open.filter((above) => isDrawn || above.name.endsWith('/')).map((above) => above.name);
    if (folders.length > 0)
      entries.push({ line, start: lead.length, end: lead.length + name.replace(/\/$/, '').length, folders, name });
    open.push({ depth, name });
  }
  return entries;
}
