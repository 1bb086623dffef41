import { Failure } from '../base/failure.ts';
import { JournalFullError } from '../tree/journal.ts';
import { sizeOfStep, stepsIn, type Txn } from '../tree/txn.ts';

// A process that fills its heap is aborted by V8, with no chance to say why. So a tree stops growing short of that.

const MEGABYTE = 1024 * 1024;
/** So much can turn out to be long-lived in one collection. */
const PROMOTED_AT_ONCE = 16 * MEGABYTE;
/** V8's own limit also counts the room for short-lived objects, which differs by version and stays below this share. */
const YOUNG_SHARE = 0.1;
/** Writes stop well before loading would, so that a tree that is full still opens, to have nodes deleted. */
const MOST_USED = { writing: 0.7, loading: 0.9 };
/** The heap is looked at each time that the tree has grown by about this much. */
const STRIDE = MEGABYTE;
const NODE_OVERHEAD = 256;

/** The room for long-lived objects, such as a tree's. */
function heapLimit(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const given = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  if (given) return Number(given) * MEGABYTE;
  return process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit * (1 - YOUNG_SHARE);
}

function shareUsed(): number {
  const spaces = process.getBuiltinModule('node:v8').getHeapSpaceStatistics();
  const old = spaces.filter(({ space_name }) => !space_name.startsWith('new_'));
  return old.reduce((sum, { space_used_size }) => sum + space_used_size, PROMOTED_AT_ONCE) / heapLimit();
}

/** `problem` is followed by the amount of memory. */
function shortOfMemory(problem: string): string {
  const megabytes = Math.round(heapLimit() / MEGABYTE);
  const setting = `NODE_OPTIONS=--max-old-space-size=${megabytes * 2}`;
  return `${problem} the ${megabytes} MB of memory that Node allows. For more, start zksh afresh with ${setting}`;
}

export class HeapFullError extends Failure {
  constructor() {
    super('TooLarge', shortOfMemory('The tree does not fit in'));
  }
}

/** Is told of each node and value that goes into a tree. */
export class HeapGauge {
  private added = 0;

  assertRoomToLoad(valueSize: number): void {
    if (this.isPast(MOST_USED.loading, valueSize)) throw new HeapFullError();
  }

  assertRoomToWrite({ change }: Txn): void {
    for (const step of stepsIn(change)) {
      if ('data' in step && this.isPast(MOST_USED.writing, sizeOfStep(step)))
        throw new JournalFullError(shortOfMemory('Not stored: the tree has nearly filled'));
    }
  }

  private isPast(share: number, valueSize: number): boolean {
    this.added += NODE_OVERHEAD + valueSize;
    if (this.added < STRIDE) return false;
    if (shareUsed() > share) return true;
    this.added = 0;
    return false;
  }
}
