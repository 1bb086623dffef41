import type { Codec } from './codec.ts';

export interface Stat {
  czxid: bigint;
  mzxid: bigint;
  ctime: number;
  mtime: number;
  version: number;
  cversion: number;
  aversion: number;
  ephemeralOwner: bigint;
  dataLength: number;
  numChildren: number;
  pzxid: bigint;
}

// Spelled out rather than built with `record`, because most replies carry one.
export const stat: Codec<Stat> = {
  read: (r) => ({
    czxid: r.long(),
    mzxid: r.long(),
    ctime: r.millis(),
    mtime: r.millis(),
    version: r.int(),
    cversion: r.int(),
    aversion: r.int(),
    ephemeralOwner: r.long(),
    dataLength: r.int(),
    numChildren: r.int(),
    pzxid: r.long(),
  }),
  write(w, value) {
    w.long(value.czxid);
    w.long(value.mzxid);
    w.millis(value.ctime);
    w.millis(value.mtime);
    w.int(value.version);
    w.int(value.cversion);
    w.int(value.aversion);
    w.long(value.ephemeralOwner);
    w.int(value.dataLength);
    w.int(value.numChildren);
    w.long(value.pzxid);
  },
};

/** A zxid or session id as ZooKeeper prints it. */
export const hex = (id: bigint): string => `0x${BigInt.asUintN(64, id).toString(16)}`;
