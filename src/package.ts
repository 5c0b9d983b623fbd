// The package's own files, wherever it is installed or built.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

export const RELEASE = (require('#package') as { version: string }).version;

export const agentProgramPath = (): string => require.resolve('#agent');

export const readShader = (name: string): string =>
  readFileSync(require.resolve(`#shaders/${name}.wgsl`), 'utf8');
