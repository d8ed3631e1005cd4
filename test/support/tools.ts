// Programs that some tests need and npm cannot supply. As a global setup, it says which are missing.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function located(name, chosen = undefined) {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  const file = chosen || onPath.find((path) => existsSync(path));
  return file && realpathSync(file);
}

export const GITEA = located('gitea', process.env.ATLAS_TEST_GITEA);
export const ACTIONLINT = located('actionlint');
export const PWSH = located('pwsh');
export const CHROMIUM = located('chromium', process.env.ATLAS_TEST_CHROMIUM);

export function teardown() {
  if (!CHROMIUM)
    console.warn('Skipped the report in a browser: put chromium on the PATH, or name it in ATLAS_TEST_CHROMIUM.');
  if (!PWSH) console.warn('Skipped the tests in PowerShell: put pwsh on the PATH. On conda-forge it is `powershell`.');
  const missing = [
    !GITEA && 'the tests against a real Gitea: put gitea on the PATH, or name it in ATLAS_TEST_GITEA',
    !ACTIONLINT && 'the checks of generated workflows: put actionlint on the PATH',
  ].filter(Boolean);
  for (const what of missing) console.warn(`Skipped ${what}.`);
  if (missing.length > 0)
    console.warn('To get both: micromamba create -p <folder> -c conda-forge gitea=1.25.5 actionlint');
}
