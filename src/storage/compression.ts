import type { MessagePort } from 'node:worker_threads';
import { uncompress } from 'snappyjs';
import { MalformedError } from '../protocol/jute.ts';
import { StorageError } from './errors.ts';
import { FileWindow, MAX_RECORD, plainChunks } from './file-window.ts';

const SNAPPY_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const SNAPPY_HEADER_SIZE = 16;

/** snappy-java's stream: a header, then length-prefixed raw blocks. */
function* snappyChunks(file: string): Generator<Buffer> {
  const window = new FileWindow(plainChunks(file));
  try {
    if (!window.skipHeader(SNAPPY_MAGIC, SNAPPY_HEADER_SIZE)) throw new MalformedError('it is not a snappy stream');
    while (window.has(1)) yield uncompress(window.read((reader) => reader.buffer()) ?? Buffer.alloc(0), MAX_RECORD);
  } finally {
    window.close();
  }
}

interface GunzipJob {
  file: string;
  port: MessagePort;
  /** Its one element counts the messages that wait on the port. */
  unread: Int32Array;
}

/** A thread's copy of an error lacks the fields that say what went wrong, so they travel apart. */
type GunzipMessage = Uint8Array | 'end' | Pick<NodeJS.ErrnoException, 'message' | 'code' | 'syscall'>;

/** Runs in a thread of its own, from its source text, so it can refer to nothing outside itself. */
function gunzipInWorker(): void {
  const { file, port, unread }: GunzipJob = process.getBuiltinModule('node:worker_threads').workerData;
  const mostUnread = 8;
  const send = (message: GunzipMessage): void => {
    port.postMessage(message);
    Atomics.add(unread, 0, 1);
    Atomics.notify(unread, 0);
    while (Atomics.load(unread, 0) >= mostUnread) Atomics.wait(unread, 0, mostUnread);
  };
  const fail = ({ message, code, syscall }: NodeJS.ErrnoException): void => send({ message, code, syscall });
  const gunzip = process.getBuiltinModule('node:zlib').createGunzip({ chunkSize: 64 * 1024 });
  gunzip
    .on('data', send)
    .on('error', fail)
    .on('end', () => send('end'));
  process.getBuiltinModule('node:fs').createReadStream(file).on('error', fail).pipe(gunzip);
}

/** A thread that dies cannot say so to one that is blocked. */
const WORKER_SILENCE_MS = 60_000;

/** Node's zlib streams only asynchronously, so another thread unpacks a little ahead while this one waits. */
function* gzipChunks(file: string): Generator<Buffer> {
  const { MessageChannel, receiveMessageOnPort, Worker } = process.getBuiltinModule('node:worker_threads');
  const { port1: inbox, port2: port } = new MessageChannel();
  const unread = new Int32Array(new SharedArrayBuffer(4));
  const workerData: GunzipJob = { file, port, unread };
  const worker = new Worker(`(${gunzipInWorker})()`, { eval: true, execArgv: [], workerData, transferList: [port] });
  try {
    for (;;) {
      while (Atomics.load(unread, 0) === 0) {
        if (Atomics.wait(unread, 0, 0, WORKER_SILENCE_MS) === 'timed-out') {
          throw new StorageError(`Cannot read ${file}: unpacking it has stalled`);
        }
      }
      const message: GunzipMessage = receiveMessageOnPort(inbox)?.message;
      Atomics.sub(unread, 0, 1);
      Atomics.notify(unread, 0);
      if (message === 'end') return;
      if (!(message instanceof Uint8Array)) throw Object.assign(new Error(), message);
      yield Buffer.from(message.buffer, message.byteOffset, message.length);
    }
  } finally {
    inbox.close();
    void worker.terminate();
  }
}

/** A snapshot's bytes, a piece at a time. As with ZooKeeper, the name's ending tells the compression. */
export function unpackedChunks(file: string): Generator<Buffer> {
  if (file.endsWith('.gz')) return gzipChunks(file);
  return file.endsWith('.snappy') ? snappyChunks(file) : plainChunks(file);
}
