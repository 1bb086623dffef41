import { Client } from '../../client/client.ts';
import { UnsupportedError } from '../../client/errors.ts';
import type { Credential } from '../../client/login.ts';
import { Session } from '../../client/session.ts';
import type { Watcher } from '../../client/watches.ts';
import type { Census } from '../../protocol/census.ts';
import { ZkError } from '../../protocol/errors.ts';
import { ops } from '../../protocol/ops.ts';
import { WatchMode } from '../../protocol/watches.ts';
import type { Backend } from '../../shell/backend.ts';
import { NodeReader } from './node-reader.ts';

/** It has nothing to lose, so it leaves a silent server sooner than a user's session would. */
const TIMEOUT = 8000;

/** Undefined if the server refuses, or is too old. */
const ifGranted = <T>(request: Promise<T>): Promise<T | undefined> =>
  request.catch((error: unknown) =>
    error instanceof ZkError || error instanceof UnsupportedError ? undefined : Promise.reject(error),
  );

/** The picture's own read-only session. It serves for one connection: after a break, a new one takes its place. */
export class Onlooker {
  readonly client: Client;
  readonly reader: NodeReader;
  hasFeed = false;
  private eventCount = Number.MAX_SAFE_INTEGER;

  constructor(
    readonly backend: Backend,
    readonly credentials: readonly Credential[],
    onChange: Watcher,
    onBreak: () => void,
  ) {
    const quiet = { waitForConnection: false, onNotice: undefined };
    const endpoints = backend.onlookerEndpoints ?? backend.session.endpoints;
    const session = new Session({ ...backend.session, ...quiet, endpoints, timeout: TIMEOUT, credentials });
    session.onState = (state) => (state === 'Disconnected' || state === 'Expired') && onBreak();
    const readOnly = (): string => 'the picture only looks';
    this.client = new Client(session, { chroot: backend.chroot, readOnly, watcher: onChange });
    this.reader = new NodeReader(this.client, backend.embedded);
  }

  async open(): Promise<void> {
    await this.client.open();
    await Promise.all([this.census(), this.catchUp()]);
    // The stand-in for older servers would have to watch every node, on screen or not.
    const watching = this.client.send(ops.addWatch, { path: '/', mode: WatchMode.recursive });
    this.hasFeed = (await ifGranted(watching)) !== undefined;
  }

  /** Returns the latest zxid. A sync goes through the leader, so a follower that is cut off from it stays silent. */
  async catchUp(): Promise<bigint> {
    await ifGranted(this.client.send(ops.sync, { path: '/' }));
    return this.client.session.zxid;
  }

  /** Every session, with the events since the last call. Only an embedded tree tells. */
  async census(): Promise<Census | undefined> {
    if (!this.backend.embedded) return undefined;
    const census = await ifGranted(this.client.send(ops.getCensus, { eventsSince: this.eventCount }));
    this.eventCount = census?.eventCount ?? this.eventCount;
    return census;
  }

  hasCredentials(wanted: readonly Credential[]): boolean {
    return wanted.length === this.credentials.length && wanted.every((each, i) => each === this.credentials[i]);
  }

  /** Requests that still wait fail at once. */
  close(): Promise<void> {
    const { session } = this.client;
    session.interrupt();
    return session.close();
  }
}
