import { defineConfig } from 'vitest/config';

// test/integration/run builds the lab that its tests need.
const FOLDERS = {
  lab: 'test/integration',
  processes: 'test/processes',
  cuda: 'test/cuda',
  forces: 'test/forces',
};

export default defineConfig(({ mode }) => ({
  test: {
    include: [`${FOLDERS[mode] ?? 'test'}/**/*.test.ts`],
    exclude: mode in FOLDERS ? [] : Object.values(FOLDERS).map((folder) => `${folder}/**`),
    globalSetup: [
      'test/support/scratch.ts',
      ...(mode === 'cuda' ? ['test/cuda/setup.ts'] : []),
      'test/support/find-gpu.ts',
    ],
    // The default leaves a core free, and many tests only wait for other processes.
    maxWorkers: '100%',
    // A worker keeps its modules, and what V8 has compiled of them, from one file to the next.
    isolate: false,
    // No test uses TLS, and with this set each of hundreds of processes would parse certificates as it starts.
    env: { NODE_EXTRA_CA_CERTS: '' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
