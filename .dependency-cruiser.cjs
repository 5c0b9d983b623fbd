// The order of imports, which docs/architecture.md explains. Imports of types count too.

/** A layer may import those before it. Folders of one layer do not import each other. */
const LAYERS = [
  ['src/base'],
  ['src/math'],
  ['src/kernel'],
  ['src/devices'],
  ['src/wire', 'src/search'],
  ['src/numerical', 'src/active'],
  ['src/formats'],
  ['coordinator', 'node-agent'],
  ['src/run'],
  ['src/output'],
  ['src/library'],
  ['src/cli'],
  ['bench'],
  ['test'],
];

const FAMILIES = ['numerical', 'active'];
const FAMILY_REGISTRIES = ['^src/library/families.ts$', '^node-agent/families.ts$'];

const GPU_APIS = ['cuda', 'webgpu'];

const PRODUCT = '^(src|coordinator|node-agent)/';

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    rule('no-cycle', {}, { circular: true }),
    ...LAYERS.slice(0, -1).flatMap((layer, rank) =>
      layer.map((folder) => {
        const later = LAYERS.slice(rank).flat();
        const path = later.filter((other) => other !== folder).map((other) => `^${other}/`);
        return rule('imports-point-down', { path: `^${folder}/` }, { path });
      }),
    ),
    ...FAMILIES.map((family) =>
      rule(
        'family-only-through-registry',
        { path: PRODUCT, pathNot: [`/${family}/`, ...FAMILY_REGISTRIES] },
        { path: `/${family}/` },
      ),
    ),
    ...GPU_APIS.map((api) =>
      rule(
        'gpu-only-through-registry',
        { path: PRODUCT, pathNot: [`^src/devices/gpu/${api}/`, '^src/devices/gpu/registry.ts$'] },
        { path: `^src/devices/gpu/${api}/` },
      ),
    ),
  ],
  options: {
    includeOnly: '^(src|coordinator|node-agent|bench|test)/',
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
