import { defineConfig } from 'vitest/config';

const shared = { testTimeout: 120_000, hookTimeout: 120_000, setupFiles: ['test/support/setup.ts'] };
const built = { ...shared, env: { ATLAS_TEST_BUILT: '1' } };
// Without isolation, each worker loads the source once. A small heap makes starting git from it cheaper.
const inProcess = { ...shared, isolate: false, execArgv: ['--max-old-space-size=700'] };

/** Long sweeps, simulations and tests that move whole repositories. `npm run test:e2e` runs them. */
const SLOW = [
  'test/safety/hostile-clone.test.ts',
  'test/unit/hostile-lessons.test.ts',
  'test/simulation/*.test.ts',
  'test/sources/{add,graduate}.test.ts',
  'test/review/behaviour.test.ts',
  'test/report/demo.test.ts',
];

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      {
        test: { ...inProcess, name: 'quick', include: ['test/**/*.test.ts'], exclude: ['test/{e2e,data}/**', ...SLOW] },
      },
      { test: { ...inProcess, name: 'slow', include: SLOW } },
      { test: { ...built, name: 'e2e', include: ['test/e2e/**/*.test.ts'], globalSetup: ['test/support/tools.ts'] } },
      // These need the folder of outside data that ATLAS_TEST_DATA names.
      { test: { ...built, name: 'data', include: ['test/data/*.test.ts'] } },
    ],
  },
});
