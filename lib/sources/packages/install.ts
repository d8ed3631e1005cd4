// Installs one approved package version: first in a scratch folder and, if that passes the checks, in the project.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { LibraryContext } from '../../library/change-library.ts';
import { skillDisplayPath } from '../../library/skill.ts';
import { type ApprovalPrompt, type ApprovalRequest, isApproved, saveRequest } from '../../project/approvals.ts';
import { writeAtomic } from '../../storage/files.ts';
import { withTempFolder } from '../../storage/folders.ts';
import { rewording, UserError } from '../../util/errors.ts';
import { oneLine } from '../../util/text.ts';
import { ProgramError } from '../program-output.ts';
import { confinedNpm, type RunNpm } from './confined-npm.ts';
import { destinationFor, manifestIn } from './destination.ts';
import type { PackageReport } from './inspect.ts';
import { hasIntegrity, type LockedPackage, lockedPackagesIn } from './lockfile.ts';
import { installScripts } from './package-json.ts';
import { namesPublicRegistry, type Registries } from './registry.ts';

/** Each run of npm may take this many times as long as a search. */
const TIMEOUT_FACTOR = 30;

interface Pin {
  name: string;
  version: string;
  integrity: string;
  /** As `name@version`. */
  spec: string;
}

interface InstalledPackage {
  name: string;
  version: string;
  licence: string | null;
  /** The install scripts that the package declares. None of them was run. */
  installScripts: string[];
}

export interface Installation {
  /** The folder in the project, or null where `command` is left for the user to run. */
  installedIn: string | null;
  obstacle: string | null;
  command: string;
  /** Why the scratch install was not sandboxed, or null where it was. */
  unsandboxed: string | null;
  packages: InstalledPackage[];
}

interface Unapproved {
  id: string;
  summary: string;
}

function installRequest({ spec, integrity }: Pin, { all }: Registries): ApprovalRequest {
  const summary = `Install ${spec} (${integrity}) with no scripts, in a scratch folder and then in this project. ${all.join(' and ')} would be asked for it and its dependencies, and npm would fetch any of the project's own that are missing.`;
  return { kind: 'package-install', summary, content: '' };
}

function requireApprovedPlan(locked: readonly LockedPackage[], pin: Pin, { all }: Registries): void {
  const own = locked.find(({ path }) => path === `node_modules/${pin.name}`);
  if (own?.version !== pin.version || !hasIntegrity(own, pin.integrity))
    throw new UserError(
      `Nothing was installed: the registry gave npm a ${pin.spec} whose integrity is not the approved one. Look at the package again before you trust it.`,
    );
  // The public registry's URLs are accepted too, because npm redirects them to the configured registry.
  const origins = all.map((registry) => new URL(registry).origin);
  const isAtRegistry = (url: string): boolean => {
    const origin = /^https?:/.test(url) && URL.canParse(url) && new URL(url).origin;
    return !!origin && (origins.includes(origin) || namesPublicRegistry(origin));
  };
  const stray = locked.find(({ resolved }) => resolved && !isAtRegistry(resolved));
  if (stray)
    throw new UserError(
      `Nothing was installed: ${oneLine(stray.name)} would come from outside the approved registry. Review it, and install ${pin.spec} yourself if you trust it.`,
    );
}

/** Installs in the scratch folder. A lockfile is made and checked first, and `npm ci` refuses any other bytes. */
async function tryInScratch(
  npm: RunNpm,
  folder: string,
  pin: Pin,
  registries: Registries,
): Promise<InstalledPackage[]> {
  writeAtomic(
    join(folder, 'package.json'),
    JSON.stringify({ private: true, dependencies: { [pin.name]: pin.version } }),
  );
  // An old npm ignores the --allow flags and runs git dependencies' scripts, so it is given a git that does not exist.
  const registryOnly = [
    '--allow-git=none',
    '--allow-remote=none',
    `--git=${join(folder, 'no-git')}`,
    `--prefix=${folder}`,
  ];
  await npm(folder, ['install', '--package-lock-only', ...registryOnly]);
  const locked = lockedPackagesIn(folder);
  requireApprovedPlan(locked, pin, registries);
  await npm(folder, ['ci', ...registryOnly]);
  // The lockfile also lists packages for other platforms, which were not installed.
  return locked
    .filter(({ path }) => existsSync(join(folder, path)))
    .map(({ path, name, version = '' }) => {
      const manifest = manifestIn(join(folder, path));
      return {
        name: oneLine(name),
        version: oneLine(version),
        licence: manifest.license ?? null,
        installScripts: installScripts(manifest, existsSync(join(folder, path, 'binding.gyp'))),
      };
    });
}

/** Installs the package. If the user has not approved it yet, it returns the approval's id instead. */
export async function installPackage(
  { project, config }: LibraryContext,
  report: PackageReport,
  registries: Registries,
  ask?: ApprovalPrompt,
): Promise<Installation | Unapproved> {
  const { name, version, integrity } = report;
  const spec = `${name}@${version}`;
  if (!integrity)
    throw new UserError(
      `Nothing was installed: the registry gives no hash for ${spec} to bind your approval to. Choose another version.`,
    );
  const pin = { name, version, integrity, spec };
  const request = installRequest(pin, registries);
  if (!isApproved(project, request) && !(await ask?.(request)))
    return { id: saveRequest(project, request), summary: request.summary };

  const { folders, command, obstacle } = destinationFor(project, process.cwd(), spec);
  return withTempFolder(async (scratch) => {
    const npm = await confinedNpm(project, scratch, registries.flags, TIMEOUT_FACTOR * config.sources.timeoutSeconds);
    const packages = await tryInScratch(npm.inSandbox, join(scratch, 'trial'), pin, registries).catch(
      rewording(
        ProgramError,
        (why) =>
          `${spec} failed in the scratch folder (${why}). The project was not touched. Try later, or choose another version.`,
      ),
    );
    const outcome = { obstacle: obstacle ?? null, command, unsandboxed: npm.unsandboxed ?? null, packages };
    const [folder] = folders;
    if (obstacle || !folder) return { installedIn: null, ...outcome };

    const failure = (why: string): string =>
      `${spec} was sound in the scratch folder, but npm failed in the project (${why}). If that needs your login or settings, run: ${command}`;
    const args = ['install', '--save', '--save-exact', '--prefer-offline', '--', spec];
    await npm.inProject(folder, args).catch(rewording(ProgramError, failure));
    const copies = folders.flatMap(lockedPackagesIn).filter((one) => one.name === name && one.version === version);
    if (copies.some((copy) => copy.integrity && !hasIntegrity(copy, integrity)))
      throw new UserError(
        `The project's lockfile now holds a ${spec} that is not the approved one. No script ran. Remove it with \`npm uninstall --ignore-scripts ${name}\`.`,
      );
    return { installedIn: skillDisplayPath(project, { folder }), ...outcome };
  });
}
