import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const forbidImports = (...folders) => ({
  'no-restricted-imports': [
    'error',
    { patterns: [{ group: folders.map((name) => `**/${name}/**`), message: 'Imports point one way.' }] },
  ],
});

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    files: ['{src,coordinator,node-agent,bench}/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ['examples/**'], languageOptions: { globals: { console: 'readonly', URL: 'readonly' } } },
  { files: ['coordinator/**'], rules: forbidImports('cli', 'run', 'node-agent') },
  { files: ['node-agent/**'], rules: forbidImports('cli', 'run', 'coordinator') },
  {
    files: ['src/**'],
    ignores: ['src/{cli,library,run}/**', 'src/index.ts'],
    rules: forbidImports('cli', 'run', 'coordinator', 'node-agent'),
  },
  {
    // The host's transcendental functions differ between versions of Node.js, and results may not.
    files: ['src/{math,model,compiler,backends,active}/**', '{coordinator,node-agent}/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...'pow exp log log2 log10 sin cos tan asin acos atan atan2 random'
          .split(' ')
          .map((property) => ({ object: 'Math', property, message: 'Use src/math.' })),
      ],
    },
  },
);
