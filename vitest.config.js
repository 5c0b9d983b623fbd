import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/find-gpu.ts',
    testTimeout: 120_000,
  },
});
