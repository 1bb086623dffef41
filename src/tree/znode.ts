import type { Acl } from '../protocol/acl.ts';
import { hashOrder, stringHash, tableSize } from '../protocol/hash-order.ts';
import type { Stat } from '../protocol/stat.ts';
import { lifetimeOf } from './owner.ts';

/** Up to this size a value is kept as a one-byte string, which costs a hundred bytes less than a Buffer. */
const SMALL_VALUE = 4096;

/** V8 keeps a long substring as a view of the whole string, which would keep every node's full path in memory. */
const detached = (name: string): string => (name.length < 13 ? name : Buffer.from(name).toString());

/** What most nodes never change from its starting value, kept apart so that they need not carry it. */
class History {
  mzxid: bigint;
  mtime: number;
  pzxid: bigint;
  version = 0;
  aversion = 0;
  /** Children ever created. It numbers sequential nodes. */
  counter = 0;
  /** A session id, or the mark of a container or TTL node. */
  owner = 0n;
  children: Map<string, Znode> | undefined = undefined;
  mostChildren = 0;

  constructor(zxid: bigint, time: number) {
    this.mzxid = zxid;
    this.mtime = time;
    this.pzxid = zxid;
  }
}

export class Znode {
  acl: Acl;
  readonly czxid: bigint;
  readonly ctime: number;
  private value: string | Buffer | null = null;
  private history: History | undefined = undefined;

  constructor(data: Buffer | null, acl: Acl, zxid: bigint, time: number) {
    this.acl = acl;
    this.czxid = zxid;
    this.ctime = time;
    this.data = data;
  }

  get data(): Buffer | null {
    return typeof this.value === 'string' ? Buffer.from(this.value, 'latin1') : this.value;
  }

  set data(data: Buffer | null) {
    this.value = data && (data.length <= SMALL_VALUE ? data.toString('latin1') : Buffer.from(data));
  }

  get dataLength(): number {
    return this.value?.length ?? 0;
  }

  get version(): number {
    return this.history?.version ?? 0;
  }

  get aversion(): number {
    return this.history?.aversion ?? 0;
  }

  get counter(): number {
    return this.history?.counter ?? 0;
  }

  get owner(): bigint {
    return this.history?.owner ?? 0n;
  }

  get children(): ReadonlyMap<string, Znode> | undefined {
    return this.history?.children;
  }

  get numChildren(): number {
    return this.history?.children?.size ?? 0;
  }

  /** The fields that change after creation, for writing. */
  edit(): History {
    this.history ??= new History(this.czxid, this.ctime);
    return this.history;
  }

  attach(name: string, child: Znode): void {
    const history = this.edit();
    history.children ??= new Map();
    history.mostChildren = Math.max(history.mostChildren, history.children.set(detached(name), child).size);
  }

  detach(name: string): void {
    this.history?.children?.delete(name);
  }

  childNames(): string[] {
    const { history } = this;
    if (!history?.children) return [];
    return hashOrder([...history.children.keys()], tableSize(8, history.mostChildren), stringHash);
  }

  /** The Stat as clients see it. */
  stat(): Stat {
    const { history, numChildren, owner } = this;
    return {
      czxid: this.czxid,
      mzxid: history?.mzxid ?? this.czxid,
      ctime: this.ctime,
      mtime: history?.mtime ?? this.ctime,
      version: this.version,
      // Creations plus deletions, from a counter of creations alone.
      cversion: (this.counter * 2 - numChildren) | 0,
      aversion: this.aversion,
      ephemeralOwner: lifetimeOf(owner) === 'ephemeral' ? owner : 0n,
      dataLength: this.dataLength,
      numChildren,
      pzxid: history?.pzxid ?? this.czxid,
    };
  }
}
