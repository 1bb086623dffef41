import { sizeOf } from '../client/batch-writer.ts';
import type { Client } from '../client/client.ts';
import { TooLargeError } from '../client/errors.ts';
import { Failure } from '../protocol/errors.ts';
import { pathOf } from '../protocol/ops.ts';
import { type Command, type Exchange, isExchange, type Work } from './command.ts';
import type { Result } from './result.ts';

const STEPS = ['create', 'set', 'delete', 'check'];
/** These run at once, and see the tree as it is before the transaction. */
const ASIDES = [
  'commit',
  'abort',
  'ls',
  'get',
  'stat',
  'getAcl',
  'cd',
  'pwd',
  'help',
  'history',
  'redo',
  'quit',
  'hint',
  'solution',
  'skip',
  'retry',
  'task',
  'next',
];

/** The writes between `begin` and `commit`, of which nothing has been sent. */
export class Transaction {
  readonly client: Client;
  readonly steps: { command: string; exchange: Exchange }[] = [];
  /** Something has failed since `begin`, so what was gathered is not what the user meant. */
  isSpoiled = false;
  private size = 0;

  constructor(client: Client) {
    this.client = client;
  }

  /** What a command does while the transaction is open. */
  admit({ name }: Command, work: Work): Work {
    if (ASIDES.includes(name)) return work;
    if (STEPS.includes(name) && isExchange(work)) return this.gather(name, work);
    const what = STEPS.includes(name) ? `That form of ${name}` : name;
    throw new Failure(
      'Transaction',
      `${what} cannot be part of a transaction, which takes ${STEPS.join(', ')}; end it with commit or abort`,
    );
  }

  spoil(): void {
    this.isSpoiled = true;
  }

  private async *gather(command: string, exchange: Exchange): AsyncGenerator<Result> {
    if (command !== 'check') this.client.assertWritable();
    this.size += sizeOf(exchange.call, this.client);
    if (this.size > this.client.maxRequest * 2) throw new TooLargeError(this.size, this.client.maxRequest);
    this.steps.push({ command, exchange });
    yield { text: [], json: { queued: this.steps.length, path: pathOf(exchange.call) } };
  }
}
