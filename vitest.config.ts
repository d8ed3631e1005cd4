import { defineConfig } from 'vitest/config';

const shared = { testTimeout: 120_000, hookTimeout: 120_000, setupFiles: ['test/support/setup.ts'] };
const built = { ...shared, env: { ATLAS_TEST_BUILT: '1' } };

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      // Without isolation, each worker loads the source once, and not once for each test file.
      {
        test: {
          ...shared,
          isolate: false,
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{e2e,data}/**'],
        },
      },
      { test: { ...built, name: 'e2e', include: ['test/e2e/**/*.test.ts'], globalSetup: ['test/support/tools.ts'] } },
      // These need the folder of outside data that ATLAS_TEST_DATA names.
      { test: { ...built, name: 'data', include: ['test/data/*.test.ts'] } },
    ],
  },
});
