// The package's own files, wherever it is installed or built.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

export const RELEASE = (require('#package') as { version: string }).version;

/** The wire is private to one state of the source, and the number of a release does not tell those apart. */
export const buildName = (): string => `${RELEASE}+${require('#programs/source-hash') as string}`;

/** Of those that esbuild.config.js makes. */
export const programPath = (
  name: 'vesicle' | 'agent' | 'echo' | `${'block' | 'table' | 'membrane' | 'lock'}-thread`,
): string => require.resolve(`#programs/${name}`);

export const packagePath = (name: string): string => join(dirname(require.resolve('#package')), name);

/** A checkout or an editor on Windows may have changed its line ends. */
export const readShader = (name: string): string =>
  readFileSync(require.resolve(`#shaders/${name}.wgsl`), 'utf8').replaceAll('\r\n', '\n');
