// The kinds of file that hold a numerical system.
import { extname } from 'node:path';

export const EXTENSIONS = {
  xml: ['.xml', '.exml', '.pexml'],
  pep: ['.pep'],
  yaml: ['.yaml', '.yml'],
};

export type Format = keyof typeof EXTENSIONS;

export const formatOf = (path: string): Format | undefined =>
  (Object.keys(EXTENSIONS) as Format[]).find((format) =>
    EXTENSIONS[format].includes(extname(path).toLowerCase()),
  );

export const NUMERICAL_ENDINGS = [...EXTENSIONS.xml, ...EXTENSIONS.pep].join(' ');
