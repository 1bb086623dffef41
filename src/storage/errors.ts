import { Failure } from '../protocol/errors.ts';

export class StorageError extends Failure {
  constructor(message: string) {
    super('Storage', message);
  }
}

export const damaged = (file: string, offset: number, what: string): StorageError =>
  new StorageError(`${file} is damaged at offset ${offset}: ${what}`);
