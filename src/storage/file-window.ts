import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { buf as adler32 } from 'adler-32';
import { uncompress } from 'snappyjs';
import { MalformedError, Reader } from '../protocol/jute.ts';

const CHUNK = 1024 * 1024;

/** Far above the largest record that a server with any sane `jute.maxbuffer` writes. */
export const MAX_RECORD = 64 * 1024 * 1024;

export const checksum = (bytes: Buffer, seed = 1): number => adler32(bytes, seed) >>> 0;

function* plainChunks(file: string): Generator<Buffer> {
  const fd = openSync(file, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK);
      const size = readSync(fd, chunk);
      if (size === 0) return;
      yield chunk.subarray(0, size);
    }
  } finally {
    closeSync(fd);
  }
}

const SNAPPY_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');

/** snappy-java's stream: a header, then length-prefixed raw blocks. */
function* snappyChunks(file: string): Generator<Buffer> {
  const reader = new Reader(readFileSync(file));
  if (!reader.bytes.subarray(0, 8).equals(SNAPPY_MAGIC)) throw new MalformedError('it is not a snappy stream');
  reader.skip(16);
  while (reader.remaining > 0) yield uncompress(reader.buffer() ?? Buffer.alloc(0), MAX_RECORD);
}

function* gzipChunks(file: string): Generator<Buffer> {
  yield process.getBuiltinModule('node:zlib').gunzipSync(readFileSync(file), { maxOutputLength: 2 ** 31 - 1 });
}

/** Reads a file's records through a sliding window, so that a large file need not fit in memory. */
export class FileWindow {
  reader = new Reader(Buffer.alloc(0));
  private readonly chunks: Generator<Buffer>;
  /** Bytes before the window, and their checksum. */
  private passed = 0;
  private passedSum = 1;
  private readonly sums: boolean;

  /** As with ZooKeeper, the name's ending tells the compression. */
  constructor(file: string, { sums = false } = {}) {
    const read = file.endsWith('.gz') ? gzipChunks : file.endsWith('.snappy') ? snappyChunks : plainChunks;
    this.chunks = read(file);
    this.sums = sums;
  }

  /** In the uncompressed bytes. */
  get offset(): number {
    return this.passed + this.reader.offset;
  }

  /** The Adler-32 of everything before `offset`. */
  get sum(): number {
    return checksum(this.reader.bytes.subarray(0, this.reader.offset), this.passedSum);
  }

  /** Makes `size` bytes available in `reader`, if the file has that many. */
  has(size: number): boolean {
    const { reader } = this;
    if (reader.remaining >= size) return true;
    const pieces = reader.remaining > 0 ? [reader.bytes.subarray(reader.offset)] : [];
    let length = reader.remaining;
    while (length < size) {
      const next = this.chunks.next();
      if (next.done) break;
      pieces.push(next.value);
      length += next.value.length;
    }
    if (this.sums) this.passedSum = this.sum;
    this.passed = this.offset;
    this.reader = new Reader(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
    return length >= size;
  }

  /** Decodes one record of unknown length, widening the window until it fits. */
  read<T>(decode: (reader: Reader) => T): T {
    for (;;) {
      const { reader } = this;
      const start = reader.offset;
      try {
        return decode(reader);
      } catch (error) {
        reader.offset = start;
        const held = reader.remaining;
        if (!(error instanceof MalformedError) || held > MAX_RECORD) throw error;
        this.has(held * 2 + 1);
        if (this.reader.remaining === held) throw error;
      }
    }
  }

  close(): void {
    this.chunks.return(undefined);
  }
}
