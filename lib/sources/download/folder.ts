// Lists a local folder as a download. Symlinks in it are listed and never followed.

import { lstatSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { IGNORED_NAMES } from '../../library/files/tree.ts';
import { skillDisplayPath } from '../../library/skill.ts';
import type { Project } from '../../project/project.ts';
import { checkedPath } from '../../storage/symlink-guard.ts';
import { UserError } from '../../util/errors.ts';
import { plural } from '../../util/text.ts';
import type { Download, DownloadEntry } from './download.ts';

const MAX_LISTED = 100_000;

/**
 * The source to record for a local folder: its path in the checkout, or else just `folder`. An outside path means
 * nothing to a teammate, and may reveal the user's name.
 */
export function localSource(project: Project, folder: string): string {
  const place = skillDisplayPath(project, { folder: realpathSync(folder) });
  return isAbsolute(place) ? 'folder' : place;
}

export function openFolder(project: Project, folder: string): Download {
  const entries: DownloadEntry[] = [];
  const list = (prefix: string): void => {
    for (const name of readdirSync(join(folder, prefix)).filter((name) => !IGNORED_NAMES.test(name))) {
      const [path, file] = [prefix + name, join(folder, prefix, name)];
      const stats = lstatSync(file);
      if (stats.isDirectory()) list(`${path}/`);
      else
        entries.push({
          path,
          kind: stats.isFile() ? 'file' : 'special',
          size: stats.size,
          executable: (stats.mode & 0o100) !== 0,
          read: async () => readFileSync(file),
        });
      if (entries.length > MAX_LISTED)
        throw new UserError(`${folder} holds more than ${plural(MAX_LISTED, 'file')}. Name the skill's own folder.`);
    }
  };
  checkedPath(folder);
  list('');
  return { source: localSource(project, folder), rootName: basename(folder), entries };
}
