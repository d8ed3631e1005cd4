import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { TEMPORARY, withSystemNames } from './system.ts';

// Code that runs inside the test process must not see this machine's home or its Claude Code settings.
const home = mkdtempSync(join(TEMPORARY, 'atlas-home-'));
for (const name of Object.keys(process.env)) {
  if (/^(CLAUDE|CODEX_|ANTHROPIC|GIT_|ATLAS_(?!TEST_)|GITHUB_|(GH|GITEA|FORGEJO)_TOKEN)/.test(name))
    delete process.env[name];
}
Object.assign(process.env, withSystemNames({ HOME: home }));
afterAll(() => rmSync(home, { recursive: true, force: true }));

fc.configureGlobal({ seed: 20261225, numRuns: 200 });

// The package is found from the bundle's place, and code that runs inside the test process is not bundled.
vi.mock('../../lib/util/package.ts', async (original) => ({
  ...(await original()),
  packageRoot: () => join(import.meta.dirname, '../..'),
}));
