import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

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
  { files: ['*.cjs'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['examples/**'], languageOptions: { globals: { console: 'readonly', URL: 'readonly' } } },
  {
    // The host's transcendental functions differ between versions of Node.js, and results may not.
    files: ['src/{math,kernel,devices,numerical,active}/**', '{coordinator,node-agent}/**'],
    // A profile times made-up values, which are no result.
    ignores: ['coordinator/profile/statistics.ts'],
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
