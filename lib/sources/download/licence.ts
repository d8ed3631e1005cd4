// Which licence covers a skill: its own file, its `license` field, or else the repository's.

import { UserError } from '../../util/errors.ts';
import { baseName } from '../../util/portable-path.ts';
import { quoted } from '../../util/quoted.ts';
import { oneLine } from '../../util/text.ts';
import { frontmatterField } from './choose-skill.ts';
import { type Download, type DownloadEntry, folderOf } from './download.ts';
import { type LicenceTerms, licenceTermsOf, requiresLicenceText } from './licence-terms.ts';

const LICENCE_FILE = /^(?:(?:un)?licen[cs]e|copying)(?:-[\w.-]+|\.(?:md|txt|rst|markdown))?$/i;
const NOTICE_FILE = /^notice(?:\.(?:md|txt))?$/i;
const MAX_LICENCE_BYTES = 256 << 10;
const MAX_LICENCE_FILES = 20;

export interface Licence {
  /** For the origin record: an id, `not recognised` or `none found`. */
  label: string;
  isRecognised: boolean;
  /** Licence and notice files from a parent folder, which are copied in with the skill. */
  carried: DownloadEntry[];
}

interface Statement extends LicenceTerms {
  file?: DownloadEntry;
}

function filesIn({ entries }: Download, folder: string, isNamed: (name: string) => boolean): DownloadEntry[] {
  return entries.filter(({ path, kind }) => kind === 'file' && folderOf(path) === folder && isNamed(baseName(path)));
}

async function statementsIn(download: Download, folder: string, alsoNamed?: string): Promise<Statement[]> {
  const files = filesIn(download, folder, (name) => LICENCE_FILE.test(name) || name === alsoNamed);
  return Promise.all(
    files.slice(0, MAX_LICENCE_FILES).map(async (file) => ({
      ...licenceTermsOf(file.size > MAX_LICENCE_BYTES ? '' : (await file.read()).toString()),
      file,
    })),
  );
}

async function nearestAbove(download: Download, folder: string): Promise<Statement[]> {
  if (folder === '') return [];
  const statements = await statementsIn(download, folderOf(folder));
  return statements.length > 0 ? statements : nearestAbove(download, folderOf(folder));
}

/** Finds the skill's licence. Throws if it forbids copies or derivatives, which the store and a patch would be. */
export async function licenceOf(download: Download, main: DownloadEntry): Promise<Licence> {
  const folder = folderOf(main.path);
  const field = (await frontmatterField(main, 'license'))?.trim();
  const own = await statementsIn(download, folder, field);
  const above = own.length > 0 ? [] : await nearestAbove(download, folder);
  const said: Statement[] = field ? [licenceTermsOf(field)] : [];
  const onlyPointsAtFile = said[0]?.kind === 'unknown' && /\b(?:LICEN[CS]E|COPYING)\b/.test(field ?? '');
  const deciding = [own, onlyPointsAtFile && above.length > 0 ? [] : said, above].find((some) => some.length > 0) ?? [];

  const forbidding = [...deciding, ...said].find(({ kind }) => kind === 'forbidding');
  if (forbidding)
    throw new UserError(
      `Nothing was added: its licence (${oneLine(quoted(forbidding.file?.path ?? field ?? ''))}) forbids copies or derivatives. Use it the way its publisher offers it, or choose another skill.`,
    );
  const ids = [...new Set(deciding.map(({ id }) => id))];
  const isRecognised = ids.length > 0 && ids.every(Boolean);
  // A `license` field only names the licence, so the text to include is taken from a parent folder.
  const texts = above.flatMap((one) =>
    one.file && requiresLicenceText(one) && (!isRecognised || ids.includes(one.id)) ? one.file : [],
  );
  const hasNotice = filesIn(download, folder, (name) => NOTICE_FILE.test(name)).length > 0;
  const notices =
    texts[0] && !hasNotice ? filesIn(download, folderOf(texts[0].path), (name) => NOTICE_FILE.test(name)) : [];
  return {
    label: isRecognised ? ids.join(', ') : ids.length > 0 ? 'not recognised' : 'none found',
    isRecognised,
    carried: [...texts, ...notices],
  };
}
