import { ZkError } from '../protocol/errors.ts';

/** Ends a request with an error code, from inside an expression. */
export const refuse = (code: number): never => {
  throw new ZkError(code);
};
