import { defineConfig } from 'vitest/config';

const shared = { testTimeout: 120_000, hookTimeout: 120_000, setupFiles: ['test/support/setup.ts'] };

export default defineConfig({
  test: {
    // Tests mostly wait for the processes that they start.
    maxWorkers: '100%',
    globalSetup: ['test/support/tools.ts'],
    projects: [
      { test: { ...shared, name: 'product', include: ['test/**/*.test.ts'], exclude: ['test/data/**'] } },
      // These need the folder of outside data that ATLAS_TEST_DATA names.
      { test: { ...shared, name: 'data', include: ['test/data/*.test.ts'] } },
    ],
  },
});
