import { defineConfig } from 'vitest/config';

export default defineConfig(({ mode }) => ({
  test: {
    // test/integration/run builds the lab that its tests need.
    include: [mode === 'lab' ? 'test/integration/*.test.ts' : 'test/*.test.ts'],
    globalSetup: 'test/support/find-gpu.ts',
    // The default leaves a core free, and many tests only wait for other processes.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
