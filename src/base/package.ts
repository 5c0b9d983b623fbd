// The package's own files, wherever it is installed or built.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

export const RELEASE = (require('#package') as { version: string }).version;

/** It includes a hash of the source, since two builds of one release may speak different protocols. */
export const buildName = (): string => `${RELEASE}+${require('#programs/source-hash') as string}`;

/** The path of a program that esbuild.config.js bundles. */
export const programPath = (
  name:
    | 'vesicle'
    | 'agent'
    | 'echo'
    | `${'block' | 'sweep' | 'force' | 'table' | 'membrane' | 'batch' | 'lock' | 'cuda'}-thread`,
): string => require.resolve(`#programs/${name}`);

export const packagePath = (name: string): string => join(dirname(require.resolve('#package')), name);

/** A checkout or an editor on Windows may have changed its line ends. */
export const readShader = (name: string): string =>
  readFileSync(require.resolve(`#shaders/${name}.wgsl`), 'utf8').replaceAll('\r\n', '\n');

/** The script or the style of every page, as esbuild.config.js bundles them. */
export const readPagePart = (ending: 'js' | 'css'): string =>
  readFileSync(packagePath(`dist/programs/page.${ending}`), 'utf8');
