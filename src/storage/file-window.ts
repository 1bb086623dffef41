import { closeSync, openSync, readSync } from 'node:fs';
import { buf as adler32 } from 'adler-32';
import { MalformedError, Reader } from '../protocol/jute.ts';

const CHUNK = 1024 * 1024;

/** Far above the largest record that a server with any sane `jute.maxbuffer` writes. */
export const MAX_RECORD = 64 * 1024 * 1024;

export const checksum = (bytes: Buffer, seed = 1): number => adler32(bytes, seed) >>> 0;

export function* plainChunks(file: string): Generator<Buffer> {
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

/** Reads a file's records through a sliding window, so that a large file need not fit in memory. */
export class FileWindow {
  reader = new Reader(Buffer.alloc(0));
  private readonly chunks: Generator<Buffer>;
  /** Bytes before the window, and their checksum. */
  private passed = 0;
  private passedSum = 1;
  private readonly sums: boolean;

  constructor(chunks: Generator<Buffer>, { sums = false } = {}) {
    this.chunks = chunks;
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

  /** Moves past a header of `size` bytes, if the file has one that starts with `magic`. */
  skipHeader(magic: Buffer, size: number): boolean {
    if (!this.has(size) || !this.reader.bytes.subarray(0, magic.length).equals(magic)) return false;
    this.reader.skip(size);
    return true;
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

  /** Reads the rest of the file, up to about `limit` bytes, and leaves out the zeros that pad it. */
  takeUnpaddedRest(limit: number): Buffer {
    const blank = Buffer.alloc(CHUNK);
    const pieces = [this.reader.bytes.subarray(this.reader.offset)];
    let size = 0;
    let zeros = 0;
    for (const chunk of this.chunks) {
      if (chunk.equals(blank.subarray(0, chunk.length))) {
        zeros += chunk.length;
        continue;
      }
      pieces.push(Buffer.alloc(Math.min(zeros, limit)), chunk);
      size += zeros + chunk.length;
      zeros = 0;
      if (size > limit) break;
    }
    const rest = Buffer.concat(pieces);
    return rest.subarray(0, rest.findLastIndex((byte) => byte !== 0) + 1);
  }

  close(): void {
    this.chunks.return(undefined);
  }
}
