import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file in this package, wherever the package is installed. */
export const packageFile = (path: string): string =>
  join(dirname(createRequire(import.meta.url).resolve('contextfold/package.json')), path);
