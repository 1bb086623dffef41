import { Failure } from '../base/failure.ts';
import { Code } from '../protocol/errors.ts';
import type { Txn } from './txn.ts';

/** Where transactions are made durable. */
export interface Journal {
  /** Throws JournalFullError, having kept nothing, if the transaction cannot be stored. */
  append(txn: Txn): void;
  /** Returns once everything appended is on disk. False means that it never will be, so nothing may be answered. */
  sync(): boolean;
  /** Does a little of its housekeeping, while no reply is waiting. Returns whether there is more. */
  tidy?(): boolean;
}

export class JournalFullError extends Failure {
  /** `code` is what a client is told. */
  constructor(
    message: string,
    readonly code: number = Code.SystemError,
  ) {
    super('JournalFull', message);
  }
}
