// The package's own files, wherever it is installed or built.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

export const RELEASE = (require('#package') as { version: string }).version;

/** A program for a process or a thread, by its source's path without the extension. */
export const builtPath = (source: string): string => require.resolve(`#built/${source}.js`);

export const readShader = (name: string): string =>
  readFileSync(require.resolve(`#shaders/${name}.wgsl`), 'utf8');
