import { existsSync } from 'node:fs';

/** Homebrew and snap delete a version's folder after an upgrade, and each keeps a link to the current one. */
const VERSIONED_FOLDERS: [folder: RegExp, link: string][] = [
  [/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/'],
  [/\/snap\/node\/\d+\//, '/snap/node/current/'],
];

/** A path to this Node that still works after an upgrade, or else the path as it is. */
export function lastingNodePath(path = process.execPath): string {
  const links = VERSIONED_FOLDERS.map(([folder, link]) => path.replace(folder, link));
  return links.find((link) => link !== path && existsSync(link)) ?? path;
}
