// Bundles each program into one file. Loading a hundred modules would take longer than a small run.
import { createHash } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// Every run loads these, and uses only a part of them.
const BUNDLED = ['commander', 'valibot', 'fastest-levenshtein'];

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// These packages weigh many times what is used of them, so they are not installed with Vesicle. That part of
// each is built into a file, which the command and the library load as "#programs/NAME" when they need it.
const EXCERPTS = {
  'fast-xml-parser': `export { XMLParser, XMLValidator } from 'fast-xml-parser';`,
  'ml-fcnnls': `export { fcnnlsVector } from 'ml-fcnnls';`,
  'ml-matrix': `export { EigenvalueDecomposition, Matrix } from 'ml-matrix';`,
  // Its other entry is not ready until a promise is.
  cephes: `exports.stdtri = require('cephes').stdtri;`,
  wgsl_reflect: `export * from 'wgsl_reflect/wgsl_reflect.module.js';`,
  // This entry is the codec alone, without streams, generated code or the native add-on.
  msgpackr: `export { Packr } from 'msgpackr/index-no-eval';`,
};

const COMMON = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  // Only CommonJS lets a single file load a package when it is first needed.
  format: 'cjs',
  // Most of a small run is Node.js scanning this text.
  minify: true,
  logLevel: 'warning',
  metafile: true,
};

const { metafile } = await build({
  ...COMMON,
  entryPoints: {
    vesicle: 'src/cli/main.ts',
    agent: 'node-agent/main.ts',
    echo: 'src/run/wire-study/echo.ts',
    'block-thread': 'src/numerical/engines/cpu/block-thread.ts',
    'sweep-thread': 'src/numerical/engines/cpu/sweep-thread.ts',
    'force-thread': 'src/numerical/engines/cpu/force-thread.ts',
    'table-thread': 'src/numerical/engines/cpu/table-thread.ts',
    'membrane-thread': 'src/active/engines/cpu/membrane-thread.ts',
    'batch-thread': 'node-agent/numerical/batch/batch-thread.ts',
    'cuda-thread': 'src/devices/gpu/cuda/cuda-thread.ts',
    'lock-thread': 'src/base/files/lock-thread.ts',
  },
  outdir: 'dist/programs',
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': '__filename' },
});

const excerpts = await Promise.all(
  Object.entries(EXCERPTS).map(([name, contents]) =>
    build({
      ...COMMON,
      stdin: { contents, resolveDir: '.' },
      outfile: `dist/programs/${name}.cjs`,
      define: { 'process.env.NODE_ENV': '"production"' },
    }),
  ),
);

// The licences and notices of every package whose code is in a file must go with it.
function licencesOf(results) {
  const packages = results
    .flatMap((result) => Object.values(result.metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const licences = [...new Set(packages)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = readdirSync(folder, { recursive: true })
      .filter((path) => /^(licenses[\\/])?(licen[cs]e|notice)\b[^\\/]*$/i.test(path))
      .map((path) => readFileSync(`${folder}/${path}`, 'utf8'));
    return [`===== ${name} ${version} (${license}) =====`, ...texts].join('\n\n');
  });
  return licences.join('\n\n');
}
writeFileSync('dist/programs/LICENSES.txt', licencesOf([{ metafile }, ...excerpts]));

// Every page holds a copy of this script, and so of its licences. A browser hashes it with plain line ends.
const page = await build({
  ...COMMON,
  platform: 'browser',
  target: 'es2022',
  format: 'iife',
  entryPoints: ['src/output/browser/page.ts', 'src/output/browser/page.css'],
  outdir: 'dist/programs',
  legalComments: 'none',
  define: { 'process.env.NODE_ENV': '"production"' },
});
const notices = licencesOf([page]).replaceAll('*/', '* /').replaceAll('\r', '');
appendFileSync('dist/programs/page.js', `/*\n${notices}\n*/\n`);

// By this hash a coordinator and an agent know that they were built from the same source.
const shaders = readdirSync('shaders', { recursive: true }).filter((name) => name.endsWith('.wgsl'));
const sources = [
  ...Object.keys(metafile.inputs).filter((path) => !path.includes('node_modules/')),
  ...shaders.map((name) => `shaders/${name.replace('\\', '/')}`),
];
const hash = createHash('sha256');
for (const path of sources.sort()) hash.update(readFileSync(path, 'utf8').replaceAll('\r', ''));
writeFileSync('dist/programs/source-hash.cjs', `module.exports = '${hash.digest('hex').slice(0, 8)}';\n`);
