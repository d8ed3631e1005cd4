// Where in the project a package goes, and which package manager is in charge there.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { readText } from '../../storage/files.ts';
import { ancestorsOf } from '../../storage/folders.ts';
import { parseJson } from '../../util/json.ts';
import { withoutBom } from '../../util/text.ts';
import { type PackageJson, parsePackageJson } from './package-json.ts';

const NPM_COMMAND = 'npm install --save-exact --ignore-scripts';

/** Package managers other than npm, and how to detect each. Yarn 2 and later has its own row, as its flags differ. */
const OTHER_MANAGERS = [
  {
    name: 'pnpm',
    declared: /^pnpm@/,
    files: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
    command: 'pnpm add --save-exact --ignore-scripts',
  },
  { name: 'Yarn', declared: /^yarn@(?!1\.)/, files: ['.yarnrc.yml'], command: 'yarn add --exact --mode=skip-build' },
  { name: 'Yarn', declared: /^yarn@1\./, files: ['yarn.lock'], command: 'yarn add --exact --ignore-scripts' },
  { name: 'Bun', declared: /^bun@/, files: ['bun.lock', 'bun.lockb'], command: 'bun add --exact --ignore-scripts' },
];

interface InstallDestination {
  /** The folders with a package.json, nearest first. A workspace's lockfile is in one of the later ones. */
  folders: string[];
  /** The command with which the user can install the package by hand. */
  command: string;
  /** Why we may not run npm in this project, such as that it uses pnpm. */
  obstacle?: string;
}

export function manifestIn(folder: string): PackageJson {
  return parsePackageJson(parseJson(withoutBom(readText(join(folder, 'package.json')) ?? '')));
}

export function destinationFor(project: Project, cwd: string, pinned: string): InstallDestination {
  const folders = ancestorsOf(cwd).filter(
    (folder) => folder.startsWith(project.checkout.root) && existsSync(join(folder, 'package.json')),
  );
  const named = folders.map((folder) => manifestIn(folder).packageManager).find(Boolean);
  const other = OTHER_MANAGERS.find(({ declared, files }) =>
    named ? declared.test(named) : files.some((file) => folders.some((folder) => existsSync(join(folder, file)))),
  );
  const obstacle = other ? `it uses ${other.name}` : folders.length === 0 ? 'it has no package.json' : undefined;
  return { folders, command: `${other?.command ?? NPM_COMMAND} ${pinned}`, obstacle };
}
