import { join } from 'node:path';

/** A path in the installed package. This file, like the built code in dist, lies two folders deep. */
export const packageFile = (path: string): string => join(__dirname, '../..', path);

export const LAUNCHER = packageFile('bin/zksh.js');
