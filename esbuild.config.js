// Bundles each program into one file. Loading a hundred modules would take longer than a small run.
import { build } from 'esbuild';

await build({
  entryPoints: {
    vesicle: 'src/cli/main.ts',
    agent: 'node-agent/main.ts',
    'block-thread': 'src/backends/cpu/block-thread.ts',
    'table-thread': 'src/backends/cpu/table-thread.ts',
  },
  outdir: 'dist/programs',
  bundle: true,
  packages: 'external',
  platform: 'node',
  target: 'node20',
  // Only CommonJS lets a single file load a package when it is first needed.
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__filename' },
  logLevel: 'warning',
});
