// Bundles each program into one file. Loading a hundred modules would take longer than a small run.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// Every run loads these, and uses only a part of them.
const BUNDLED = ['commander', 'valibot', 'fastest-levenshtein'];

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const { metafile } = await build({
  entryPoints: {
    vesicle: 'src/cli/main.ts',
    agent: 'node-agent/main.ts',
    echo: 'src/run/wire-study/echo.ts',
    'block-thread': 'src/numerical/engines/cpu/block-thread.ts',
    'table-thread': 'src/numerical/engines/cpu/table-thread.ts',
    'membrane-thread': 'src/active/engines/cpu/membrane-thread.ts',
    'lock-thread': 'src/base/files/lock-thread.ts',
  },
  outdir: 'dist/programs',
  bundle: true,
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  platform: 'node',
  target: 'node20',
  // Only CommonJS lets a single file load a package when it is first needed.
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__filename' },
  // Most of a small run is Node.js scanning this text.
  minify: true,
  logLevel: 'warning',
  metafile: true,
});

// By this hash a coordinator and an agent know that they were built from the same source.
const shaders = readdirSync('shaders', { recursive: true }).filter((name) => name.endsWith('.wgsl'));
const sources = [
  ...Object.keys(metafile.inputs).filter((path) => !path.includes('node_modules/')),
  ...shaders.map((name) => `shaders/${name.replace('\\', '/')}`),
];
const hash = createHash('sha256');
for (const path of sources.sort()) hash.update(readFileSync(path, 'utf8').replaceAll('\r', ''));
writeFileSync('dist/programs/source-hash.cjs', `module.exports = '${hash.digest('hex').slice(0, 8)}';\n`);
