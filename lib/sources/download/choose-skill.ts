// Picks the skill that the user meant from a download, and chooses its name in the store.
import { posix } from 'node:path';
import { fieldIn, parseSkillText } from '../../library/files/skill-text.ts';
import { isSkillName } from '../../library/skill.ts';
import { UserError } from '../../util/errors.ts';
import { stringOf } from '../../util/json.ts';
import { baseName } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import { compareText, oneLine, plural } from '../../util/text.ts';
import { type Download, type DownloadEntry, folderOf, isBelow, SKILL_LIMIT } from './download.ts';

const MAX_LISTED = 100;

/** Reads a text field from the frontmatter of this SKILL.md. */
export async function frontmatterField(main: DownloadEntry, key: string): Promise<string | undefined> {
  if (main.kind !== 'file' || main.size > SKILL_LIMIT.bytes) return undefined;
  return stringOf(fieldIn(parseSkillText((await main.read()).toString()).fields, key));
}

function folderName({ rootName }: Download, main: DownloadEntry): string {
  return baseName(folderOf(main.path)) || rootName;
}

/** Turns a name into its slug, since indexes list a skill named `PDF Forms` as `pdf-forms`. */
function slug(name = ''): string {
  return name.toLowerCase().replace(/[\s_]+/g, '-');
}

async function matching(download: Download, mains: readonly DownloadEntry[], skill: string): Promise<DownloadEntry[]> {
  const byPath = mains.filter(({ path }) => folderOf(path) === skill);
  if (byPath.length > 0) return byPath;
  const named = mains.filter((main) => slug(folderName(download, main)) === slug(skill));
  for (const main of named.length > 0 ? [] : mains)
    if (slug(await frontmatterField(main, 'name')) === slug(skill)) named.push(main);
  // Matches outside hidden folders win, since repositories often keep copies in folders such as .claude/.
  const visible = named.filter(({ path }) => !/(?:^|\/)\./.test(path));
  return visible.length > 0 ? visible : named;
}

/** Drops each SKILL.md that lies inside another skill's folder, since it is just one of that skill's files. */
function outermost(mains: readonly DownloadEntry[]): DownloadEntry[] {
  const folders = mains.map(({ path }) => folderOf(path));
  const isInner = (folder: string): boolean => folders.some((outer) => outer !== folder && isBelow(outer, folder));
  return mains.filter(({ path }) => !isInner(folderOf(path)));
}

/** Returns the chosen skill's SKILL.md. Throws with a list of choices unless exactly one skill matches. */
export async function chooseSkill(download: Download, skill: string | undefined): Promise<DownloadEntry> {
  const within = posix.join('/', download.within ?? '').replace(/^\/|\/$/g, '');
  const found = download.entries.filter(({ path }) => /^skill\.md$/i.test(baseName(path)) && isBelow(within, path));
  const mains = [...new Map(found.map((main) => [folderOf(main.path), main])).values()];
  if (mains.length === 0)
    throw new UserError(`There is no SKILL.md in ${quoted(within || download.source)}. Check the address and the ref.`);
  const chosen = skill === undefined ? outermost(mains) : await matching(download, mains, skill);
  if (chosen[0] && chosen.length === 1) return chosen[0];

  const choices = (chosen.length > 0 ? chosen : mains).map(({ path }) => folderOf(path) || download.rootName);
  const problem =
    chosen.length > 0 ? `It holds ${plural(chosen.length, 'skill')}` : `It has no skill ${quoted(skill ?? '')}`;
  throw new UserError(
    [
      `${problem}. Pass --skill with the name or the path of one of these:`,
      ...choices
        .sort(compareText)
        .slice(0, MAX_LISTED)
        .map((choice) => `  ${oneLine(choice)}`),
      ...(choices.length > MAX_LISTED ? [`  and ${choices.length - MAX_LISTED} more`] : []),
    ].join('\n'),
  );
}

/**
 * Chooses the skill's name in the store. Its frontmatter `name` is preferred, because the folder must match that and
 * the file cannot be edited.
 */
export async function nameFor(download: Download, main: DownloadEntry): Promise<string> {
  const names = [await frontmatterField(main, 'name'), folderName(download, main)];
  const fit = names.find((name) => name !== undefined && isSkillName(name));
  if (fit) return fit;
  throw new UserError(
    "Neither its `name` nor its folder's can name a skill here. Give it one with --name, as in release-notes.",
  );
}
